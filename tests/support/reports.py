"""Made-up results for the reports service, put in through ingest and the bus with no model."""

import math
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from nats.js.errors import NotFoundError

from evenhand.assessment import Finding, Observation, Scoring
from evenhand.assessment.scoring import scored
from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import STREAMS
from evenhand.events.internal import SessionAssessed, Work
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.schema import metadata
from evenhand.store.tables.reports import standing_results
from evenhand_grader.prompts import DATA
from evenhand_grader.rubric import Rubric
from tests.support.events import session
from tests.support.stack import eventually

MARCH = datetime(2026, 3, 2, 16, 40, tzinfo=UTC)
SCORING = Scoring(floor=700, span=400, error=50)
RUBRIC = Rubric.read(DATA / "rubric.yaml")


def seen(turn, quote, shown, criterion="arithmetic", skill="NBT", **fields):
    return Observation(
        skill=skill, criterion=criterion, turn=turn, quote=quote, shown=shown, **fields
    )


def judged(event, wrong=0):
    """An assessment that quotes each of a `session`'s sums, of which the last `wrong` are wrong."""
    said = [(n, m["text"]) for n, m in enumerate(event["messages"], 1) if m["role"] == "student"]
    return scored(
        SCORING,
        [
            seen(turn, text, 0) if n >= len(said) - wrong else seen(turn, text, 1, "steps")
            for n, (turn, text) in enumerate(said)
        ],
    )


def worked(marks, grade=5, **scoring):
    """An assessment by the shipped rubric, of steps with these marks."""
    about = {"basis": "worked", "difficulty": RUBRIC.difficulty(grade)}
    steps = [seen(turn, "7", float(mark), "answer", **about) for turn, mark in enumerate(marks, 1)]
    return scored(RUBRIC.scoring(grade).model_copy(update=scoring), RUBRIC.weighed(steps))


def attempted(chance, ability, grade=5, steps=8):
    """The marks of a student who behaves as the rubric assumes."""
    lead = (chance.normal(ability, RUBRIC.error) - RUBRIC.difficulty(grade)) / RUBRIC.ability.width
    return chance.random(steps) < 0.05 + 0.9 / (1 + math.exp(-lead))


def held(draft, observation=0):
    finding = Finding(kind="unsupported", detail="The quote shows less.", observation=observation)
    final = draft.without_score("held", "the critic doubts the evidence")
    return final.model_copy(update={"findings": (finding,), "critic_action": "held"})


async def key_of(client, student_id):
    return (await client.running.context.store.read(Pseudonyms.stored)).student(student_id)


async def assess(
    client, session_id="s1", student_id="u1", *, wrong=0, day=0, hold=False, status=None, **more
):
    """Send a session, stand in for the grader and critic, and wait until reports has the result."""
    ended_at = MARCH + timedelta(days=day)
    event = session(session_id, student_id, wrong=wrong, started_at=None, **more)
    await client.post_events(event | {"ended_at": ended_at.isoformat()})
    draft = judged(event, wrong)
    work = Work(
        session_id=session_id,
        revision=event.get("revision", 0),
        ended_at=ended_at,
        course=event["subject"],
    )
    final = draft.without_score(status, "too short") if status else draft
    result = SessionAssessed(
        student_key=await key_of(client, student_id),
        work=work,
        final=held(draft) if hold else final,
        draft=draft,
    )
    return await publish(client, result)


async def publish(client, result):
    context = client.running.context
    await context.bus.publish(result)
    kept = standing_results.select().filter_by(work_id=result.work.id)
    await eventually(lambda: context.store.read(lambda db: db.execute(kept).first()))
    return result


async def letters_in(bus, stream):
    found, number = [], 1
    while True:
        try:
            message = await bus.jetstream.get_msg(stream.name, number, subject=">", next=True)
        except NotFoundError:
            return found
        found.append(BusMessage(message.subject, message.data or b"", message.headers or {}))
        number = message.seq + 1


async def places_holding(client, text):
    """The names of the tables and streams in which the text occurs."""
    context = client.running.context

    def tables(db):
        return {
            str(table.name)
            for table in metadata.sorted_tables
            if text in repr([tuple(row) for row in db.execute(sa.select(table))])
        }

    places = await context.store.read(tables)
    for stream in STREAMS:
        for letter in await letters_in(context.bus, stream):
            if text in f"{letter.subject} {letter.headers} {letter.content!r}":
                places.add(stream.name)
    return places


async def decide(client, case_id, decision, **more):
    said = {"decision": decision, "reason": "read it", "reviewer": "A. Reviewer", **more}
    return await client.post(f"/v1/reviews/{case_id}/decision", json=said)


async def appeal(client, student_id, session_id, note=""):
    said = {"kind": "appeal", "session_id": session_id, "note": note}
    return await client.post(f"/v1/students/{student_id}/feedback", json=said)
