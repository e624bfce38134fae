"""Showing regrades, and writing the list of one's scores before and after."""

import sys
from functools import partial
from pathlib import Path

from evenhand.client import AsyncClient
from evenhand.errors import InputError
from evenhand.results import corrections
from evenhand.results.corrections import Correction, RegradeProgress
from evenhand.spreadsheets.writing import write_csv, write_table
from evenhand_cli.folder import located
from evenhand_cli.operating import remote
from evenhand_cli.operating.regrading import path_of
from evenhand_cli.stores import current_store
from evenhand_cli.terminal import notes, plain

_PAGE = 5000


def show(name: str | None, out: Path | None, url: str | None, data: Path | None) -> None:
    if name is None:
        if out:
            raise InputError("Name the run to write. `evenhand corrections` lists them.")
        _list(_runs(url, data))
        return
    found = remote.run(url, data, partial(_fetched, name)) if url else _stored(name, data)
    columns, rows = list(Correction.model_fields), [list(dict(row).values()) for row in found]
    if out is None:
        write_csv(sys.stdout, columns, rows)
    else:
        write_table(out, columns, rows)
        notes.print(plain(f"Wrote {len(rows):,} rows to {out}."))


def _runs(url: str | None, data: Path | None) -> list[RegradeProgress]:
    if url:
        found = remote.run(url, data, lambda client: remote.ask(client, "GET", "/v1/regrades"))
        return [RegradeProgress(**run) for run in found["regrades"]]
    with current_store(located(data)) as store, store.transaction() as connection:
        return corrections.latest_runs(connection)


def _list(runs: list[RegradeProgress]) -> None:
    for run in runs:
        remote.say(
            f"{run.name}: {run.sessions - run.waiting} of {run.sessions} done, of {run.scope}"
        )
    if not runs:
        remote.say("Nothing has been regraded.")


def _stored(name: str, data: Path | None) -> list[Correction]:
    with current_store(located(data)) as store, store.transaction() as connection:
        if corrections.progress(connection, name) is None:
            raise InputError("There is no run of that name. `evenhand corrections` lists them.")
        return corrections.corrections(connection, name)


async def _fetched(name: str, client: AsyncClient) -> list[Correction]:
    rows: list[Correction] = []
    while True:
        page = await remote.ask(client, "GET", path_of(name), limit=_PAGE, offset=len(rows))
        rows += [Correction(**row) for row in page["corrections"]]
        if len(page["corrections"]) < _PAGE:
            return rows
