"""`evenhand send`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.ASSESS)
def send(
    file: Annotated[
        Path, typer.Argument(help="JSON, JSON Lines, a spreadsheet, or a folder of transcripts.")
    ],
    url: options.Url = None,
    wait: Annotated[bool, typer.Option("--wait", help="Print each session's result.")] = False,
    group: Annotated[
        list[str] | None,
        typer.Option(help="A column of groups, besides race, gender and the like. Repeatable."),
    ] = None,
    data: options.Data = None,
    _encoding: options.Encoding = None,
) -> None:
    """Post events from a file. Sending the same file again is safe."""
    import asyncio

    from evenhand_cli.api import credentials
    from evenhand_cli.event_files import read_events
    from evenhand_cli.sending import send_events

    asyncio.run(send_events(read_events(file, group or ()), *credentials(url, data), wait=wait))
