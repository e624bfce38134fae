"""Ingest's checks, the grader and the critic in one process, with no broker or store."""

import asyncio
import os
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from evenhand import terminal
from evenhand.errors import InputError
from evenhand.events.inbound import Inbound, SessionEnded
from evenhand.events.internal import (
    BoardsReceived,
    DraftAssessed,
    Event,
    GradingRequested,
    SessionAssessed,
    Work,
    now,
)
from evenhand.model.launch import Models
from evenhand.probes.shipped import Session
from evenhand.results.stored import result
from evenhand.settings import Settings
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_critic.critic import Critic, Review
from evenhand_grader.grader import Grader
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.admission import Admission, Admitted
from evenhand_ingest.boards.arrival import redactor_for
from evenhand_ingest.boards.transcribing import Transcriber, joined
from evenhand_ingest.envelope import event_of
from evenhand_ingest.importers.files import read_events
from evenhand_ingest.importers.hints import Found
from evenhand_ingest.importers.json_files import note_left_out
from evenhand_ingest.redaction.roster import hashes_in
from evenhand_ingest.settings import Eligibility, Limits, WhiteboardSettings

Events = str | os.PathLike[str] | Iterable[Mapping[str, Any] | BaseModel]
"""A file or folder, as `send` reads it, or the events themselves."""


@dataclass(frozen=True)
class Assessor:
    grader: Grader
    critic: Critic

    @classmethod
    async def open(cls, models: Models, settings: GraderSettings) -> "Assessor":
        return cls(await Grader.open(models, settings), await Critic.open(models))

    async def assess(self, request: GradingRequested) -> SessionAssessed:
        review = await self._reviewed(request)
        if again := review.second_request(request):
            review = review.followed_by(await self._reviewed(again))
        return review.outcome(request)

    async def _reviewed(self, request: GradingRequested) -> Review:
        draft = await self.grader.grade(request)
        drafted = DraftAssessed(student_key=request.student_key, request=request, draft=draft)
        return await self.critic.review(drafted)


def session_of(request: GradingRequested) -> Session:
    work = request.work
    return Session(
        work.session_id, request.student_key, request.turns, request.concept, work.course
    )


def request_for(session: Session) -> GradingRequested:
    work = Work(session_id=session.session_id, ended_at=now(), course=session.course)
    return GradingRequested(
        student_key=session.student_key, work=work, turns=session.turns, concept=session.concept
    )


def found_in(events: Events) -> list[Found]:
    if isinstance(events, str | os.PathLike):
        if not (path := Path(events)).exists():
            raise InputError(f"{path}: No such file or directory.")
        return read_events(path)
    listed = [events] if isinstance(events, Mapping | BaseModel) else events
    items = (
        each.model_dump(mode="json") if isinstance(each, BaseModel) else each for each in listed
    )
    return [Found(f"event {place}", item) for place, item in enumerate(items, start=1)]


def standing_events(
    found: Sequence[Found], rules: Eligibility
) -> tuple[list[tuple[Inbound, Admitted]], list[str]]:
    """Each event once, at its highest revision, and what was wrong with the rest.

    They are checked and de-identified as at ingest.
    """
    return _standing(found, _admission(found, rules), Inbound)


def _admission(
    found: Sequence[Found], rules: Eligibility, whiteboards: WhiteboardSettings | None = None
) -> Admission:
    pseudonyms = Pseudonyms.throwaway()
    roster = hashes_in(_described(found), pseudonyms)
    return Admission(pseudonyms, rules, Limits.load(), roster, whiteboards=whiteboards)


def _standing(
    found: Sequence[Found], admission: Admission, kind: type[Inbound]
) -> tuple[list[tuple[Inbound, Admitted]], list[str]]:
    events: dict[str, tuple[Inbound, Admitted]] = {}
    items, problems = {}, []
    for each in found:
        try:
            arrived = event_of(each.item)
            if not isinstance(arrived, kind):
                continue
            new = admission.admit(arrived, now())
        except InputError as error:
            problems.append(f"{each.where}: {error}")
            continue
        _, old = events.setdefault(new.key, (arrived, new))
        if new is old or new.revision > old.revision:
            events[new.key], items[new.key] = (arrived, new), each.item
        elif new.revision == old.revision and new.digest != old.digest:
            problems.append(f"{each.where}: an earlier event has this id and other content")
    kept = sum(len(admitted.boards) for _, admitted in events.values())
    note_left_out(((items[key], arrived) for key, (arrived, _) in events.items()), kept)
    return list(events.values()), problems


def _described(found: Iterable[Found]) -> Iterator[Inbound]:
    for each in found:
        if isinstance(each.item, dict) and each.item.get("type") == "student.described":
            with suppress(InputError):  # it is reported with the others
                yield event_of(each.item)


def admitted_sessions(path: Path, rules: Eligibility) -> tuple[list[Admitted], list[str]]:
    """The file's sessions, and what was wrong with those that cannot be used."""
    found = read_events(path)
    return _sessions(found, _admission(found, rules), path)


def _sessions(
    found: Sequence[Found], admission: Admission, path: Path | str
) -> tuple[list[Admitted], list[str]]:
    sessions, problems = _standing(found, admission, SessionEnded)
    if not sessions and not problems:
        raise InputError(f"{path} holds no session.ended event.")
    return [admitted for _, admitted in sessions], problems


async def _transcribed(
    sessions: Sequence[Admitted], admission: Admission, models: Models
) -> list[Admitted]:
    """The sessions, with none still waiting for its images."""
    settings = admission.whiteboards if any(session.boards for session in sessions) else None
    if not settings or not (transcriber := await Transcriber.open(models, settings)):
        return list(sessions)

    async def whole(one: Admitted) -> Admitted:
        if not (isinstance(one.event, BoardsReceived) and one.session):
            return one
        redact = redactor_for(one.event, admission.roster, admission.pseudonyms)
        texts = [await transcriber.text(board.image, redact) for board in one.boards]
        found = joined(one.event, one.boards, texts)
        return replace(one, event=found.event, session=one.session | {"images": found.counts})

    return await asyncio.gather(*map(whole, sessions))


class Grading:
    """The sessions among some events, and their results in the same order."""

    def __init__(
        self,
        found: Sequence[Found],
        settings: Settings,
        grading: GraderSettings,
        source: Path | str = "The input",
    ) -> None:
        self._settings, self._grading = settings, grading
        self._admission = _admission(found, Eligibility.load(), WhiteboardSettings.load())
        self.sessions, self.problems = _sessions(found, self._admission, source)

    async def results(self) -> list[dict[str, Any]]:
        return [each async for each in self.as_they_come()]

    async def as_they_come(self) -> AsyncIterator[dict[str, Any]]:
        with terminal.progress() as progress:
            task = progress.add_task("Grading", total=len(self.sessions))
            async for each in self._graded():
                yield each
                progress.advance(task)

    async def _graded(self) -> AsyncIterator[dict[str, Any]]:
        async with Models(self._settings) as models:
            sessions = await _transcribed(self.sessions, self._admission, models)
            events = [session.event for session in sessions]
            rows = {s.session["session_id"]: s.session for s in sessions if s.session}
            needed = any(isinstance(event, GradingRequested) for event in events)
            assessor = await Assessor.open(models, self._grading) if needed else None
            async for assessed in _in_order(events, assessor):
                work, row = assessed.work, rows[assessed.work.session_id]
                about = {"student_id": row["student_id"], "revision": work.revision}
                about |= {"images": row["images"]} if row["images"] else {}
                yield result(work.session_id, assessed.final, assessed.draft, **about)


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
