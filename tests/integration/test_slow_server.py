import asyncio

from evenhand.model import Request
from evenhand.model.launch import Models
from evenhand.settings import Settings

HELLO = Request([{"role": "user", "content": "Hello"}], 5)


async def test_calls_that_queue_behind_our_own_are_waited_for_and_never_sent_again(scripted):
    one_slot = asyncio.Lock()

    async def slowly(_):
        async with one_slot:
            await asyncio.sleep(0.8)
        return "Hi"

    where = {"model": scripted.name, "api_base": scripted.url}
    async with Models(Settings(**where, model_timeout=4)) as models:
        model = await models.get()
        await model.complete(HELLO)
        scripted.script = slowly
        await asyncio.gather(*(model.complete(HELLO) for _ in range(8)))
    assert (len(scripted.requests), model.failures) == (9, {})
    assert model.gate.open_places < model.gate.places


async def test_the_wait_grows_to_suit_a_slow_server_and_its_places_come_back(scripted, monkeypatch):
    monkeypatch.setattr("evenhand.model.pacing._USUAL_WAIT", 0.5)

    async def slowly(_):
        await asyncio.sleep(1.2)
        return "Hi"

    scripted.script = slowly
    async with Models(Settings(model=scripted.name, api_base=scripted.url)) as models:
        model = await models.get()
        assert (await model.complete(HELLO)).text == "Hi"
        assert model.failures["ModelUnavailableError"] > 0
        assert model.gate.open_places < model.gate.places
        scripted.says("Hi")
        for _ in range(30):
            await model.complete(HELLO)
    assert model.gate.open_places == model.gate.places
