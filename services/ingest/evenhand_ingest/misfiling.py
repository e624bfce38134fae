"""Noticing that a correction has moved work to another student, and taking it from the first."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import sqlalchemy as sa
from nats.js.errors import APIError, NotFoundError

from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import OUR_GRADER
from evenhand.bus.connection import Bus, BusMessage
from evenhand.bus.topology import (
    BOARDS,
    DEAD,
    DRAFTS,
    GRADING,
    NOTICES,
    OUTSIDE,
    PEOPLE,
    RESULTS,
    Stream,
)
from evenhand.events.internal import now
from evenhand.results import origin
from evenhand.service import Context, PeriodicJob, Service
from evenhand.store import Store, insert_new, misfiled
from evenhand.store.database import erased
from evenhand.store.erasures import in_batches
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.ingest import misfiled_work, receipts

_GRADERS = {origin.SESSION: OUR_GRADER, origin.ANSWER: ANSWER_GRADER}
# In the order in which work flows, so that none slips from a later stream to an earlier one.
_STREAMS = (BOARDS, GRADING, OUTSIDE, DRAFTS, RESULTS, PEOPLE, NOTICES, DEAD)
_SWEEP_SECONDS = 2
_LATENESS = timedelta(minutes=2)  # with which a receipt may be committed or published
_receipt = receipts.c
_CORRECTED = sa.select(_receipt.key).where(_receipt.revision > 0)
_CORRECTED_AMONG = _CORRECTED.where(_receipt.key.in_(sa.bindparam("keys")))


class Claim(NamedTuple):
    """Whose an event is, by one of its revisions."""

    key: str
    revision: int
    student_key: str


def settle(connection: sa.Connection, claims: Collection[Claim]) -> None:
    """For events that have just arrived. One that names an erased student has no receipt."""
    keys = {claim.key for claim in claims if claim.revision}
    keys.update(connection.scalars(_CORRECTED_AMONG, {"keys": [claim.key for claim in claims]}))
    _take_away(connection, _outclaimed(connection, keys, claims))


def _outclaimed(
    connection: sa.Connection, keys: Collection[str], claims: Iterable[Claim] = ()
) -> list[sa.Row[Any]]:
    """The receipts of these events that name another student than the highest revision does."""
    published = receipts.select().where(_receipt.published)
    each = (connection.execute(published.where(_receipt.key.in_(k))) for k in in_batches(keys))
    rows = list(chain.from_iterable(each))
    stored = (Claim(row.key, row.revision, row.student_key) for row in rows)
    highest = {claim.key: claim for claim in sorted({*claims, *stored})}
    return [
        row
        for row in rows
        if row.name is not None
        and row.revision < highest[row.key].revision
        and row.student_key != highest[row.key].student_key
    ]


def _take_away(connection: sa.Connection, outclaimed: Collection[sa.Row[Any]]) -> None:
    """The receipt stays, without the work's id, so that the same event again is a duplicate."""
    if not outclaimed:
        return
    moment, gone = now(), erased(connection, {row.student_key for row in outclaimed})
    for row in (row for row in outclaimed if row.student_key not in gone):
        this = receipts.update().filter_by(key=row.key, revision=row.revision)
        connection.execute(this.values(name=None, grader=None, fate="discarded"))
        ids = {misfiled.live_id(row.name, row.revision, _GRADERS.get(row.type, row.grader))}
        if row.type == origin.SESSION:  # with its regrades and probes, whose drafts quote it
            gradings = sa.select(assessments.c.work_id).filter_by(
                student_key=row.student_key, session_id=row.name, revision=row.revision
            )
            ids.update(connection.scalars(gradings))
        about = {"student_key": row.student_key, "key": row.key, "listed_at": moment}
        insert_new(connection, misfiled_work, [{**about, "work": w, "purged": False} for w in ids])
    misfiled.remove(connection, "ingest", moment)


async def purge_streams(store: Store, bus: Bus) -> None:
    """Of the work that has been listed since the last time."""
    listed = await store.read(lambda db: misfiled.listed(db, ~misfiled_work.c.purged))
    by_student = defaultdict(set)
    for student_key, work in listed:
        by_student[student_key].add(work)
    for student_key, ids in by_student.items():
        for stream in _STREAMS:
            await _purge(bus, stream, student_key, ids)
        theirs = misfiled_work.update().filter_by(student_key=student_key)
        done = theirs.where(misfiled_work.c.work.in_(ids)).values(purged=True)
        await store.write(partial(sa.Connection.execute, statement=done))


async def _purge(bus: Bus, stream: Stream, student_key: str, ids: Collection[str]) -> None:
    subjects, number = f"evenhand.*.*.{student_key}", 0
    with suppress(NotFoundError):  # there is no next one
        while True:
            found = await bus.jetstream.get_msg(stream.name, number + 1, subjects, next=True)
            number = found.seq or 0
            if _work_id(BusMessage(subjects, found.data or b"", found.headers or {})) in ids:
                with suppress(APIError):  # it has just been acked
                    await bus.jetstream.delete_msg(stream.name, number)


def _work_id(message: BusMessage) -> str | None:
    try:
        event = json.loads(message.content)
        if event.get("type") == "report.ready":
            return str(event["id"]).partition("-")[0]
        work = event.get("request", event).get("work")
        if work is None:  # a reported score
            return misfiled.live_id(event["session_id"], event["revision"], event["grader"])
        grader = ANSWER_GRADER if work["grader"] == ANSWER_GRADER else OUR_GRADER
        return misfiled.live_id(work["session_id"], work["revision"], grader)
    except Exception:  # noqa: BLE001 (it is not work, or is dead because nothing can read it)
        return None


async def build(context: Context) -> Service:
    since: datetime | None = None

    async def sweep() -> None:
        """Finds what `settle` did not: old corrections, and two revisions that came at once."""
        nonlocal since
        begun = now()
        corrected = _CORRECTED.where(_receipt.accepted_at >= since) if since else _CORRECTED
        found = await context.store.read(lambda db: _outclaimed(db, set(db.scalars(corrected))))
        if found:
            await context.store.write(lambda db: _take_away(db, found))
        since = begun - _LATENESS
        await purge_streams(context.store, context.bus)

    return Service(periodic_jobs=[PeriodicJob(sweep, _SWEEP_SECONDS)])
