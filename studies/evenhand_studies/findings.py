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
    """Print a report that keeps no folder of its own, and write its page if one is asked for."""
    if as_json:
        sys.stdout.write(f"{json.dumps(report, indent=2, allow_nan=False)}\n")
    else:
        terminal.show(document)
    if html:
        pages.write(document, html)


def deliver(
    findings: Findings, report: dict[str, Any], folder: Path, *, html: Path | None, as_json: bool
) -> None:
    """Write the report's files in `folder`, and the page at `html` too. Then print the findings."""
    written = json.dumps(report, indent=2, allow_nan=False)
    page = pages.page(findings.document)
    files = {"report.json": f"{written}\n", "report.html": page, **findings.files}
    places = {folder / name: text for name, text in files.items()}
    folder.mkdir(mode=0o700, exist_ok=True)
    for path, text in (places | ({html: page} if html else {})).items():
        with replacing(path) as file:
            file.write(text.encode(errors="replace"))
    if as_json:
        sys.stdout.write(f"{written}\n")
    else:
        terminal.show(findings.document)
    terminal.notes.print(f"Wrote {', '.join(files)} in {folder}")
