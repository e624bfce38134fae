"""`evenhand doctor`, `reconcile`, `backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand.errors import InputError
from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.OPERATE)
def doctor(
    model: options.Model = None,
    api_base: options.ApiBase = None,
    nats_monitor: Annotated[
        str | None, typer.Option(help="NATS's monitoring address, for reading sync_interval.")
    ] = None,
    as_json: options.Json = False,
    data: options.Data = None,
) -> None:
    """Check the broker, the store and the model. Exits 1 if something must be fixed."""
    import asyncio

    from evenhand_cli.folder import located
    from evenhand_cli.operating.doctor import examine

    named = {name: said for name, said in (("model", model), ("api_base", api_base)) if said}
    settings = located(data).model_copy(update=named)
    if not asyncio.run(examine(settings, nats_monitor, as_json=as_json)):
        raise typer.Exit(1)


@app.command(rich_help_panel=options.OPERATE)
def reconcile(
    repair: Annotated[bool, typer.Option("--repair", help="Queue lost sessions again.")] = False,
    write_off: Annotated[bool, typer.Option("--write-off", help="Give lost events up.")] = False,
    as_json: options.Json = False,
    data: options.Data = None,
) -> None:
    """Check that accepted = finished + pending + dead. Exits 1 if events are lost."""
    from evenhand_cli.operating import reach, reconciling

    if repair and write_off:
        raise InputError("Run --repair first, and --write-off only for what is left.")
    chosen = {"repair": repair, "write_off": write_off, "as_json": as_json}
    if reach.run(data, lambda store, bus: reconciling.reconcile(store, bus, **chosen)):
        raise typer.Exit(1)


@app.command(rich_help_panel=options.OPERATE)
def backup(
    file: Annotated[Path, typer.Argument(help="A file that does not exist yet.")],
    data: options.Data = None,
) -> None:
    """Copy the store to one file. Evenhand may go on running."""
    from evenhand_cli.operating import backups

    backups.back_up(file, data)


@app.command(rich_help_panel=options.OPERATE)
def restore(
    file: Annotated[Path, typer.Argument(help="A file written by `backup`.")],
    data: options.Data = None,
) -> None:
    """Fill a new data folder or an empty database from a backup, less anyone erased since."""
    from evenhand_cli.operating import backups

    backups.restore(file, data)
