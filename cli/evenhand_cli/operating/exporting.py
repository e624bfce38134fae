"""Writing the monitor's joined table, or the scores that students hold now."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
import typer

from evenhand.local.folder import located
from evenhand.results import current
from evenhand.spreadsheets.writing import Rows, write_csv, write_table
from evenhand.terminal import harmless, working
from evenhand_cli.connections import current_store
from evenhand_monitor.records.export import Export
from evenhand_monitor.settings import GapSettings

_NOT_TEXT = {
    "ended_at": pl.Datetime(time_zone="UTC"),
    "revision": pl.Int64,
    "score": pl.Float64,
    **dict.fromkeys(("calibrated", "simulated", "reviewed"), pl.Boolean),
}


def print_table(columns: Sequence[str], rows: Rows) -> None:
    """As CSV. Even in a pipe, it may be on its way to a terminal."""
    shown = ([harmless(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    write_csv(sys.stdout, list(map(harmless, columns)), shown)


def export_table(out: Path | None, grader: str, data: Path | None, *, all_versions: bool) -> None:
    days = GapSettings.load().reference_days
    with (
        current_store(located(data)) as store,
        store.transaction() as connection,
        working("Reading"),
    ):
        table = Export.of(connection, grader, days, all_versions=all_versions)
    if out is None:
        print_table(table.columns, table.rows())
        return
    with working("Writing"):
        write_table(out, table.columns, table.rows())
    typer.echo(f"Wrote {table.sessions:,} rows to {out}.", err=True)
    if table.dimensions:
        named = ["--score", "score", "--reference", "reference", "--student", "student"]
        named += ["--time", "ended_at", "--status", "status", "--draft", "draft", "--watching"]
        named += [word for by in table.dimensions for word in ("--by", by)]
        named += [word for name, flag in table.design.items() for word in (flag, name)]
        command = shlex.join(["evenhand", "audit", str(out), *named])
        shown = "".join(c if c.isprintable() else "?" for c in command)
        if table.has_subjects:
            typer.echo("To see where a gap lies, add --slice subject below.", err=True)
        typer.echo(f"To analyse them: {shown}", err=True)


def export_current(out: Path | None, cursor: str | None, data: Path | None) -> None:
    """With a file, the next cursor alone is printed, for a script to keep."""
    count, columns = 0, list(current.CurrentScore.model_fields)

    def rows(page: current.ScorePage) -> Iterator[tuple[object, ...]]:
        nonlocal count, cursor
        while True:
            yield from (tuple(score.model_dump().values()) for score in page.scores)
            count, cursor = count + len(page.scores), page.cursor
            if not page.more:
                return
            page = next_page()

    def next_page() -> current.ScorePage:
        with store.transaction() as connection:
            return current.page(connection, cursor)

    with current_store(located(data)) as store:
        every = rows(next_page())  # so that a bad cursor is refused before anything is written
        if out is None:
            print_table(columns, every)
            typer.echo(f"For what changes from now: --since {cursor}", err=True)
            return
        with working("Writing"):
            write_table(out, columns, every, dict.fromkeys(columns, pl.String) | _NOT_TEXT)
    typer.echo(f"Wrote {count:,} rows to {out}. The cursor for --since is:", err=True)
    typer.echo(cursor)
