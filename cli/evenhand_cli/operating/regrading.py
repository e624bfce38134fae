"""Sending a period's sessions through the running grader and critic again."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from evenhand.bus import topology
from evenhand.bus.connection import Bus, BusMessage
from evenhand.errors import UnavailableError
from evenhand.events.internal import GradingRequested, Purpose, Work
from evenhand.results.stored import session_result
from evenhand.store import Store
from evenhand.store.database import erased
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.ingest import sessions
from evenhand_cli.terminal import out, plain, progress

_PAGE = 200
_POLL_SECONDS = 1


@dataclass(frozen=True)
class Regrade:
    name: str
    start: datetime
    before: datetime
    only: Sequence[str] = ()
    """Statuses; with none, every eligible session."""


def request_of(row: sa.Row[Any], purpose: Purpose, parent: str | None = None) -> GradingRequested:
    """The request for a row of `sessions`."""
    work = Work(**row._asdict(), purpose=purpose, parent=parent)
    return GradingRequested(
        student_key=row.student_key, work=work, turns=row.turns, concept=row.concept
    )


async def regrade(store: Store, bus: Bus, run: Regrade, *, dry_run: bool, wait: bool) -> None:
    queued: list[str] = []
    passed: Counter[str] = Counter()
    for requests in _pages(store, run, passed):
        errors = [] if dry_run else await bus.send_all(map(BusMessage.of, requests))
        if error := next(filter(None, errors), None):
            raise UnavailableError(f"{error} To go on, repeat the command with --name {run.name}.")
        queued += [request.work.id for request in requests]
    verb = "Would queue" if dry_run else "Queued"
    out.print(plain(f"{verb} {len(queued)} sessions as the run {run.name}."), soft_wrap=True)
    for why, count in passed.items():
        out.print(f"Left out {count}: {why}.")
    if wait and not dry_run:
        for (status, version), count in sorted((await _results(store, bus, queued)).items()):
            out.print(plain(f"{count:>7}  {status}  {version}"), soft_wrap=True)


def _pages(store: Store, run: Regrade, passed: Counter[str]) -> Iterator[list[GradingRequested]]:
    later = sessions.alias()
    corrected = sa.exists().where(
        later.c.session_id == sessions.c.session_id, later.c.revision > sessions.c.revision
    )
    query = sa.select(sessions).where(~corrected, sessions.c.ineligible.is_(None))
    query = query.where(sessions.c.ended_at >= run.start, sessions.c.ended_at < run.before)
    query, last = query.order_by(sessions.c.session_id).limit(_PAGE), ""
    while True:
        with store.transaction() as connection:
            if not (rows := connection.execute(query.where(sessions.c.session_id > last)).all()):
                return
            last, gone = rows[-1].session_id, erased(connection, {r.student_key for r in rows})
            rows = [r for r in rows if r.student_key not in gone and _wanted(connection, r, run)]
            requests = [request_of(r, "regrade", run.name) for r in rows if r.turns is not None]
            done = _assessed(connection, [request.work.id for request in requests])
        passed += Counter(
            {
                "the transcript has expired": len(rows) - len(requests),
                "already done in this run": len(done),
            }
        )
        yield [request for request in requests if request.work.id not in done]


def _wanted(connection: sa.Connection, row: sa.Row[Any], run: Regrade) -> bool:
    return not run.only or (session_result(connection, row.session_id) or {})["status"] in run.only


def _assessed(connection: sa.Connection, work_ids: Sequence[str]) -> dict[str, tuple[str, str]]:
    columns = assessments.c
    query = sa.select(columns.work_id, columns.status, columns.version)
    rows = connection.execute(query.where(columns.work_id.in_(work_ids)))
    return {row.work_id: (row.status, row.version or "") for row in rows}


async def _results(store: Store, bus: Bus, waiting: list[str]) -> Counter[tuple[str, str]]:
    """Counts by status and version. Work that dies or is erased never has a result."""
    results: Counter[tuple[str, str]] = Counter()
    quiet = 0
    with progress() as bar:
        task = bar.add_task("Regrading", total=len(waiting))
        while waiting and quiet < 3:  # noqa: PLR2004 (work that is sent back can slip past a look)
            await asyncio.sleep(_POLL_SECONDS)
            quiet = 0 if await _busy(bus) else quiet + 1
            done: dict[str, tuple[str, str]] = {}
            with store.transaction() as connection:
                for start in range(0, len(waiting), _PAGE):
                    done |= (found := _assessed(connection, waiting[start : start + _PAGE]))
                    if not found and not quiet:  # the queue is worked through in order
                        break
            waiting = [work_id for work_id in waiting if work_id not in done]
            results.update(done.values())
            bar.advance(task, len(done))
    return results + Counter({("no result", "see `evenhand dead-letters list`"): len(waiting)})


async def _busy(bus: Bus) -> bool:
    for lanes in (topology.GRADER_LANES, topology.CRITIC_LANES):
        queue = lanes["background"]
        info = await bus.jetstream.consumer_info(queue.stream.name, queue.name)
        if info.num_pending or info.num_ack_pending:
            return True
    return False
