"""Sending stored sessions through the grader again, and listing the scores before and after."""

import asyncio
import shlex
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.client import AsyncClient
from evenhand.errors import InputError, UnavailableError
from evenhand.local.folder import located
from evenhand.results import corrections
from evenhand.results.corrections import Correction, RegradeProgress
from evenhand.results.regrades import Regrade, RegradeSummary, default_name, request_of, send_due
from evenhand.spreadsheets.writing import write_csv, write_table
from evenhand.store import Store
from evenhand.store.scopes import ScopeRequest
from evenhand.terminal import notes, plain, progress
from evenhand_cli import connections
from evenhand_cli.connections import current_store, say

__all__ = ["Order", "regrade", "request_of"]
# Work that is sent back can slip past a look at the queues. A route cannot look at them at all.
_QUIET_SECONDS, _SILENT_SECONDS = 3, 600
Look = Callable[[], Awaitable[tuple[RegradeProgress | None, bool]]]
"""Gives how far the run has got, and whether the queues are known to hold work."""
_PAGE = 5000


@dataclass(frozen=True)
class Order:
    scope: dict[str, Any]
    name: str | None
    only: Sequence[str]
    dry_run: bool
    wait: bool


def regrade(order: Order, url: str | None, data: Path | None) -> None:
    if url:
        connections.with_client(url, data, partial(_over_http, order))
    else:
        connections.with_store_and_bus(data, partial(_directly, order))


async def _directly(order: Order, store: Store, bus: Bus) -> None:
    scope = (await store.read(ScopeRequest(**order.scope).resolved)).required()
    run = await store.read(Regrade(order.name or default_name(), scope, order.only).planned)
    if not order.dry_run:
        await store.write(partial(run.begin, who=connections.operator()))
        try:
            await send_due(store, bus)
        except UnavailableError as error:
            said = f"{error} The run {run.name} is stored, and the monitor will carry it on."
            raise UnavailableError(said) from None

    async def look() -> tuple[RegradeProgress | None, bool]:
        busy = await _busy(bus)
        return await store.read(lambda db: corrections.progress(db, run.name)), busy

    await _tell(order, await store.read(run.summary), look, _QUIET_SECONDS)


async def _over_http(order: Order, client: AsyncClient) -> None:
    name = order.name or default_name()
    how = {
        "name": name,
        "only": order.only,
        "dry_run": order.dry_run,
        "who": connections.operator(),
    }
    summary = RegradeSummary(
        **await connections.ask(client, "POST", "/v1/regrades", order.scope | how)
    )

    async def look() -> tuple[RegradeProgress | None, bool]:
        return RegradeProgress(
            **await connections.ask(client, "GET", path_of(name), limit=0)
        ), False

    await _tell(order, summary, look, _SILENT_SECONDS)


def path_of(name: str) -> str:
    return f"/v1/regrades/{quote(name, safe='', errors='replace')}"


async def _tell(order: Order, run: RegradeSummary, look: Look, patience: float) -> None:
    connections.warn(run.warnings)
    verb = "Would queue" if order.dry_run else "Queued"
    say(f"{verb} {run.sessions} sessions as the run {run.name}.")
    say(f"Scope: {run.scope}. Students: {run.students}.")
    for why, count in run.left_out.items():
        say(f"Left out {count}: {why}.")
    if run.sessions:
        cost = f"about {run.cost}" if run.cost else "not known, as it has graded nothing yet"
        say(f"Cost with {run.version or 'the next grader to start'}: {cost}.")
    if order.dry_run:
        return
    if order.wait and (ended := await _finished(look, patience)):
        for version, statuses in sorted(ended.results.items()):
            for status, count in sorted(statuses.items()):
                say(f"{count:>7}  {status}  {version}")
        if ended.paused:
            say(f"{ended.paused:>7}  paused  until `evenhand resume`")
        if lost := ended.waiting - ended.paused:
            say(f"{lost:>7}  no result  see `evenhand dead-letters list`")
    say(f"Each score before and after: evenhand corrections {shlex.quote(run.name)}")


async def _finished(look: Look, patience: float) -> RegradeProgress | None:
    """Work that dies never has a result, so this also ends once nothing has moved for a while."""
    waiting, moved_at = None, time.monotonic()
    with progress() as bar:
        task = bar.add_task("Regrading")
        while True:
            run, busy = await look()
            if run is None or run.waiting == run.paused:
                return run
            if busy or run.waiting != waiting:
                waiting, moved_at = run.waiting, time.monotonic()
            elif time.monotonic() - moved_at > patience:
                return run
            bar.update(task, total=run.sessions, completed=run.sessions - run.waiting)
            await asyncio.sleep(connections.POLL_SECONDS)


async def _busy(bus: Bus) -> bool:
    for lanes in (topology.GRADER_LANES, topology.CRITIC_LANES):
        queue = lanes["background"]
        info = await bus.jetstream.consumer_info(queue.stream.name, queue.name)
        if info.num_pending or info.num_ack_pending:
            return True
    return False


def show(name: str | None, out: Path | None, url: str | None, data: Path | None) -> None:
    if name is None:
        if out:
            raise InputError("Name the run to write. `evenhand corrections` lists them.")
        _list(_runs(url, data))
        return
    found = (
        connections.with_client(url, data, partial(_fetched, name)) if url else _stored(name, data)
    )
    columns, rows = list(Correction.model_fields), [list(dict(row).values()) for row in found]
    if out is None:
        write_csv(sys.stdout, columns, rows)
    else:
        write_table(out, columns, rows)
        notes.print(plain(f"Wrote {len(rows):,} rows to {out}."))


def _runs(url: str | None, data: Path | None) -> list[RegradeProgress]:
    if url:
        found = connections.with_client(
            url, data, lambda client: connections.ask(client, "GET", "/v1/regrades")
        )
        return [RegradeProgress(**run) for run in found["regrades"]]
    with current_store(located(data)) as store, store.transaction() as connection:
        return corrections.latest_runs(connection)


def _list(runs: list[RegradeProgress]) -> None:
    for run in runs:
        connections.say(
            f"{run.name}: {run.sessions - run.waiting} of {run.sessions} done, of {run.scope}"
        )
    if not runs:
        connections.say("Nothing has been regraded.")


def _stored(name: str, data: Path | None) -> list[Correction]:
    with current_store(located(data)) as store, store.transaction() as connection:
        if corrections.progress(connection, name) is None:
            raise InputError("There is no run of that name. `evenhand corrections` lists them.")
        return corrections.corrections(connection, name)


async def _fetched(name: str, client: AsyncClient) -> list[Correction]:
    rows: list[Correction] = []
    while True:
        page = await connections.ask(client, "GET", path_of(name), limit=_PAGE, offset=len(rows))
        rows += [Correction(**row) for row in page["corrections"]]
        if len(page["corrections"]) < _PAGE:
            return rows
