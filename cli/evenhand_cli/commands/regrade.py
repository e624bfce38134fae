"""`evenhand regrade`."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Annotated

import typer

from evenhand.errors import InputError
from evenhand_cli import options

app = typer.Typer()

_DAY = ["%Y-%m-%d"]


class Status(StrEnum):
    GRADED = "graded"
    HELD = "held"
    UNSCORED = "unscored"


@app.command(rich_help_panel=options.OPERATE)
def regrade(
    first: Annotated[
        datetime, typer.Option("--from", formats=_DAY, help="The first day, by `ended_at` in UTC.")
    ],
    last: Annotated[
        datetime | None, typer.Option("--to", formats=_DAY, help="The last day; by default today.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="Names the run. Repeat it to finish one that was cut short.")
    ] = None,
    only: Annotated[list[Status] | None, typer.Option(help="Only sessions so ended.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and queue nothing.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Wait, and count the results.")] = False,
    data: options.Data = None,
) -> None:
    """Assess a period's sessions again, with the grader version that is now running."""
    from evenhand_cli.operating import reach, regrading

    now = datetime.now(UTC)
    first, last = first.replace(tzinfo=UTC), (last or now).replace(tzinfo=UTC)
    if last < first:
        raise InputError("The period ends before it begins. Check --from and --to.")
    before = min(last, datetime(3000, 1, 1, tzinfo=UTC)) + timedelta(days=1)
    run = regrading.Regrade(name or f"regrade-{now:%Y%m%d-%H%M%S}", first, before, only or ())
    reach.run(data, lambda db, bus: regrading.regrade(db, bus, run, dry_run=dry_run, wait=wait))
