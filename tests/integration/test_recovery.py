import json
from datetime import timedelta

import pytest
import sqlalchemy as sa

from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.errors import SetupError, UnavailableError
from evenhand.events.internal import now
from evenhand.store.tables.deliveries import unconfirmed
from evenhand.store.tables.ingest import outbox, receipts, sessions
from evenhand.store.tables.monitor import observed_scores
from evenhand.store.tables.reports import standing_results
from evenhand_grader.grader import Grader
from evenhand_grader.short_answers.scorer import Scorer
from evenhand_ingest import ledger
from evenhand_monitor.analyses import reconciliation
from tests.support.answers import BOTH, PUDDLE, register, submitted
from tests.support.events import described, scored, session
from tests.support.operator import balance_reaches, operator  # noqa: F401
from tests.support.scripted_model import failure
from tests.support.stack import eventually

# ruff: noqa: F811 (the fixture is imported)

CORE = ("ingest", "grader", "critic", "monitor")


def reported(session_id, student_id, score, **fields):
    named = {"session_id": session_id, "student_id": student_id, "grader": "old", "score": score}
    return {"type": "score.reported", **named, **fields}


async def rows(client, table):
    count = sa.select(sa.func.count()).select_from(table)
    return await client.running.context.store.read(lambda db: db.scalar(count))


async def as_if_accepted_by_an_earlier_release(client):
    """Those kept no copies of their messages."""
    await client.running.context.store.write(lambda db: db.execute(unconfirmed["ingest"].delete()))


async def status_becomes(client, session_id, status):
    async def reached():
        return (await client.get(f"/v1/sessions/{session_id}")).json()["status"] == status

    await eventually(reached)


async def test_the_books_balance_through_corrections_answers_and_erasure(
    operator, start, database_url, monkeypatch
):
    monkeypatch.setattr(reconciliation, "now", lambda: now() + timedelta(seconds=115))
    client = await start("ingest", "monitor", database_url=database_url)
    answer = {"answer_id": "a1", "student_id": "u2", "question_id": "unregistered", "answer": "Na"}
    await client.post_events(
        session("s1", revision=1),
        session("s1"),
        session("s2", "u2"),
        session("short", messages=[{"role": "student", "text": "hi"}]),
        described("u1", race="Black"),
        scored("u1", 900),
        reported("s1", "u1", 800, revision=2),
        reported("s1", "u1", 700),
        {"type": "answer.submitted", **answer},
    )
    await balance_reaches(client, 9, finished=5, pending=4)
    await start("grader", "critic", database_url=database_url)
    await balance_reaches(client, 9, finished=8, pending=1)
    assert (await client.delete("/v1/students/u1")).is_success
    await balance_reaches(client, 2, finished=1, pending=1)


async def test_an_earlier_releases_losses_are_noticed_and_mended(operator, start, monkeypatch):
    monkeypatch.setattr(reconciliation, "now", lambda: now() + timedelta(minutes=2))
    client = await start("ingest")
    await client.post_events(session(), scored("u1", 900), described("u1", race="Asian"))
    await as_if_accepted_by_an_earlier_release(client)
    for stream in (topology.GRADING, topology.PEOPLE):
        await client.running.context.bus.jetstream.purge_stream(stream.name)
    monitor = await start("grader", "critic", "monitor")
    await balance_reaches(monitor, 3, unaccounted=3)
    assert (await operator("reconcile"))[0] == 1

    assert (await operator("reconcile", "--repair"))[0] == 1
    assert (await client.result("s1"))["status"] == "graded"
    assert (await client.post_events(scored("u1", 900)))["accepted"] == 1
    await balance_reaches(monitor, 3, finished=2, unaccounted=1)

    await eventually_idle(client)
    code, said = await operator("reconcile", "--write-off", "--json")
    assert (code, json.loads(said)["finished"]) == (0, 3)
    await balance_reaches(monitor, 3, finished=3)


async def test_a_short_answer_that_the_broker_loses_is_rebuilt(operator, start, monkeypatch):
    monkeypatch.setattr(reconciliation, "now", lambda: now() + timedelta(minutes=2))
    client = await start("ingest")
    await register(client, PUDDLE)
    await client.post_events(submitted("a1", BOTH))
    await as_if_accepted_by_an_earlier_release(client)
    await client.running.context.bus.jetstream.purge_stream(topology.GRADING.name)
    monitor = await start("grader", "critic", "monitor")
    await balance_reaches(monitor, 1, unaccounted=1)
    assert (await operator("reconcile", "--repair"))[0] == 0
    await balance_reaches(monitor, 1, finished=1)


async def eventually_idle(client):
    async def idle():
        queue, jetstream = topology.MONITOR_RESULTS, client.running.context.bus.jetstream
        return not (await jetstream.consumer_info(queue.stream.name, queue.name)).num_ack_pending

    await eventually(idle)


