"""The sessions that graders are compared on, and the labels that they are compared with."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np

from evenhand import terminal
from evenhand.errors import InputError
from evenhand.events.inbound import SessionEnded, StudentDescribed, TestScored
from evenhand.events.internal import GradingRequested, GroupsRecorded
from evenhand.fairness.sessions import Spellings, fold
from evenhand.probes.known_answers import mixed_session
from evenhand.probes.shipped import Session
from evenhand.spreadsheets.numerals import TRUTHS
from evenhand.spreadsheets.table import Table
from evenhand_ingest.importers.hints import Found
from evenhand_ingest.settings import Eligibility
from evenhand_studies.offline import session_of, standing_events

KNOWN_SESSIONS = 60
_WORDS = {True: "right", False: "wrong"}
_MADE_UP = (
    "Made-up sessions are short and easy. They can rule a model out, but real ones will cost more, "
    "take longer and be graded less well."
)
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
    written: str | None = None
    """The value in the user's own words, such as "pass" or "B+"."""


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
    unknowable: Sequence[tuple[str, int]] = ()
    """Each session and turn that answers a missing problem."""
    by: Sequence[str] = ()
    notes: Sequence[str] = ()
    whole: str = "session"
    """What one piece of work is called."""

    @property
    def unit(self) -> str:
        return self.whole if self.labels[0].turn is None else "step"

    def to_probe(self, most: int) -> list[Session]:
        """One session of each student."""
        students = {self.sessions[each].student_key: self.sessions[each] for each in self.typical}
        return list(students.values())[:most]


def known_cases(count: int | None) -> Cases:
    known = [mixed_session(number) for number in range(count or KNOWN_SESSIONS)]
    sessions = {each.session.session_id: each.session for each in known}
    labels = [
        Label(own.session_id, own.student_key, float(right), turn, written=_WORDS[right])
        for each in known
        for own in [each.session]
        for turn, right in each.right.items()
    ]
    return Cases(
        sessions,
        labels,
        "known answers",
        list(sessions),
        is_known=True,
        unknowable=[(own.session.session_id, own.unknowable) for own in known if own.unknowable],
        notes=[_MADE_UP],
    )


@dataclass
class Platform:
    """What a file of events holds. Sessions are de-identified as at ingest."""

    key: str = "session_id"
    """The column that a table of labels joins on."""
    sessions: dict[str, Session] = field(default_factory=dict)
    student_of: dict[str, str] = field(default_factory=dict)
    tests: list[TestScored] = field(default_factory=list)
    groups: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def of(cls, found: Sequence[Found]) -> "Platform":
        """Labelled work is often short, so no session is left out for its length."""
        any_length = Eligibility.load(min_minutes=0, min_messages=0, min_student_words=0)
        events, problems = standing_events(found, any_length)
        terminal.refuse(problems)
        platform, spellings = cls(), Spellings()
        for arrived, admitted in events:
            event = admitted.event
            if isinstance(arrived, SessionEnded) and isinstance(event, GradingRequested):
                platform.sessions[arrived.session_id] = session_of(event)
                platform.student_of[arrived.session_id] = arrived.student_id
            elif isinstance(arrived, TestScored):
                platform.tests.append(arrived)
            elif isinstance(arrived, StudentDescribed) and isinstance(event, GroupsRecorded):
                said = {fold(by): own for by, own in spellings.student(event.groups).items()}
                platform.groups[arrived.student_id] = said
        if not platform.sessions:
            raise InputError("There is no session to evaluate on. `evenhand grade` says why.")
        return platform

    def cases(
        self, table: Table | None, column: str | None, by: Sequence[str], most: int | None
    ) -> Cases:
        """Without a table the labels are the test scores, or failing those the known answers."""
        notes: list[str] = []
        if table is not None and column:
            labels = self._joined(table, column, by, notes)
        elif self.tests:
            labels = self._tested(notes)
        else:
            return self._unlabelled(by, most)
        labels = self._with_groups(labels, by)
        labelled = sorted({label.session_id for label in labels})
        whole = self.key.removesuffix("_id")
        if unlabelled := len(self.sessions) - len(labelled):
            notes.append(f"{whole.title()}s with no label, and so not graded: {unlabelled:,}.")
        drawn = self._drawn(labelled, most)
        sessions = {each: self.sessions[each] for each in drawn}
        labels = [label for label in labels if label.session_id in sessions]
        if len({label.value for label in labels}) == 1:
            raise InputError("Every label is the same, so no grader can be told from another.")
        name = column or "test scores"
        return Cases(sessions, labels, name, drawn, by=by, notes=notes, whole=whole)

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

    def _tested(self, notes: list[str]) -> list[Label]:
        """Two tests may have two scales, so only the one that most students took is used."""
        students = set(self.student_of.values())
        tests: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for taken in self.tests:
            if taken.student_id in students:
                name = " ".join(filter(None, (taken.test, taken.subject))).lower()
                tests[name][taken.student_id].append(taken.score)
        if not tests:
            raise InputError("No test.scored event has the student_id of an eligible session.")
        name, scores = max(tests.items(), key=lambda test: len(test[1]))
        if len(tests) > 1:
            notes.append(f"Of {len(tests)} tests, only {name or 'the unnamed one'} is used.")
        return [
            Label(session_id, student, fmean(scores[student]))
            for session_id, student in self.student_of.items()
            if student in scores
        ]

    def _joined(
        self, table: Table, column: str, by: Sequence[str], notes: list[str]
    ) -> list[Label]:
        """A table with no session ids labels each session of the student that it names."""
        if not len(table):
            raise InputError(f"There is a header but no row in {table.name}.")
        key = table.require(self.key, "student_id")
        named = defaultdict(list)
        for session_id, student in self.student_of.items():
            named[session_id if table.find(self.key) else student].append(session_id)
        values, turns = label_values(table, column), _turns(table)
        words = table.text(column)
        groups = {name: table.text(name, na=True) for name in by if table.find(name)}
        labels: dict[tuple[str, int | None], Label] = {}
        strays = 0
        for row, spelt in enumerate(zip(table.text(key), table.identifiers(key), strict=True)):
            if np.isnan(values[row]):
                continue
            name = next((each for each in spelt if each in named), None)
            strays += name is None
            for session_id in named.get(name or "", ()):
                own = {by: cells[row] for by, cells in groups.items()}
                student, turn = self.student_of[session_id], turns[row]
                label = Label(session_id, student, float(values[row]), turn, own, words[row])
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
    turns = table.numbers("turn")
    if len(broken := np.flatnonzero(turns % 1 > 0)):
        raise InputError(f"{table.where(int(broken[0]))}: a turn is a whole number.")
    return [None if np.isnan(turn) else int(turn) for turn in turns]
