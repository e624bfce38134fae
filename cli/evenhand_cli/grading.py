"""Grading a file of sessions and printing each result, in the file's order."""

import json
from pathlib import Path

from evenhand import terminal
from evenhand.settings import Settings
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.importers.files import read_events
from evenhand_ingest.importers.hints import NO_HINTS, Hints
from evenhand_studies.offline import Grading


async def grade_file(
    path: Path,
    settings: Settings,
    grading: GraderSettings,
    *,
    as_json: bool,
    hints: Hints = NO_HINTS,
) -> None:
    """Sessions that can be read are graded even if others cannot; those are then reported."""
    graded = Grading(read_events(path, hints=hints), settings, grading, path)
    async for shown in graded.as_they_come():
        if as_json:
            print(json.dumps(shown), flush=True)
        else:
            terminal.show_result(shown)
    terminal.refuse(graded.problems)
