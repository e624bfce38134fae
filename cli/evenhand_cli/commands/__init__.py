"""A module for each command or family of commands, each with a Typer `app`.

All are imported for `--help`, so each imports what it needs inside its functions.
"""
