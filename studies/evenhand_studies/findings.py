"""What a finished study hands back, and how it is printed and written."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import rich.table
from rich import box

from evenhand.events.study_results import StudyRun
from evenhand.spreadsheets.writing import replacing
from evenhand.terminal import notes, out, plain


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Findings:
    """A finished study."""

    report: dict[str, Any]
    """For report.json and `--json`, which add `study`, `simulated`, `usage` and `publication`."""
    page: str
    runs: Sequence[StudyRun]
    """What `--publish` sends."""
    sentences: Sequence[str] = ()
    tables: Sequence[Table] = ()
    """For the terminal, above the sentences."""
    files: dict[str, str] = field(default_factory=dict)
    """More to write beside the report, by name."""


def deliver(
    findings: Findings, report: dict[str, Any], folder: Path, *, html: Path | None, as_json: bool
) -> None:
    """Write the report's files in `folder`, and the page at `html` too. Then print the findings."""
    written = json.dumps(report, indent=2, allow_nan=False)
    files = {"report.json": f"{written}\n", "report.html": findings.page, **findings.files}
    places = {folder / name: text for name, text in files.items()}
    folder.mkdir(mode=0o700, exist_ok=True)
    for path, text in (places | ({html: findings.page} if html else {})).items():
        with replacing(path) as file:
            file.write(text.encode(errors="replace"))
    if as_json:
        sys.stdout.write(f"{written}\n")
    else:
        _show(findings)
    notes.print(f"Wrote {', '.join(files)} in {folder}")


def _show(found: Findings) -> None:
    for table in found.tables:
        drawn = rich.table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for column in table.columns:
            drawn.add_column(plain(column), overflow="fold")
        for row in table.rows:
            drawn.add_row(*map(plain, row))
        out.print(plain(table.caption), style="bold", soft_wrap=True)
        out.print(drawn)
    for sentence in found.sentences:
        out.print(plain(sentence), soft_wrap=True)
