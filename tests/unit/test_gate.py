import asyncio
from types import SimpleNamespace

from evenhand.model.pacing import CallLimiter


async def test_every_place_is_used_and_one_given_up_before_its_start_comes_back(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr("evenhand.model.pacing.time", clock)
    gate, inside, full = CallLimiter(3), [], asyncio.Event()
    async with gate.place(live=True):  # a slow call, after which starts are spaced
        clock.monotonic = lambda: 8

    async def call(name):
        async with gate.place(live=True):
            inside.append(name)
            if len(inside) == 3:
                full.set()
            await asyncio.Event().wait()

    calls = {name: asyncio.create_task(call(name)) for name in "abcde"}
    await asyncio.sleep(0)
    calls["b"].cancel()
    await full.wait()
    assert inside == ["a", "c", "d"]
    for task in calls.values():
        task.cancel()
