"""Personal details in what students and staff type to each other."""

import pytest

from tests.support.events import described
from tests.support.operator import operator  # noqa: F401
from tests.support.reports import appeal, assess, decide, places_holding
from tests.support.stack import TOKEN

# ruff: noqa: F811 (the fixture is imported)

TYPED = (
    "Black students who have an IEP lose 30 points with Claude 4.5. Will regrade; see "
    "https://tickets.example/48213. Marisol Vega's mother, at 555-201-3344 or mv@home.example."
)
KEPT = (
    "Black students who have an IEP lose 30 points with Claude 4.5. Will regrade; see "
    "https://tickets.example/48213. [name]'s mother, at [phone] or [email]."
)


async def test_an_appeal_and_its_answer_keep_the_math_and_no_name(start):
    client = await start("ingest", "reports")
    await client.post_events({**described("u1"), "names": ["Xochiquetzal Obuya"]})
    case = (await assess(client)).work.id
    note = "12 + 5 = 17 was right, ask Dana. text me at 555-201-3344 - xochiquetzal"
    assert (await appeal(client, "u1", "s1", note)).is_success
    decided = await decide(client, case, "confirm", reason="Obuya wrote 17, and Dana agrees.")
    shown = decided.json()
    assert shown["appeal_note"] == "12 + 5 = 17 was right, ask [name]. text me at [phone] - [name]"
    assert shown["decisions"][0]["reason"] == "[name] wrote 17, and [name] agrees."
    for detail in ("Dana", "3344", "Obuya"):
        assert not await places_holding(client, detail)


async def test_what_operators_type_keeps_its_sense_and_no_details(start, operator):
    client = await start("ingest")
    assert KEPT in (await operator("pause", "--reason", TYPED))[1]
    assert (await client.put("/v1/pause", json={"reason": TYPED})).json()["reason"] == KEPT
    assert (await client.delete("/v1/pause")).is_success
    assert not await places_holding(client, "Vega")


@pytest.mark.parametrize(
    ("services", "kept"),
    [
        (("ingest", "grader", "monitor"), "[name] lost 30 points, call [phone]"),
        (("grader", "monitor"), "[…] lost 30 points, call […]"),
    ],
)
async def test_a_promotion_and_a_rollback_do_not_wait_for_ingest(
    services, kept, start, operator, monkeypatch
):
    monkeypatch.setenv("EVENHAND_TOKEN", TOKEN)
    client = await start(*services)
    url, why = ("--url", client.base_url), {"reason": "Marisol lost 30 points, call 555-201-3344"}
    assert (await operator("candidates", "add", "new", "--model", "openai/new", *url))[0] == 0
    await client.post("/v1/rollouts/promote", json={"name": "new", **why})
    log = (await client.post("/v1/rollouts/rollback", json=why)).json()["log"]
    assert [entry["reason"] for entry in log] == [kept, kept]
