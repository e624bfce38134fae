"""The entry point."""

import atexit
import gc
import io
import sys
from typing import Annotated, NoReturn

import typer

from evenhand.errors import EvenhandError
from evenhand_cli.commands import (
    assess,
    audit,
    evaluate,
    incidents,
    qualify,
    recovery,
    regard,
    rollout,
    run,
    score,
    studies,
)

_BAD_USE = 2
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _module in (
    assess,
    evaluate,
    score,
    audit,
    incidents,
    qualify,
    run,
    rollout,
    recovery,
    studies,
    regard,
):
    app.add_typer(_module.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(version("evenhand"))
        raise typer.Exit


@app.callback()
def evenhand(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Assess students from tutoring transcripts, and watch whether that wrongs any of them."""


def main() -> None:
    # Imports leave up to a million objects that last. Left alone, the garbage collector walks
    # them again and again as they load, and once more at exit, for a quarter of a command's CPU.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a student's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="evenhand")
    except EvenhandError as error:
        _fail(str(error))
    except OSError as error:
        if error.filename is None:
            raise
        _fail(f"{error.filename}: {error.strerror}.")


def _fail(cause: str) -> NoReturn:
    """The cause may quote what anyone has sent."""
    from evenhand.terminal import harmless

    typer.echo(f"Error: {harmless(cause)}", err=True)
    sys.exit(_BAD_USE)
