"""From files of events to students, each with one session, a test score and their groups."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from evenhand.events.inbound import SessionEnded
from evenhand.events.internal import GradingRequested, GroupsRecorded, ReferenceRecorded
from evenhand.fairness.groups import Spellings
from evenhand.probes.shipped import Session
from evenhand.simulator.population import population
from evenhand_cli import terminal
from evenhand_cli.event_files import read_events
from evenhand_cli.event_tables.found import Found
from evenhand_cli.offline import standing_events
from evenhand_ingest.settings import Eligibility
from evenhand_monitor.gaps.settings import GapSettings
from evenhand_studies.tune.students import Student

MADE_UP = 120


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
    work = request.work
    session = Session(
        work.session_id, request.student_key, request.turns, request.concept, work.course
    )
    return Student(student_id, session, test.score, record.groups) if apart <= days else None
