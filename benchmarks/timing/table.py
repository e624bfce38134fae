"""The table of rows: choosing from it, and finding what it lacks."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import typer
import yaml

from evenhand_cli import specifications
from evenhand_cli.main import app

TABLE = yaml.safe_load(Path(__file__).with_name("rows.yaml").read_bytes())


def chosen(scenes: list[list[str]], patterns: Sequence[str]) -> Iterator[str]:
    """The rows that match, each after the rows that come before it in its scene."""
    for scene in scenes:
        last = max((at for at, row in enumerate(scene) if matches(row, patterns)), default=-1)
        yield from scene[: last + 1]


def matches(row: str, patterns: Sequence[str]) -> bool:
    return not patterns or any(re.search(pattern, row) for pattern in patterns)


async def without_a_row() -> list[str]:
    paths = (await specifications.openapi())["paths"]
    routes = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]
    rows = [*chain(*TABLE["alone"], *TABLE["served"]), *TABLE["filling"]]
    begun = [re.sub(r"\$\w+", "{}", row).replace("?", " ") + " " for row in rows]
    return [
        name
        for name in (*_commands(typer.main.get_command(app), "evenhand"), *routes)
        if not any(row.startswith(re.sub(r"\{\w+\}", "{}", name) + " ") for row in begun)
    ]


def _commands(command: Any, name: str) -> Iterator[str]:
    if not hasattr(command, "commands"):
        yield name
        return
    for word, inner in command.commands.items():
        yield from _commands(inner, f"{name} {word}")
