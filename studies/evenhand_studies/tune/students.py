"""The students of a study, read from files of events and divided into three parts."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from evenhand import terminal
from evenhand.errors import InputError
from evenhand.events.inbound import SessionEnded
from evenhand.events.internal import GradingRequested, GroupsRecorded, ReferenceRecorded
from evenhand.fairness.sessions import Key, Spellings, fold, key
from evenhand.probes.shipped import Session
from evenhand.simulator.population import population
from evenhand_ingest.importers.files import read_events
from evenhand_ingest.importers.hints import Found
from evenhand_ingest.settings import Eligibility
from evenhand_monitor.settings import GapSettings
from evenhand_studies.offline import session_of, standing_events

T = TypeVar("T")
FEWEST_STUDENTS = 15
_DEAL = (2, 0, 1, 2, 0, 1, 2, 0, 1, 2)
"""Three in ten for training, three for validation, and four held out."""
MADE_UP = 120


@dataclass(frozen=True)
class Student:
    """Only `session` is ever handed to the grader."""

    student_id: str
    session: Session
    reference: float
    groups: Mapping[str, str]


class Parts(NamedTuple, Generic[T]):
    training: T
    """Where faults are looked for, and proposals are first tried."""
    validation: T
    """Where one candidate is chosen."""
    held_out: T
    """Graded only once that choice is made."""


def split(students: Sequence[Student], most: int, seed: int = 0) -> Parts[list[Student]]:
    """Dealt out group by group, so that each part has its share of each.

    A student's place follows from their id and the seed, and not from the order of a file.
    """

    def lot(student: Student) -> bytes:
        return hashlib.sha256(f"{seed} {student.student_id}".encode()).digest()

    def stratum(student: Student) -> list[tuple[str, Key]]:
        return sorted((fold(by), key(name)) for by, name in student.groups.items())

    if len({student.student_id for student in students}) < len(students):
        raise InputError("A student is listed twice, and could be both tuned on and held out.")
    if len(drawn := sorted(students, key=lot)[:most]) < FEWEST_STUDENTS:
        raise InputError(
            f"Tuning needs at least {FEWEST_STUDENTS} students with an eligible session and a "
            f"test score; there are {len(drawn)}."
        )
    parts: Parts[list[Student]] = Parts([], [], [])
    for student, place in zip(sorted(drawn, key=stratum), cycle(_DEAL)):
        parts[place].append(student)
    if any(len({student.reference for student in part}) == 1 for part in parts):
        raise InputError("The test scores are (nearly) all the same, so agreement means nothing.")
    return parts


@dataclass
class _Record:
    sessions: list[tuple[GradingRequested, bool]] = field(default_factory=list)
    """Each eligible one, and whether its time is known."""
    tests: list[ReferenceRecorded] = field(default_factory=list)
    groups: dict[str, str] = field(default_factory=dict)


def students_in(files: Sequence[Path], groups: Sequence[str]) -> tuple[list[Student], Counter[str]]:
    """Also counts those left out, by the reason. With no file, the students are made up."""
    found = [each for path in files for each in read_events(path, groups)] if files else _made_up()
    events, problems = standing_events(found, Eligibility.load())
    terminal.refuse(problems)
    records: defaultdict[str, _Record] = defaultdict(_Record)
    spellings = Spellings()
    for arrived, admitted in events:
        record, event = records[arrived.student_id], admitted.event
        if isinstance(event, GradingRequested) and isinstance(arrived, SessionEnded):
            record.sessions.append((event, arrived.ended_at is not None))
        elif isinstance(event, ReferenceRecorded):
            record.tests.append(event)
        elif isinstance(event, GroupsRecorded):
            record.groups = spellings.student(event.groups)
    days = GapSettings.load().reference_days
    students, left_out = [], Counter[str]()
    for student_id, record in records.items():
        if not record.sessions:
            left_out["with no eligible session"] += 1
        elif not record.tests:
            left_out["with no test score"] += 1
        elif student := _matched(student_id, record, days):
            students.append(student)
        else:
            left_out[f"with no test within {days} days of a session"] += 1
    return students, left_out


def _made_up() -> list[Found]:
    return [Found("", event) for each in islice(population(), MADE_UP) for event in each.events]


def _matched(student_id: str, record: _Record, days: int) -> Student | None:
    """The session and test fewest calendar days apart. One with no time takes the latest test."""
    pairs = [
        (abs(request.work.ended_at.toordinal() - test.taken_at.toordinal()), request, test)
        for request, dated in record.sessions
        if dated
        for test in record.tests
    ]
    latest = max(record.tests, key=lambda test: test.taken_at)
    pairs += [(days, request, latest) for request, dated in record.sessions if not dated]
    apart, request, test = min(pairs, key=lambda p: (p[0], p[2].taken_at, p[1].work.session_id))
    session = session_of(request)
    return Student(student_id, session, test.score, record.groups) if apart <= days else None
