"""`evenhand dead-letters`."""

from typing import Annotated

import typer

from evenhand.errors import InputError
from evenhand_cli import options

app = typer.Typer()
letters = typer.Typer(help="List, show, requeue or discard the messages that kept failing.")
app.add_typer(letters, name="dead-letters", rich_help_panel=options.OPERATE)

Numbers = Annotated[list[int] | None, typer.Argument(help="Numbers, as `list` gives them.")]
Every = Annotated[bool, typer.Option("--all", help="Every dead letter, or all of --queue.")]
Queue = Annotated[str | None, typer.Option(help="Only this queue's, such as grader-live.")]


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
    from evenhand_cli.operating import dead_letters, reach

    reach.run(data, lambda _, bus: dead_letters.listing(bus, queue, as_json=as_json))


@letters.command()
def show(number: int, as_json: options.Json = False, data: options.Data = None) -> None:
    """One dead letter, with its message."""
    from evenhand_cli.operating import dead_letters, reach

    reach.run(data, lambda _, bus: dead_letters.show(bus, number, as_json=as_json))


@letters.command()
def requeue(
    numbers: Numbers = None, every: Every = False, queue: Queue = None, data: options.Data = None
) -> None:
    """Put messages back in their queues, once the cause is mended."""
    from evenhand_cli.operating import dead_letters, reach

    chosen = _chosen(numbers, every, queue)
    reach.run(data, lambda store, bus: dead_letters.requeue(store, bus, chosen, queue))


@letters.command()
def discard(
    numbers: Numbers = None, every: Every = False, queue: Queue = None, data: options.Data = None
) -> None:
    """Give messages up for good. Their sessions stay `unscored`."""
    from evenhand_cli.operating import dead_letters, reach

    chosen = _chosen(numbers, every, queue)
    reach.run(data, lambda store, bus: dead_letters.discard(store, bus, chosen, queue))


def _chosen(numbers: list[int] | None, every: bool, queue: str | None) -> list[int]:
    if bool(numbers) == every or (numbers and queue):
        raise InputError("Give either the dead letters' numbers, or --all with or without --queue.")
    return numbers or []
