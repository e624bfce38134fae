"""`evenhand publish`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.STUDY)
def publish(
    report: Annotated[Path, typer.Argument(help="A study's report.json, or its folder.")],
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Send a finished study's figures to the monitor, which serves them as metrics."""
    import asyncio

    from evenhand_cli import api
    from evenhand_cli.studies import publishing

    asyncio.run(publishing.send(publishing.saved_in(report), *api.credentials(url, data)))
