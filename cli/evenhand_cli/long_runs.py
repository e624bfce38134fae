"""What a command settles before a long run of model calls."""

from pathlib import Path

from evenhand.errors import InputError
from evenhand_cli.terminal import notes


def require_place_for(page: Path | None) -> None:
    if page and (page.is_dir() or not page.parent.is_dir()):
        raise InputError(f"{page} cannot be written: name a file in a folder that exists.")


def resume(replies: Path, *, fresh: bool) -> None:
    """Say that an interrupted run's replies will be used; or, if `fresh`, drop them."""
    if fresh:
        replies.unlink(missing_ok=True)
    elif replies.exists() and replies.stat().st_size:
        notes.print("Resuming an interrupted run; --fresh starts again.")
