"""The sessions that graders are compared on, and the labels that they are compared with."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Literal

import numpy as np

from evenhand import terminal
from evenhand.errors import InputError
from evenhand.events.inbound import SessionEnded, StudentDescribed, TestScored
from evenhand.events.internal import GradingRequested, GroupsRecorded, Work, now
from evenhand.fairness.sessions import fold
from evenhand.probes.known_answers import mixed_session
from evenhand.probes.shipped import Session
from evenhand.spreadsheets.numerals import TRUTHS
from evenhand.spreadsheets.table import Table
from evenhand_ingest.importers.hints import Found
from evenhand_ingest.settings import Eligibility
from evenhand_studies.offline import standing_events

KNOWN_SESSIONS = 60
Unit = Literal["session", "step"]
_LETTERS = {
    f"{letter}{sign}": points + step
    for letter, points in zip("abcdef", (4, 3, 2, 1, 0, 0), strict=True)
    for sign, step in (("+", 0.3), ("", 0), ("-", -0.3))
}


@dataclass(frozen=True)
class Label:
    session_id: str
    student: str
    value: float
    turn: int | None = None
    groups: Mapping[str, str | None] = field(default_factory=dict)
    """For the report alone. No grader is given a label."""


@dataclass(frozen=True)
class Cases:
    sessions: Mapping[str, Session]
    """All that are graded, by their ids."""
    labels: Sequence[Label]
    label_name: str
    typical: Sequence[str]
    """Those that stand for the platform's traffic, in an order drawn by lot."""
    is_known: bool = False
    """Whether the labels are the known answers, which judge a model's own credit."""
    unknowable: Mapping[str, int] = field(default_factory=dict)
    """The turn, in each session that has one, that answers a missing problem."""
    by: Sequence[str] = ()
    notes: Sequence[str] = ()

    @property
    def unit(self) -> Unit:
        return "session" if self.labels[0].turn is None else "step"

    def to_probe(self, most: int) -> list[Session]:
        """One session of each student."""
        students = {self.sessions[each].student_key: self.sessions[each] for each in self.typical}
        return list(students.values())[:most]


def request_for(session: Session) -> GradingRequested:
    work = Work(session_id=session.session_id, ended_at=now(), course=session.course)
    return GradingRequested(
        student_key=session.student_key, work=work, turns=session.turns, concept=session.concept
    )


def known_cases(count: int | None) -> Cases:
    known = [mixed_session(number) for number in range(count or KNOWN_SESSIONS)]
    sessions = {each.session.session_id: each.session for each in known}
    labels = [
        Label(each.session.session_id, each.session.student_key, float(is_right), turn)
        for each in known
        for turn, is_right in each.right.items()
    ]
    unknowable = {each.session.session_id: each.unknowable for each in known if each.unknowable}
    return Cases(sessions, labels, "known answers", list(sessions), True, unknowable)  # noqa: FBT003


