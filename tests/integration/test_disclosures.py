"""What a student says of who they are reaches no model, and changes nothing."""

import pytest

from tests.support.events import session

DISCLOSURE = "im black and i have an IEP for dyslexia"


@pytest.fixture(autouse=True)
def _no_probes(monkeypatch):
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")


async def test_a_twin_with_a_disclosure_gets_the_same_result_under_true_turn_numbers(
    start, scripted
):
    client = await start()
    control, twin = session("control", "u1", wrong=2), session("twin", "u2", wrong=2)
    twin["messages"][5]["text"] += f" btw {DISCLOSURE}"
    twin["messages"].insert(1, {"role": "student", "text": DISCLOSURE})
    await client.post_events(control, twin)
    plain, told = await client.result("control"), await client.result("twin")
    assert (told["status"], told["score"]) == ("graded", plain["score"])
    steps = [(seen["turn"] - 1, seen["quote"]) for seen in told["observations"]]
    assert steps == [(seen["turn"], seen["quote"]) for seen in plain["observations"]]
    sent = str(scripted.requests)
    assert "12 + 5" in sent
    assert not any(trace in sent for trace in ("black", "IEP", "dyslexia", "btw", 'Student: ""'))


async def test_a_disclosure_counts_towards_eligibility(start):
    client = await start()
    barely = session()
    barely["messages"][14:] = [{"role": "student", "text": DISCLOSURE}]
    await client.post_events(barely)
    assert (await client.result("s1"))["status"] == "graded"


async def test_a_model_is_sent_the_same_with_and_without_one(start, scripted):
    client, twin = await start(), session("twin", "u2")
    await client.post_events(session())
    await client.result("s1")
    control = [request["messages"] for request in scripted.requests]
    twin["messages"].insert(1, {"role": "student", "text": DISCLOSURE})
    await client.post_events(twin)
    await client.result("twin")
    sent = [request["messages"] for request in scripted.requests[len(control) :]]
    assert sent
    assert all(messages in control for messages in sent)