async def test_dead_letters_are_listed_shown_requeued_and_discarded(operator, start, monkeypatch):
    working = Grader.grade

    async def broken(grader, request, queued):
        if request.work.session_id != "fine":
            raise KeyError
        return await working(grader, request, queued)

    monkeypatch.setattr(Grader, "grade", broken)
    client = await start(*CORE, max_attempts=2)
    await client.post_events(session("s1"), session("s2"), session("fine"))
    assert (await client.result("fine"))["status"] == "graded"
    await balance_reaches(client, 3, finished=1, dead=2)
    for name in ("s1", "s2"):
        result = await client.result(name)
        assert (result["status"], result["score"]) == ("unscored", None)

    listed = map(json.loads, (await operator("dead-letters", "list", "--json"))[1].splitlines())
    numbers = {letter["id"]: letter["number"] for letter in listed}
    shown = json.loads((await operator("dead-letters", "show", numbers["s1"]))[1])
    assert (shown["reason"], shown["message"]["work"]["session_id"]) == (
        "an unexpected KeyError; see the log",
        "s1",
    )
    for wrong in (("requeue",), ("requeue", numbers["s1"], 99), ("list", "--queue", "nowhere")):
        assert (await operator("dead-letters", *wrong))[0] == 2

    monkeypatch.setattr(Grader, "grade", working)
    assert await operator("dead-letters", "discard", numbers["s2"]) == (0, "Discarded 1.\n")
    assert await operator("dead-letters", "requeue", "--all") == (0, "Requeued 1.\n")
    await status_becomes(client, "s1", "graded")
    await balance_reaches(client, 3, finished=3)
    assert await rows(client, unconfirmed["ingest"]) == 2  # with no reports service to confirm them
    assert "gave it up" in (await client.result("s2"))["reason"]
    assert await operator("dead-letters") == (0, "")


async def test_a_group_whose_sessions_die_has_lost_them_until_they_are_graded(
    operator, start, monkeypatch
):
    working = Grader.grade

    async def broken(grader, request, queued):
        if request.work.session_id.startswith("yes"):
            raise KeyError
        return await working(grader, request, queued)

    async def report_with(unscored):
        report = (await client.get("/v1/fairness")).json()
        return (report["rows"], report["dropped"].get("unscored", 0)) == (24, unscored) and report

    monkeypatch.setattr(Grader, "grade", broken)
    client = await start(*CORE, max_attempts=1)
    for iep in ("yes", "no"):
        names = [f"{iep}{n}" for n in range(12)]
        await client.post_events(
            *(described(name, iep=iep) for name in names), *(session(name, name) for name in names)
        )
    report = await eventually(lambda: report_with(unscored=12))
    lost = {iep: own["outcomes"]["unscored"] for iep, own in report["by"]["iep"]["groups"].items()}
    assert (lost["yes"]["rate"], lost["yes"]["verdict"], lost["no"]["rate"]) == (1, "found", 0)
    await balance_reaches(client, 48, finished=36, dead=12)

    monkeypatch.setattr(Grader, "grade", working)
    assert (await operator("dead-letters", "discard", 1))[0] == 0
    assert (await operator("dead-letters", "requeue", "--all"))[0] == 0
    await eventually(lambda: report_with(unscored=1))
    await balance_reaches(client, 48, finished=48)
    assert await rows(client, observed_scores) == 24


async def test_a_short_answer_that_dies_is_unscored_until_it_is_requeued(
    operator, start, monkeypatch
):
    async def broken(*_, **__):
        raise KeyError

    async def counted_as(state):
        report = await client.get("/v1/fairness", params={"grader": "evenhand-answers"})
        return {why: n for why, n in report.json()["dropped"].items() if n} == {state: 1}

    client = await start(*CORE, max_attempts=1)
    await register(client, PUDDLE)
    with monkeypatch.context() as patch:
        patch.setattr(Scorer, "draft", broken)
        await client.post_events(submitted("a1", BOTH))
        await eventually(lambda: counted_as("unscored"))
    result = (await client.get("/v1/answers/a1")).json()
    assert (result["status"], result["score"]) == ("unscored", None)
    await balance_reaches(client, 1, dead=1)

    assert (await operator("dead-letters", "requeue", "--all"))[0] == 0
    await eventually(lambda: counted_as("missing reference"))
    assert (await client.get("/v1/answers/a1")).json()["status"] == "graded"


async def test_a_full_stream_refuses_new_events_and_keeps_the_old(operator, start):
    client = await start("ingest", stream_max_bytes=4096)
    answers = [await client.post("/v1/events", json=session(f"s{n}")) for n in range(5)]
    kept = [answer.status_code for answer in answers].count(202)
    assert 0 < kept < 5
    assert (answers[-1].status_code, "Retry-After" in answers[-1].headers) == (503, True)
    assert [await rows(client, table) for table in (receipts, sessions, outbox)] == [kept, kept, 0]
    await start("grader", "critic", stream_max_bytes=-1)
    for number in range(kept):
        assert (await client.result(f"s{number}"))["status"] == "graded"
    assert (await client.post_events(session("s4")))["accepted"] == 1


