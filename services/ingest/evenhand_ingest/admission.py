"""From an event as it arrived to what may be stored and published: nothing that names anyone."""

import json
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from evenhand.answers.events import ScoringRequested
from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import Assessment
from evenhand.errors import InputError
from evenhand.events import inbound, internal
from evenhand.events.inbound import AnswerSubmitted
from evenhand.events.internal import Work
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.transcript import Turn
from evenhand_ingest.boards.arrival import (
    Board,
    Images,
    counted,
    held_for_reading,
    ineligibility_with,
    names_in,
)
from evenhand_ingest.eligibility import ineligibility
from evenhand_ingest.redaction.contacts import Redactor
from evenhand_ingest.redaction.roster import Hashes, on_roster
from evenhand_ingest.settings import Eligibility, Limits, WhiteboardSettings
from evenhand_ingest.turns import text_of, turns_of


def admit_answer(
    arrived: AnswerSubmitted,
    student_key: str,
    now: datetime,
    redact: Redactor | None = None,
    *,
    backfill: bool = False,
) -> tuple[ScoringRequested, dict[str, Any]]:
    """The request, and its row in the answers table."""
    work = Work(
        session_id=arrived.answer_id,
        revision=arrived.revision,
        ended_at=arrived.submitted_at or now,
        accepted_at=now,
        grader=ANSWER_GRADER,
        backfill=backfill,
    )
    request = ScoringRequested(
        student_key=student_key,
        work=work,
        question_id=arrived.question_id,
        answer=(redact or Redactor(arrived.names or ()))(arrived.answer),
    )
    row = {
        **arrived.model_dump(include={"answer_id", "revision", "student_id", "question_id"}),
        "student_key": student_key,
        "work_id": work.id,
        "answer": request.answer,
        "submitted_at": work.ended_at,
        "accepted_at": now,
    }
    return request, row


@dataclass(frozen=True)
class Admitted:
    type: str
    key: str
    revision: int
    digest: str
    """Tells the same event again from another with the same key and revision."""
    event: internal.Event
    session: dict[str, Any] | None = None
    """Its row in the sessions table."""
    answer: dict[str, Any] | None = None
    """Its row in the answers table."""
    boards: tuple[Board, ...] = ()
    """The images that it waits for."""


