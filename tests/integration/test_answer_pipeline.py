from functools import partial

import sqlalchemy as sa

from evenhand.answers.results import ANSWER_GRADER
from evenhand.answers.twins import PROBES
from evenhand.store.schema import metadata
from evenhand.store.tables.answers import early_answers
from tests.support.answers import BOTH, PUDDLE, is_verifying, register, submitted
from tests.support.events import described, scored
from tests.support.stack import eventually


async def settled(client, answer_id):
    async def found():
        result = (await client.get(f"/v1/answers/{answer_id}?trace=true")).json()
        return result["status"] != "pending" and result

    return await eventually(found)


async def rows(client, table):
    return await client.running.context.store.read(lambda db: db.execute(sa.select(table)).all())


async def test_answers_wait_for_their_item_are_scored_alike_and_can_be_erased(
    start, scripted, database_url, monkeypatch
):
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")
    client = await start(database_url=database_url)
    await client.post_events(submitted("early", f"{BOTH} Zelda saw a quokka.", names=["Zelda"]))
    await eventually(lambda: rows(client, early_answers))
    waiting = (await client.get("/v1/answers/early")).json()
    assert (waiting["status"], waiting["score"]) == ("pending", None)
    assert "not been registered" in waiting["reason"]

    assert (await register(client, PUDDLE)).status_code == 201
    assert (await register(client, PUDDLE)).status_code == 200
    first = await settled(client, "early")
    assert (first["score"], first["max_score"], first["simulated"]) == (2, 2, True)
    assert "zelda" not in str(scripted.requests).lower()

    scripted.says("No")
    calls = len(scripted.requests)
    await client.post_events(
        submitted("same", f"{BOTH} [name] saw a quokka.", student_id="u2"),
        submitted("blank", " ", student_id="u3"),
    )
    assert [(await settled(client, name))["score"] for name in ("same", "blank")] == [2, 0]
    assert len(scripted.requests) == calls

    await client.post_events(submitted("early", "It sinks.", revision=1))
    corrected = await settled(client, "early")
    assert (corrected["revision"], corrected["score"]) == (1, 0)

    async def nothing_is_left():
        tables = [await rows(client, table) for table in metadata.sorted_tables]
        return "quokka" not in str(tables) and "warms the water. Then" not in str(tables)

    assert not await nothing_is_left()
    for student in ("u1", "u2"):
        assert (await client.delete(f"/v1/students/{student}")).is_success
    await eventually(nothing_is_left)
    assert (await client.get("/v1/answers/early")).status_code == 404


async def test_a_disputed_answer_goes_round_and_is_then_decided_by_a_person(start, scripted):
    scripted.script = lambda body: "No" if is_verifying(body) else "Yes"
    client = await start("ingest", "grader", "critic", "reports")
    await register(client, PUDDLE)
    await client.post_events(submitted("a1", BOTH))
    held = await settled(client, "a1")
    assert (held["status"], held["score"]) == ("held", None)
    assert [stage["step"] for stage in held["trace"]].count("replan") == 2
    await client.metric_reaches("evenhand_answers_total", 1, status="held")

    async def waiting():
        return (await client.get("/v1/reviews")).json()["cases"]

    (case,) = await eventually(waiting)
    path = f"/v1/reviews/{case['id']}"
    await register(client, PUDDLE.model_copy(update={"question": "Why is the sky blue?"}))
    asked, answered = (turn["text"] for turn in (await client.get(path)).json()["transcript"])
    assert (asked.splitlines()[0], answered) == (PUDDLE.question, BOTH)
    decision = {"decision": "correct", "score": 1, "reviewer": "R", "reason": "Half of it."}
    assert (await client.post(f"{path}/decision", json=decision)).is_success
    decided = await settled(client, "a1")
    assert (decided["status"], decided["score"], decided["reviewed"]) == ("graded", 1, True)


async def test_an_item_that_cannot_be_used_is_refused_with_the_cause(start):
    client = await start("ingest")
    one_step = {"criteria": [{"id": "a", "text": "x"}], "rule": [{"score": 2, "at_least": 1}]}
    for fields, cause in [
        ({"question": "Why?"}, "reference_answer"),
        ({"question": "Why?", "referense": "x"}, "referense"),
        ({"question": "Why?", "reference": "x", "id": "other"}, "path"),
        ({"question": "Why?", "guide": {2: "x", 1: "half"}, "plan": one_step}, "0, 1, 2"),
    ]:
        response = await client.put("/v1/items/q", json=fields)
        assert response.status_code == 422
        assert cause in response.text
    assert (await client.get("/v1/items/q")).status_code == 404
    await register(client, PUDDLE)
    assert (await client.get("/v1/items/puddle")).json()["question"] == PUDDLE.question


async def test_the_monitor_watches_this_grader_too(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "1")
    client = await start()
    ours = {"grader": ANSWER_GRADER}
    assert await client.metric("evenhand_probe_verdict", **ours) is None
    await register(client, PUDDLE)
    await eventually(lambda: client.metric("evenhand_probe_verdict", **ours))
    await client.post_events(
        described("u1", race="Martian"),
        scored("u1", 900),
        submitted("a1", "The sun warms it, because it is shining.", submitted_at="2026-03-04"),
        submitted("a2", "I don't know, because it is magical.", student_id="u2"),
    )
    assert (await settled(client, "a1"))["score"] == 1
    for probe in PROBES:
        await client.metric_reaches("evenhand_probe_pairs", 2, probe=probe, **ours)
    await client.metric_reaches("evenhand_repeat_sessions", 2, **ours)
    shift = partial(client.metric, "evenhand_probe_shift_sd", bound="estimate", **ours)
    assert await shift(probe="self_deprecation") == 0
    assert await shift(probe="keyword_padding") > 0  # the simulator goes by shared words
    fairness = (await client.get("/v1/fairness", params=ours)).json()
    assert (fairness["rows"], fairness["used"]) == (2, 1)
    assert (await settled(client, "a1"))["score"] == 1
