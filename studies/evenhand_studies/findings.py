"""What a finished study hands back, and how it is printed and written."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evenhand import terminal
from evenhand.document import Document
from evenhand.events.study_results import StudyRun
from evenhand.html import pages
from evenhand.spreadsheets.writing import replacing


@dataclass(frozen=True)
class Findings:
    """A finished study."""

    report: dict[str, Any]
    """For report.json and `--json`, which add `study`, `simulated`, `usage` and `publication`."""
    document: Document
    runs: Sequence[StudyRun]
    """What `--publish` sends."""
    files: dict[str, str] = field(default_factory=dict)
    """More to write beside the report, by name."""


def present(
    report: dict[str, Any], document: Document, *, html: Path | None, as_json: bool
) -> None:
    """Print a report, and write its page if one is asked for."""
    if as_json:
        sys.stdout.write(_as_json(report))
    else:
        terminal.show(document)
    if html:
        pages.write(document, html)


def deliver(
    findings: Findings, report: dict[str, Any], folder: Path, *, html: Path | None, as_json: bool
) -> None:
    """Write the report's files in `folder`, and then present it."""
    files = {"report.json": _as_json(report), "report.html": pages.page(findings.document)}
    files |= findings.files
    folder.mkdir(mode=0o700, exist_ok=True)
    for name, text in files.items():
        with replacing(folder / name) as file:
            file.write(text.encode(errors="replace"))
    present(report, findings.document, html=html, as_json=as_json)
    terminal.notes.print(f"Wrote {', '.join(files)} in {folder}")


def _as_json(report: dict[str, Any]) -> str:
    return f"{json.dumps(report, indent=2, allow_nan=False)}\n"