async def test_an_event_stored_but_not_published_goes_out_unasked(
    operator, start, database_url, monkeypatch
):
    async def unsure(*_):
        raise UnavailableError("timed out")

    monkeypatch.setattr(ledger, "GRACE", timedelta(0))
    client = await start(*CORE, database_url=database_url)
    with monkeypatch.context() as patch:
        patch.setattr(Bus, "send", unsure)
        assert (
            await client.post("/v1/events", json=[session(), scored("u1", 9)])
        ).status_code == 503
    await balance_reaches(client, 2, finished=2)
    assert await rows(client, outbox) == 0
    assert (await client.post_events(session()))["duplicates"] == 1


async def test_regrade_reruns_a_period_and_counts_no_session_twice(operator, start, scripted):
    scripted.says("<rationale>The sums are right.</rationale><score>900</score>")
    client = await start(*CORE)
    april = {"started_at": "2026-04-01T00:00:00Z", "ended_at": "2026-04-01T00:30:00Z"}
    await client.post_events(
        session("march"), session("march", revision=1), session("april", **april)
    )
    await balance_reaches(client, 3, finished=3)
    scripted.says("<rationale>The sums are right.</rationale><score>1000</score>")
    march = ("regrade", "--from", "2026-03-01", "--to", "2026-03-31", "--name", "second")
    assert "Would queue 0" in (await operator(*march, "--dry-run", "--only", "unscored"))[1]
    code, said = await operator(*march, "--wait")
    assert (code, "Queued 1 " in said, "1  graded" in said) == (0, True, True), said
    assert [(await client.result(name))["score"] for name in ("march", "april")] == [1000, 900]
    assert "Left out 1: already done" in (await operator(*march))[1]
    assert await client.metric("evenhand_sessions_total") == 2


async def test_a_failed_regrade_keeps_a_good_score_and_an_empty_provider_is_an_outage(
    operator, start, scripted
):
    scripted.says(good := "<rationale>The sums are right.</rationale><score>900</score>")
    client = await start()
    await client.post_events(session())
    await balance_reaches(client, 1, finished=1)
    scripted.says("I would rather not.")
    code, said = await operator("regrade", "--from", "2026-03-01", "--name", "bad", "--wait")
    assert (code, "1 of these got no new score" in said) == (1, True), said
    (listed,) = (await client.get("/v1/regrades/bad")).json()["corrections"]
    assert (listed["status_after"], listed["kept"]) == ("unscored", True)

    scripted.says("")
    await client.post_events(session("s2"))

    async def noticed():
        code, said = await operator("doctor")
        return code == 1 and "in grader-live" in said

    await eventually(noticed)
    code, said = await operator("doctor", "--model", scripted.name, "--api-base", scripted.url)
    assert "its replies are empty" in said
    scripted.says(good)
    await balance_reaches(client, 2, finished=2)
    assert [(await client.result(name))["score"] for name in ("s1", "s2")] == [900, 900]

    def statuses(db):
        tables = standing_results, observed_scores
        return [db.scalars(sa.select(table.c.status)).all() for table in tables]

    async def both_stand():
        return await client.running.context.store.read(statuses) == [["graded"] * 2] * 2

    await eventually(both_stand)


async def test_a_store_that_cannot_be_written_to_is_not_ready(start):
    client = await start("ingest")

    def full(_connection, _cursor, statement, *_):
        if statement.startswith("INSERT"):
            raise UnavailableError("The store is not available: it is read-only.")

    sa.event.listen(engine := client.running.context.store.engine, "before_cursor_execute", full)
    assert (await client.get("/readyz")).status_code == 503
    sa.event.remove(engine, "before_cursor_execute", full)
    assert (await client.get("/readyz")).status_code == 200


async def test_doctor_says_what_to_fix(operator, start, scripted):
    client = await start("ingest")
    model = ("--model", scripted.name, "--api-base", scripted.url)
    code, said = await operator("doctor", *model)
    assert (code, "openai/scripted answers" in said) == (0, True), said
    for learnt in ("was graded", "Schema: accepted", "Probabilities: ", "Reasoning: none seen"):
        assert learnt in said
    assert "Context: 8,192 tokens are assumed" in said

    await client.post_events(session())
    jetstream = client.running.context.bus.jetstream
    config = (await jetstream.stream_info(topology.GRADING.name)).config
    await jetstream.update_stream(config.evolve(discard="old", max_age=3600))
    scripted.says(failure(401))
    code, said = await operator("doctor", *model, "--json")
    problems = [c["said"] for c in json.loads(said)["checks"] if c["level"] == "problem"]
    assert (code, len(problems)) == (1, 3), said
    assert "drops old events" in problems[0]
    assert "API key" in problems[2]
    assert "evenhand serve grader" in said


async def test_doctor_sees_a_store_that_does_not_flush(operator, start, postgres, monkeypatch):
    await start("ingest", database_url=(url := postgres.new_database()))
    monkeypatch.setenv("EVENHAND_DATABASE_URL", url)
    code, said = await operator("doctor")
    assert (code, "fsync = on" in said) == (1, True)


async def test_a_second_monitor_is_refused(start, database_url, monkeypatch):
    monkeypatch.setenv("EVENHAND_MONITOR_LOCK_WAIT", "0")
    await start("monitor", database_url=database_url)
    with pytest.raises(SetupError, match="Another monitor"):
        await start("monitor", database_url=database_url)