@dataclass(frozen=True)
class Admission:
    pseudonyms: Pseudonyms
    eligibility: Eligibility
    limits: Limits
    roster: Hashes = field(default_factory=dict)
    backfill: bool = False
    whiteboards: WhiteboardSettings | None = None

    def admit(self, arrived: inbound.Inbound, now: datetime) -> Admitted:
        student_key = self.pseudonyms.student(arrived.student_id)
        session = answer = None
        images = Images()
        # Without defaults, so that a field added by a later version leaves the digest as it was.
        apart = (
            {"names"}
            if isinstance(arrived, inbound.StudentDescribed)
            else {"messages", "transcript"}
        )
        content = arrived.model_dump(mode="json", exclude_defaults=True, exclude=apart)
        if isinstance(arrived, inbound.SessionEnded):
            said = self._turns(arrived)
            content["turns"] = [(turn.role, turn.text) for turn in said]
            if (images := Images.of(arrived, self.whiteboards)).digests:
                content["images"] = images.digests
            event, session = self._session(arrived, said, images, student_key, now)
        elif isinstance(arrived, inbound.AnswerSubmitted):
            redact = self._redactor(arrived.names, student_key)
            event, answer = admit_answer(arrived, student_key, now, redact, backfill=self.backfill)
        else:
            event = _about_the_student(arrived, student_key, self._tutor(arrived), now)
        key = self.pseudonyms.digest(*arrived.key)
        digest = self.pseudonyms.digest(json.dumps(content, sort_keys=True))
        boards = images.boards if isinstance(event, internal.BoardsReceived) else ()
        return Admitted(arrived.type, key, arrived.revision, digest, event, session, answer, boards)

    def _tutor(self, arrived: inbound.Inbound) -> str | None:
        tutor = getattr(arrived, "tutor_id", None)
        return self.pseudonyms.digest("tutor", tutor) if tutor else None

    def _redactor(self, names: list[str] | None, student_key: str) -> Redactor:
        return Redactor(names or (), on_roster(self.roster, self.pseudonyms, student_key))

    def _turns(self, arrived: inbound.SessionEnded) -> list[Turn]:
        texts = [text_of(message) for message in arrived.messages or ()] or [
            arrived.transcript or ""
        ]
        given = (problem.text + (problem.answer or "") for problem in arrived.problems or ())
        if sum(map(len, (*texts, *given))) > (most := self.limits.max_session_characters):
            raise InputError(f"a session may have {most} characters at most")
        if len(texts) > (most := self.limits.max_messages) or len(said := turns_of(arrived)) > most:
            raise InputError(f"a session may have {most} messages at most")
        return said

    def _session(
        self,
        arrived: inbound.SessionEnded,
        said: list[Turn],
        images: Images,
        student_key: str,
        now: datetime,
    ) -> tuple[internal.Event, dict[str, Any]]:
        redact = self._redactor(arrived.names, student_key)
        turns = redact.turns(said)
        concept = arrived.concept and redact.label(arrived.concept)
        work = internal.Work(
            session_id=arrived.session_id,
            revision=arrived.revision,
            ended_at=arrived.ended_at or now,
            accepted_at=now,
            course=arrived.subject and redact.label(arrived.subject),
            backfill=self.backfill,
        )
        reason = ineligibility_with(images, arrived, said, self.eligibility)
        row = {
            **work.model_dump(
                include={"session_id", "revision", "ended_at", "accepted_at", "course"}
            ),
            "student_key": student_key,
            "student_id": arrived.student_id,
            "work_id": work.id,
            "concept": concept,
            "tutor_key": self._tutor(arrived),  # for the monitor; it is in no message to the grader
            "turns": None if reason else turns,
            "ineligible": reason,
            "images": counted(images.count) if images.count else None,
        }
        if reason:
            final = Assessment(status="ineligible", reason=reason)
            return internal.SessionAssessed(student_key=student_key, work=work, final=final), row
        request = internal.GradingRequested(
            student_key=student_key, work=work, turns=turns, concept=concept
        )
        if not images.boards:
            return request, row
        names, typed_only = names_in(arrived, said), ineligibility(arrived, said, self.eligibility)
        held = held_for_reading(request, images, names, self.pseudonyms, typed_only)
        return held, row | {"turns": None, "images": counted(images.count - len(images.boards))}


def _about_the_student(
    arrived: inbound.Inbound, student_key: str, tutor_key: str | None, now: datetime
) -> internal.Event:
    fields = {**vars(arrived), "student_key": student_key}
    match arrived:
        case inbound.StudentDescribed():
            groups = {by: _labels(said) for by, said in arrived.groups.items()}
            return internal.GroupsRecorded(**{**fields, "groups": groups})
        case inbound.TestScored():
            test, subject = ((own or "").lower()[:200] for own in (arrived.test, arrived.subject))
            return internal.ReferenceRecorded(**{**fields, "test": test, "subject_tested": subject})
        case inbound.ScoreReported():
            fields |= {"tutor_key": tutor_key, "course": arrived.subject}
            return internal.OutsideScoreRecorded(**{**fields, "ended_at": arrived.ended_at or now})
    raise TypeError(arrived.type)


def _labels(said: list[str] | str | bool | None) -> tuple[str, ...]:  # noqa: FBT001
    if isinstance(said, bool):
        return (str(said).lower(),)
    labels = filter(None, said if isinstance(said, list) else [said])
    return tuple(re.sub(r"^(\d+)\.0$", r"\1", label) for label in labels)  # a grade saved as 7.0
