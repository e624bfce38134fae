"""The options that every study has."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

_PANEL = "Every study"

Out = Annotated[
    Path | None,
    typer.Option(
        "--out",
        help="The folder for report.json and report.html; else a new one in your data folder.",
        rich_help_panel=_PANEL,
    ),
]
Html = Annotated[
    Path | None, typer.Option("--html", help="Also write the page here.", rich_help_panel=_PANEL)
]
Replies = Annotated[
    Path | None,
    typer.Option(
        "--replies",
        help="Keep the models' replies in this file, and reuse them.",
        rich_help_panel=_PANEL,
    ),
]
Fresh = Annotated[
    bool, typer.Option("--fresh", help="Do not resume an interrupted run.", rich_help_panel=_PANEL)
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="State the cost, and stop.", rich_help_panel=_PANEL)
]
MaxCost = Annotated[
    float | None,
    typer.Option("--max-cost", min=0, help="The most dollars to spend.", rich_help_panel=_PANEL),
]
Publish = Annotated[
    bool,
    typer.Option("--publish", help="Send the figures to the monitor.", rich_help_panel=_PANEL),
]


@dataclass(frozen=True, kw_only=True)
class Flags:
    as_json: bool = False
    out: Path | None = None
    html: Path | None = None
    replies: Path | None = None
    fresh: bool = False
    dry_run: bool = False
    max_cost: float | None = None
    publish: bool = False
    url: str | None = None
    data: Path | None = None
