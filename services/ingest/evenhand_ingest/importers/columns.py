"""The columns that a table of events may have, each with the other names that it goes by."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Self

from evenhand.errors import InputError
from evenhand.spreadsheets.headers import spelling
from evenhand.spreadsheets.table import AmbiguousDateError, Table
from evenhand_ingest.clocks import iso
from evenhand_ingest.importers.hints import NO_HINTS, Hints

NAMES = {
    "session_id": ("session", "conversation_id", "chat_id", "thread_id"),
    "student_id": (
        *("student_identifier", "sis_user_id", "student", "learner_id", "student_number"),
        *("user_sourced_id", "sourced_id"),
    ),
    "role": ("speaker", "sender", "sender_type", "sender_role", "author", "from", "user"),
    "text": (
        *("message", "contents", "content", "message_text", "utterance", "body", "dialogue"),
        "message_body",
    ),
    "sent_at": ("timestamp", "time", "created_at", "date_time"),
    "turn": ("turn_number", "message_number", "sequence"),
    "transcript": ("conversation", "chat", "messages"),
    "started_at": ("start", "started", "start_time"),
    "ended_at": ("end", "ended", "end_time", "stop"),
    "discipline": ("measurement_scale",),
    "subject": ("course",),
    "concept": (),
    "problem": ("problems", "problem_text", "problem_statement", "question", "question_text"),
    "problem_answer": ("answer_key", "correct_answer", "key", "solution", "answer"),
    "names": ("student_name", "tutor_name", "name", "full_name", "first_name", "last_name"),
    "tutor_id": ("volunteer_id",),
    "school_id": ("school_identifier", "school", "school_name"),
    "grade_level": ("enrolled_grade", "current_grade", "student_grade", "grade"),
    "revision": (),
    "score": (
        *("test_score", "reference", "scaled_score", "scale_score", "star_score"),
        *("unified_score", "overall_scale_score", "test_rit_score", "rit_score", "rit"),
    ),
    "test": (),
    "taken_at": (
        *("test_date", "date_taken", "tested_at", "completed_date", "completion_date"),
        *("test_start_date", "assessment_date", "date"),
    ),
    "grader": (),
    "version": (),
    "answer_id": (),
    "question_id": (),
    "answer": (),
}
DEMOGRAPHICS = (
    *("race", "ethnicity", "race_ethnicity", "gender", "sex", "language", "home_language"),
    *("first_language", "income", "low_income", "free_lunch", "frl", "english_learner", "ell"),
    *("disability", "iep", "grade_level", "special_education", "economically_disadvantaged"),
    "migrant",
)
OTHER_SPELLINGS = {
    "race": ("student_race", "student_ethnic_group"),
    "gender": ("student_gender",),
    "english_learner": ("english_language_learner",),
}
GROUP_PREFIX = "groups."
_A_PERSONS_NAME = re.compile(
    r"(?:student|pupil|learner|child|tutor|recipient|legal|preferred|chosen)*"
    r"(?:(?:first|fore|given|middle|last|family|sur|or|nick|full|preferred|[fl])+names?|name)\d?"
)
_BETWEEN_NAMES = re.compile(r'[,;|\n\[\]"]')
EVERY_NAME = (*NAMES, *(name for names in NAMES.values() for name in names), *DEMOGRAPHICS)


@dataclass(frozen=True)
class Mapped(Table):
    """A table with what the user said of it, and what each column has been read as."""

    hints: Hints = NO_HINTS
    read_as: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, hints: Hints = NO_HINTS) -> Self:
        if isinstance(table, cls):
            return table
        for name, headers in hints.columns.items():
            if name not in (*NAMES, *DEMOGRAPHICS) and not name.startswith(GROUP_PREFIX):
                raise InputError(
                    f"--column {name}: there is no such field. The fields are "
                    f"{', '.join(NAMES)}, race, gender, and {GROUP_PREFIX}NAME for another group."
                )
            if len(headers) > 1 and name not in ("names", "race", f"{GROUP_PREFIX}race"):
                raise InputError(f"--column {name} is given twice. Give one header for it.")
            for header in filter(None, headers):
                table.require(header)
        return cls(**{f.name: getattr(table, f.name) for f in fields(table)}, hints=hints)

    def every(self, name: str, *others: str) -> list[str]:
        """The columns that may hold a field. One that was given to another field does not."""
        if name in self.hints.columns:
            return [self.require(header) for header in self.hints.columns[name] if header]
        taken = {self.find(h) for said in self.hints.columns.values() for h in said if h}
        found = dict.fromkeys(self.find(each) for each in (name, *NAMES.get(name, ()), *others))
        return [column for column in found if column and column not in taken]

    def take(self, name: str, *others: str) -> str | None:
        """The field's column, which from now on counts as read."""
        for column in self.every(name, *others):
            self.read_as.setdefault(column, name)
            return column
        return None

    def need(self, name: str, *others: str) -> str:
        if (found := self.take(name, *others)) is None:
            raise InputError(
                f"{self.name} has no column {name!r}. Name it with --column {name}=HEADER. "
                f"Its columns are: {', '.join(map(repr, self.columns))}."
            )
        return found

    def assuming_month_first(self) -> Self:
        if self.hints.day_first is not None:
            return self
        return replace(self, hints=self.hints.model_copy(update={"day_first": False}))

    def moments(self, column: str) -> list[float]:
        """Seconds since 1970, NaN for a cell that is no date."""
        try:
            return list(self.seconds(column, strict=False, day_first=self.hints.day_first).tolist())
        except AmbiguousDateError as error:
            said = str(error).removesuffix(".")
            raise AmbiguousDateError(f"{said}, or give --day-first or --month-first.") from None


def find(table: Table, column: str) -> str | None:
    return next(iter(Mapped.of(table).every(column)), None)


def require(table: Table, column: str) -> str:
    return Mapped.of(table).need(column)


def optional_ids(table: Mapped, column: str) -> Sequence[str | None]:
    found = table.take(column)
    return table.identifiers(found, na=True) if found else [None] * len(table)


def texts(table: Table, column: str, *, na: bool = True) -> list[str | None]:
    """The column's cells; all None if the table lacks it."""
    found = Mapped.of(table).take(column)
    return table.text(found, na=na) if found else [None] * len(table)


def times(table: Table, column: str) -> list[str | None]:
    """The column's cells in ISO 8601. One that is no date stays as it is, for ingest to refuse."""
    table = Mapped.of(table)
    if (found := table.take(column)) is None:
        return [None] * len(table)
    read = zip(table.moments(found), table.text(found, na=True), strict=True)
    return [cell if math.isnan(seconds) else iso(seconds) for seconds, cell in read]


def people(table: Mapped) -> list[list[str]]:
    """The names in each row. A column `student` beside a column of ids holds names."""
    like = (c for c in table.columns if _A_PERSONS_NAME.fullmatch(spelling(c)))
    named = table.every("names", "student", *like)
    found = [column for column in named if table.read_as.get(column, "names") == "names"]
    table.read_as.update(dict.fromkeys(found, "names"))
    cells = zip(*(table.text(column) for column in found), strict=True)
    written = [";".join(filter(None, row)) for row in cells] or [""] * len(table)
    return [list(filter(None, map(str.strip, _BETWEEN_NAMES.split(row)))) for row in written]
