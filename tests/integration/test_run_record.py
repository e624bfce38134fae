"""The run record, used from Python."""

import pytest

from evenhand.model import Request
from evenhand.settings import Settings
from evenhand_studies.run_record import RunRecord


@pytest.fixture
def settings(scripted, tmp_path):
    scripted.says("Yes.")
    return Settings(model=scripted.name, api_base=scripted.url, cache=tmp_path)


async def ask(record, questions):
    async with record:
        model = await record.models.get()
        requests = [Request([{"role": "user", "content": text}], 10) for text in questions]
        return await record.each("Asking", requests, model.complete)


async def test_no_call_is_paid_for_twice_until_the_run_is_finished(settings, scripted):
    await ask(RunRecord("example", settings), ["one", "two"])
    record = RunRecord("example", settings)
    assert record.resumes
    replies = await ask(record, ["one", "two", "three"])
    assert [reply.text for reply in replies] == ["Yes."] * 3
    assert (len(scripted.requests), record.usage.calls, record.replies.spent.calls) == (3, 3, 1)
    record.finish()
    assert not RunRecord("example", settings).resumes


@pytest.mark.parametrize("how", [{"fresh": True}, {"identity": "another"}])
async def test_a_fresh_run_or_a_different_one_asks_again(settings, scripted, how):
    await ask(RunRecord("example", settings), ["one"])
    await ask(RunRecord("example", settings, **how), ["one"])
    assert len(scripted.requests) == 2
