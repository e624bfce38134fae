"""Sending stored sessions through the grader again, and listing the scores before and after."""

import asyncio
import shlex
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote

import typer
from pydantic import ValidationError

from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.client import AsyncClient
from evenhand.errors import InputError, UnavailableError
from evenhand.local.folder import located
from evenhand.results import corrections
from evenhand.results.corrections import Correction, RegradeListing, RegradeProgress
from evenhand.results.regrades import (
    RegradeRequest,
    RegradeSummary,
    default_name,
    request_regrade,
    send_due,
)
from evenhand.spreadsheets.writing import write_table
from evenhand.store import Store
from evenhand.terminal import notes, plain, progress
from evenhand.validation import explained
from evenhand_cli import connections
from evenhand_cli.connections import ask, current_store, say
from evenhand_cli.operating.exporting import print_table

_PAGE = 5000


class Regrades(Protocol):
    """The same requests, answered by the routes or, with no address given, by the store."""

    quiet_seconds: float
    """Work that dies never has a result, so a wait ends once nothing has moved for this long."""

    async def request(self, asked: RegradeRequest) -> RegradeSummary: ...

    async def listing(self, name: str, limit: int, offset: int = 0) -> RegradeListing: ...

    async def latest(self) -> list[RegradeProgress]: ...

    async def has_queued_work(self) -> bool: ...


@dataclass
class _OverHttp:
    client: AsyncClient
    quiet_seconds: float = 600

    async def request(self, asked: RegradeRequest) -> RegradeSummary:
        body = asked.model_dump(mode="json", exclude_unset=True)
        return RegradeSummary(**await ask(self.client, "POST", "/v1/regrades", body))

    async def listing(self, name: str, limit: int, offset: int = 0) -> RegradeListing:
        path = f"/v1/regrades/{quote(name, safe='', errors='replace')}"
        return RegradeListing(**await ask(self.client, "GET", path, limit=limit, offset=offset))

    async def latest(self) -> list[RegradeProgress]:
        found = await ask(self.client, "GET", "/v1/regrades")
        return [RegradeProgress(**run) for run in found["regrades"]]

    async def has_queued_work(self) -> bool:
        """No route shows the queues."""
        return False


@dataclass
class _InStore:
    store: Store
    bus: Bus | None = None
    """Listing needs none."""
    quiet_seconds: float = 3  # work that is sent back can slip past one look at the queues

    async def request(self, asked: RegradeRequest) -> RegradeSummary:
        run = await request_regrade(self.store, asked)
        if self.bus and not asked.dry_run:
            try:
                await send_due(self.store, self.bus)
            except UnavailableError as error:
                said = f"{error} The run {run.name} is stored, and the monitor will carry it on."
                raise UnavailableError(said) from None
        return run

    async def listing(self, name: str, limit: int, offset: int = 0) -> RegradeListing:
        if found := await self.store.read(lambda db: corrections.listing(db, name, limit, offset)):
            return found
        raise InputError(corrections.NO_SUCH_RUN)

    async def latest(self) -> list[RegradeProgress]:
        return await self.store.read(corrections.latest_runs)

    async def has_queued_work(self) -> bool:
        if self.bus is None:
            return False
        lanes = topology.GRADER_LANES["background"], topology.CRITIC_LANES["background"]
        for queue in (topology.INGEST_REGRADED_BOARDS, *lanes):
            info = await self.bus.jetstream.consumer_info(queue.stream.name, queue.name)
            if info.num_pending or info.num_ack_pending:
                return True
        return False


def regrade(given: dict[str, Any], url: str | None, data: Path | None, *, wait: bool) -> None:
    """`given` is the body of `POST /v1/regrades`. With `wait`, exits 1 if any regrade failed."""
    try:
        asked = RegradeRequest(**given, who=connections.operator())
    except ValidationError as error:
        raise InputError(f"{explained(error)}.") from None
    # Named here, so that a request that is retried starts only one run.
    asked = asked.model_copy(update={"name": asked.name or default_name()})
    if url:
        connections.with_client(url, data, lambda client: _regrade(_OverHttp(client), asked, wait))
    else:
        connections.with_store_and_bus(data, lambda *both: _regrade(_InStore(*both), asked, wait))


async def _regrade(regrades: Regrades, asked: RegradeRequest, wait: bool) -> None:
    run = await regrades.request(asked)
    connections.warn(run.warnings)
    verb = "Would queue" if asked.dry_run else "Queued"
    say(f"{verb} {run.sessions} sessions as the run {run.name}.")
    say(f"Scope: {run.scope}. Students: {run.students}.")
    for why, count in run.left_out.items():
        say(f"Left out {count}: {why}.")
    if run.sessions:
        cost = f"about {run.cost}" if run.cost else "not known, as it has graded nothing yet"
        say(f"Cost with {run.version or 'the next grader to start'}: {cost}.")
    if asked.dry_run:
        return
    ended = await _finished(regrades, run.name) if wait else None
    failed = ended and _report(ended)
    say(f"Each score before and after: evenhand corrections {shlex.quote(run.name)}")
    if failed:
        raise typer.Exit(1)


def _report(run: RegradeProgress) -> bool:
    """Print how a run ended, and say whether any of it failed."""
    for version, statuses in sorted(run.results.items()):
        for status, count in sorted(statuses.items()):
            say(f"{count:>7}  {status}  {version}")
    if run.paused:
        say(f"{run.paused:>7}  paused  until `evenhand resume`")
    if lost := run.waiting - run.paused:
        say(f"{lost:>7}  no result  see `evenhand dead-letters list`")
    if run.kept:
        say(f"{run.kept} of these got no new score, and keep their old one.")
    return bool(lost or run.kept or any("unscored" in own for own in run.results.values()))


async def _finished(regrades: Regrades, name: str) -> RegradeProgress:
    waiting, moved_at = None, time.monotonic()
    with progress() as bar:
        task = bar.add_task("Regrading")
        while True:
            busy, run = await regrades.has_queued_work(), await regrades.listing(name, limit=0)
            if run.waiting == run.paused:
                return run
            if busy or run.waiting != waiting:
                waiting, moved_at = run.waiting, time.monotonic()
            elif time.monotonic() - moved_at > regrades.quiet_seconds:
                return run
            bar.update(task, total=run.sessions, completed=run.sessions - run.waiting)
            await asyncio.sleep(connections.POLL_SECONDS)


def show(name: str | None, out: Path | None, url: str | None, data: Path | None) -> None:
    """List the runs; or write one run's scores, before and after."""
    if out and name is None:
        raise InputError("Name the run to write. `evenhand corrections` lists them.")
    action = _list_runs if name is None else partial(_write_corrections, name=name, out=out)
    if url:
        connections.with_client(url, data, lambda client: action(_OverHttp(client)))
    else:
        with current_store(located(data)) as store:
            asyncio.run(action(_InStore(store)))


async def _list_runs(regrades: Regrades) -> None:
    for run in (runs := await regrades.latest()):
        say(f"{run.name}: {run.sessions - run.waiting} of {run.sessions} done, of {run.scope}")
    if not runs:
        say("Nothing has been regraded.")


async def _write_corrections(regrades: Regrades, name: str, out: Path | None) -> None:
    rows: list[list[Any]] = []
    while page := (await regrades.listing(name, _PAGE, len(rows))).corrections:
        rows += [list(dict(correction).values()) for correction in page]
    if out is None:
        print_table(list(Correction.model_fields), rows)
    else:
        write_table(out, list(Correction.model_fields), rows)
        notes.print(plain(f"Wrote {len(rows):,} rows to {out}."))
