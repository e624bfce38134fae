"""Writing the monitor's joined table."""

import shlex
import sys
from contextlib import closing
from pathlib import Path

import typer

from evenhand.errors import SetupError
from evenhand.spreadsheets.writing import write_csv, write_table
from evenhand.store import Store, migrate
from evenhand_cli.folder import located
from evenhand_monitor.gaps.export import Export
from evenhand_monitor.gaps.settings import GapSettings


def export_table(out: Path | None, grader: str, data: Path | None, *, all_versions: bool) -> None:
    settings, days = located(data), GapSettings.load().reference_days
    if settings.database_url is None:
        raise SetupError(
            f"There is no store in {settings.data}. Name the folder of `evenhand up` with --data, "
            "or set EVENHAND_DATABASE_URL."
        )
    with closing(Store.of(settings)) as store:
        migrate.require_current(store)
        with store.transaction() as connection:
            table = Export.of(connection, grader, days, all_versions=all_versions)
    if out is None:
        write_csv(sys.stdout, table.columns, table.rows())
        return
    write_table(out, table.columns, table.rows())
    typer.echo(f"Wrote {len(table.frame):,} rows to {out}.", err=True)
    if table.dimensions:
        named = ["--score", "score", "--reference", "reference", "--student", "student"]
        named += ["--time", "ended_at", "--status", "status", "--draft", "draft"]
        named += [word for by in table.dimensions for word in ("--by", by)]
        command = shlex.join(["evenhand", "audit", str(out), *named])
        shown = "".join(c if c.isprintable() else "?" for c in command)
        typer.echo(f"To analyse them: {shown}", err=True)