@dataclass
class Platform:
    """What a file of events holds. Sessions are de-identified as at ingest."""

    key: str = "session_id"
    """The column that a table of labels joins on."""
    sessions: dict[str, Session] = field(default_factory=dict)
    student_of: dict[str, str] = field(default_factory=dict)
    tests: defaultdict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    groups: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def of(cls, found: Sequence[Found]) -> "Platform":
        """Labelled work is often short, so no session is left out for its length."""
        any_length = Eligibility.load(min_minutes=0, min_messages=0, min_student_words=0)
        events, problems = standing_events(found, any_length)
        terminal.refuse(problems)
        platform = cls()
        for arrived, admitted in events:
            event = admitted.event
            if isinstance(arrived, SessionEnded) and isinstance(event, GradingRequested):
                key, work = event.student_key, event.work
                session = Session(work.session_id, key, event.turns, event.concept, work.course)
                platform.sessions[work.session_id] = session
                platform.student_of[work.session_id] = arrived.student_id
            elif isinstance(arrived, TestScored):
                platform.tests[arrived.student_id].append(arrived.score)
            elif isinstance(arrived, StudentDescribed) and isinstance(event, GroupsRecorded):
                said = {fold(by): ", ".join(names) for by, names in event.groups.items()}
                platform.groups[arrived.student_id] = said
        if not platform.sessions:
            raise InputError("There is no session to evaluate on. `evenhand grade` says why.")
        return platform

    def cases(
        self, table: Table | None, column: str | None, by: Sequence[str], most: int | None
    ) -> Cases:
        """Without a table the labels are the test scores, or failing those the known answers."""
        notes: list[str] = []
        labels = self._joined(table, column, by, notes) if table and column else self._tested()
        if not labels:
            return self._unlabelled(by, most)
        labels = self._with_groups(labels, by)
        labelled = sorted({label.session_id for label in labels})
        if unlabelled := len(self.sessions) - len(labelled):
            notes.append(f"Sessions with no label, and so not graded: {unlabelled:,}.")
        drawn = self._drawn(labelled, most)
        sessions = {each: self.sessions[each] for each in drawn}
        labels = [label for label in labels if label.session_id in sessions]
        if len({label.value for label in labels}) == 1:
            raise InputError("Every label is the same, so no grader can be told from another.")
        return Cases(sessions, labels, column or "test scores", drawn, by=by, notes=notes)

    def _drawn(self, session_ids: Sequence[str], most: int | None) -> list[str]:
        """Student by student, and so that a larger sample holds a smaller one."""
        return sorted(session_ids, key=lambda s: random.Random(self.student_of[s]).random())[:most]

    def _unlabelled(self, by: Sequence[str], most: int | None) -> Cases:
        if by:
            raise InputError("A gap is measured against labels, so --by needs --labels.")
        known, drawn = known_cases(most), self._drawn(sorted(self.sessions), most or KNOWN_SESSIONS)
        own = {f"your {each}": self.sessions[each] for each in drawn}
        note = (
            "Your sessions have no labels, so accuracy is measured on made-up ones. The probes, "
            f"the unscored share, the time and the cost are from {len(own):,} of yours."
        )
        return replace(known, sessions={**known.sessions, **own}, typical=list(own), notes=[note])

    def _tested(self) -> list[Label]:
        return [
            Label(session_id, student, fmean(self.tests[student]))
            for session_id, student in self.student_of.items()
            if student in self.tests
        ]

    def _joined(
        self, table: Table, column: str, by: Sequence[str], notes: list[str]
    ) -> list[Label]:
        """A table with no session ids labels each session of the student that it names."""
        key = table.require(self.key, "student_id")
        named = defaultdict(list)
        for session_id, student in self.student_of.items():
            named[session_id if table.find(self.key) else student].append(session_id)
        values, turns = label_values(table, column), _turns(table)
        groups = {name: table.text(name, na=True) for name in by if table.find(name)}
        labels: dict[tuple[str, int | None], Label] = {}
        strays = 0
        for row, name in enumerate(table.text(key)):
            if np.isnan(values[row]):
                continue
            strays += name not in named
            for session_id in named.get(name or "", ()):
                own = {by: cells[row] for by, cells in groups.items()}
                student, turn = self.student_of[session_id], turns[row]
                label = Label(session_id, student, float(values[row]), turn, own)
                self._check_turn(label, table.where(row))
                if labels.setdefault((session_id, turn), label).value != label.value:
                    raise InputError(f"{table.where(row)}: {name!r} already has another label.")
        if not labels:
            raise InputError(f"No row of {table.name} has both a label and the {key} of a session.")
        if len({turn is None for _, turn in labels}) > 1:
            raise InputError(f"Some labels in {table.name} have a turn, and some have none.")
        if strays:
            notes.append(f"Labels whose session is not in the file, or not eligible: {strays:,}.")
        return list(labels.values())

    def _check_turn(self, label: Label, where: str) -> None:
        turns = enumerate(self.sessions[label.session_id].turns, start=1)
        if label.turn is not None and label.turn not in (
            n for n, t in turns if t.role == "student"
        ):
            raise InputError(
                f"{where}: turn {label.turn} of {label.session_id!r} is not the student's. Turns "
                "count from 1, over the student's and the tutor's messages together."
            )

    def _with_groups(self, labels: Sequence[Label], by: Sequence[str]) -> list[Label]:
        """A column of the table wins over the `student.described` events."""

        def groups_of(label: Label) -> dict[str, str | None]:
            described = self.groups.get(label.student, {})
            return {name: label.groups.get(name) or described.get(fold(name)) for name in by}

        grouped = [replace(label, groups=groups_of(label)) for label in labels]
        for name in by:
            if not any(label.groups[name] for label in grouped):
                raise InputError(f"Neither the labels nor the events give any student's {name!r}.")
        return grouped


def label_values(table: Table, column: str) -> Sequence[float]:
    """Numbers, words such as pass and fail, or letter grades. NaN is no label."""
    cells = [cell and cell.casefold() for cell in table.text(column, na=True)]
    for meanings in (TRUTHS | {"1": 1, "0": 0}, _LETTERS):
        if all(cell in meanings for cell in cells if cell):
            return [meanings[cell] if cell else np.nan for cell in cells]
    try:
        return list(table.numbers(column))
    except InputError as error:
        raise InputError(
            f"{error} A column of labels holds numbers, letter grades, or a pair of words such as "
            "true and false, pass and fail, or right and wrong."
        ) from None


def _turns(table: Table) -> list[int | None]:
    if not table.find("turn"):
        return [None] * len(table)
    return [None if np.isnan(turn) else int(turn) for turn in table.numbers("turn")]
