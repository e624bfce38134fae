"""Writing the monitor's joined table."""

import shlex
import sys
from pathlib import Path

import typer

from evenhand.spreadsheets.writing import write_csv, write_table
from evenhand_cli.folder import located
from evenhand_cli.stores import current_store
from evenhand_monitor.gaps.export import Export
from evenhand_monitor.gaps.settings import GapSettings


def export_table(out: Path | None, grader: str, data: Path | None, *, all_versions: bool) -> None:
    days = GapSettings.load().reference_days
    with current_store(located(data)) as store, store.transaction() as connection:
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
        named += [word for name, flag in table.design.items() for word in (flag, name)]
        command = shlex.join(["evenhand", "audit", str(out), *named])
        shown = "".join(c if c.isprintable() else "?" for c in command)
        typer.echo(f"To analyse them: {shown}", err=True)
