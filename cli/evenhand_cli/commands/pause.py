"""`evenhand pause` and `resume`."""

from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.OPERATE)
def pause(
    reason: Annotated[str | None, typer.Option(help="Shown to whoever resumes.")] = None,
    status: Annotated[
        bool, typer.Option("--status", help="Only say if scores are paused.")
    ] = False,
    url: options.Url = None,
    data: options.Data = None,
) -> None:
    """Hold new scores back from students. Events keep queueing, and nothing is lost."""
    from evenhand_cli import pausing

    if status:
        pausing.show(url, data)
    else:
        pausing.begin(reason, url, data)


@app.command(rich_help_panel=options.OPERATE)
def resume(url: options.Url = None, data: options.Data = None) -> None:
    """Release the scores that `pause` held back."""
    from evenhand_cli import pausing

    pausing.end(url, data)
