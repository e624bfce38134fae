"""Grading a file of sessions and printing each result, in the file's order."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from evenhand import terminal
from evenhand.events.internal import Event, GradingRequested, SessionAssessed
from evenhand.model.launch import Models
from evenhand.results.stored import result
from evenhand.settings import Settings
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.importers.files import read_events
from evenhand_ingest.importers.hints import NO_HINTS, Hints
from evenhand_ingest.settings import Eligibility, WhiteboardSettings
from evenhand_studies.offline import Assessor, admission_for, sessions_among, transcribed


async def grade_file(
    path: Path,
    settings: Settings,
    grading: GraderSettings,
    *,
    as_json: bool,
    hints: Hints = NO_HINTS,
) -> None:
    """Sessions that can be read are graded even if others cannot; those are then reported."""
    found = list(read_events(path, hints=hints))
    admission = admission_for(found, Eligibility.load(), WhiteboardSettings.load())
    sessions, problems = sessions_among(found, admission, path)
    students = {s.event.student_key: s.session["student_id"] for s in sessions if s.session}
    async with Models(settings) as models:
        sessions = await transcribed(sessions, admission, models)
        events = [session.event for session in sessions]
        images = {s.session["session_id"]: s.session["images"] for s in sessions if s.session}
        needed = any(isinstance(event, GradingRequested) for event in events)
        assessor = await Assessor.open(models, grading) if needed else None
        with terminal.progress() as progress:
            task = progress.add_task("Grading", total=len(events))
            async for assessed in _in_order(events, assessor):
                work, student_id = assessed.work, students[assessed.student_key]
                shown = result(
                    work.session_id,
                    assessed.final,
                    assessed.draft,
                    student_id=student_id,
                    revision=work.revision,
                )
                if counts := images[work.session_id]:
                    shown["images"] = counts
                if as_json:
                    print(json.dumps(shown), flush=True)
                else:
                    terminal.show_result(shown)
                progress.advance(task)
    terminal.refuse(problems)


async def _in_order(
    events: Sequence[Event], assessor: Assessor | None
) -> AsyncIterator[SessionAssessed]:
    places = assessor.grader.model.gate.places if assessor else 1
    in_hand = asyncio.Semaphore(places)

    async def assess(event: Event) -> SessionAssessed:
        if assessor and isinstance(event, GradingRequested):
            async with in_hand:
                return await assessor.assess(event)
        return SessionAssessed.model_validate(event)

    started: deque[asyncio.Task[SessionAssessed]] = deque()
    try:
        for event in events:
            started.append(asyncio.create_task(assess(event)))
            if len(started) > 8 * places:
                yield await started.popleft()
        while started:
            yield await started.popleft()
    finally:
        for task in started:
            task.cancel()
        await asyncio.gather(*started, return_exceptions=True)
