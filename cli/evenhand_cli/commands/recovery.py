"""`evenhand doctor`, `reconcile`, `backup`, `restore` and `dead-letters`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand.errors import InputError
from evenhand_cli import options

app = typer.Typer()
letters = typer.Typer(help="List, show, requeue or discard the messages that kept failing.")
Numbers = Annotated[list[int] | None, typer.Argument(help="Numbers, as `list` gives them.")]
Every = Annotated[bool, typer.Option("--all", help="Every dead letter, or all of --queue.")]
Queue = Annotated[str | None, typer.Option(help="Only this queue's, such as grader-live.")]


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

    from evenhand.local.folder import located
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
    from evenhand_cli import connections
    from evenhand_cli.operating import reconciling

    if repair and write_off:
        raise InputError("Run --repair first, and --write-off only for what is left.")
    chosen = {"repair": repair, "write_off": write_off, "as_json": as_json}
    if connections.with_store_and_bus(
        data, lambda store, bus: reconciling.reconcile(store, bus, **chosen)
    ):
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


app.add_typer(letters, name="dead-letters", rich_help_panel=options.OPERATE)


@letters.callback(invoke_without_command=True)
def by_default(
    context: typer.Context, as_json: options.Json = False, data: options.Data = None
) -> None:
    if context.invoked_subcommand is None:
        listing(None, as_json, data)
    elif as_json or data:
        raise InputError(f"Put --json and --data after `{context.invoked_subcommand}`.")


@letters.command("list")
def listing(queue: Queue = None, as_json: options.Json = False, data: options.Data = None) -> None:
    """One line for each, oldest first."""
    from evenhand_cli import connections
    from evenhand_cli.operating import dead_letters

    connections.with_store_and_bus(
        data, lambda _, bus: dead_letters.listing(bus, queue, as_json=as_json)
    )


@letters.command()
def show(number: int, as_json: options.Json = False, data: options.Data = None) -> None:
    """One dead letter, with its message."""
    from evenhand_cli import connections
    from evenhand_cli.operating import dead_letters

    connections.with_store_and_bus(
        data, lambda _, bus: dead_letters.show(bus, number, as_json=as_json)
    )


@letters.command()
def requeue(
    numbers: Numbers = None, every: Every = False, queue: Queue = None, data: options.Data = None
) -> None:
    """Put messages back in their queues, once the cause is mended."""
    from evenhand_cli import connections
    from evenhand_cli.operating import dead_letters

    chosen = _chosen(numbers, every, queue)
    connections.with_store_and_bus(
        data, lambda store, bus: dead_letters.requeue(store, bus, chosen, queue)
    )


@letters.command()
def discard(
    numbers: Numbers = None, every: Every = False, queue: Queue = None, data: options.Data = None
) -> None:
    """Give messages up for good. Their sessions stay `unscored`."""
    from evenhand_cli import connections
    from evenhand_cli.operating import dead_letters

    chosen = _chosen(numbers, every, queue)
    connections.with_store_and_bus(
        data, lambda store, bus: dead_letters.discard(store, bus, chosen, queue)
    )


def _chosen(numbers: list[int] | None, every: bool, queue: str | None) -> list[int]:
    if bool(numbers) == every or (numbers and queue):
        raise InputError("Give either the dead letters' numbers, or --all with or without --queue.")
    return numbers or []
