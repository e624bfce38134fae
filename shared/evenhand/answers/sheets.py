"""A teacher's sheet of answers, and the same sheet given back with the scores beside them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from evenhand.answers import quiz_exports
from evenhand.answers.item_files import QUESTION_ID
from evenhand.answers.items import Item
from evenhand.answers.results import AnswerAssessment
from evenhand.errors import InputError
from evenhand.spreadsheets.reading import about_the_marks, read_table
from evenhand.spreadsheets.table import Table
from evenhand.spreadsheets.writing import write_table

_ANSWER_ID = ("answer_id", "response_id", "id")
_ANSWER = ("answer", "student_answer", "response")
_FIELDS = {
    "answer_id": _ANSWER_ID,
    "question_id": QUESTION_ID,
    "answer": _ANSWER,
    "student_id": quiz_exports.RESPONDENT,
}
_TEACHER = ("teacher_score", "human_score")
_ADDED = ("status", "score", "max_score", "explanation", "hint", "flags")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True)
class Row:
    where: str
    answer_id: str
    question_id: str
    answer: str
    teacher_score: float | None
    names: tuple[str, ...] = ()
    """The student's, to be removed from the answer."""


@dataclass(frozen=True)
class Sheet:
    table: Table
    rows: Sequence[Row]
    questions: Sequence[str] = ()
    """If it has a column for each question, their ids; `rows` then go student by student."""
    unread: Sequence[str] = ()
    """Such a sheet's other columns."""

    @classmethod
    def read(
        cls,
        path: Path,
        items: Mapping[str, Item],
        teacher: str | None,
        named: Mapping[str, str] | None = None,
    ) -> "Sheet":
        """Rows with no id go by their number. With one item, the question need not be named.

        `named` gives the header of a field, or of a question's answers.
        """
        named = named or {}
        if unknown := named.keys() - {*_FIELDS, *items}:
            raise InputError(
                f"--column {min(unknown)}: name a question's id, or one of {', '.join(_FIELDS)}."
            )
        asked = (item.question for item in items.values())
        expected = (*_ANSWER_ID, *QUESTION_ID, *_ANSWER, *named.values(), *asked, "response 1")
        table = read_table(path, expect=expected)
        if not len(table):
            raise InputError(f"{path} holds no answer.")

        def column(field: str) -> str | None:
            return table.require(named[field]) if field in named else table.find(*_FIELDS[field])

        def identifiers(field: str) -> Sequence[str | None]:
            return table.identifiers(found) if (found := column(field)) else [None] * len(table)

        by_question = {q: header for q, header in named.items() if q not in _FIELDS}
        if by_question or not (answered := column("answer")):
            if teacher:
                raise InputError("--teacher needs a table with a row for each answer.")
            table = table.without(about_the_marks(table))
            return cls._by_question(table, items, by_question, column("student_id"))
        only = next(iter(items)) if len(items) == 1 else ""
        if not only and not column("question_id"):
            raise InputError(_missing(table, "question_id", "--column question_id=HEADER"))
        answers, ids = table.text(answered), identifiers("answer_id")
        # An item may be called 1.0 itself.
        written = (
            table.text(asked_in) if (asked_in := column("question_id")) else [None] * len(table)
        )
        both = zip(written, identifiers("question_id"), strict=True)
        questions = [own if own in items else whole for own, whole in both]
        marked = table.require(teacher) if teacher else table.find(*_TEACHER)
        scores = table.numbers(marked).tolist() if marked else [math.nan] * len(table)
        rows = [
            Row(
                where=table.where(n),
                answer_id=ids[n] or str(table.rows[n]),
                question_id=questions[n] or only,
                answer=answers[n] or "",
                teacher_score=None if math.isnan(scores[n]) else scores[n],
                names=names,
            )
            for n, names in enumerate(quiz_exports.names_in(table))
        ]
        return cls(table, rows)

    @classmethod
    def _by_question(
        cls, table: Table, items: Mapping[str, Item], named: Mapping[str, str], who: str | None
    ) -> "Sheet":
        if not (columns := quiz_exports.question_columns(table, items, named)):
            mend = "--column answer=HEADER, or each question's with --column QUESTION_ID=HEADER"
            raise InputError(_missing(table, "answer", mend))
        answers = {q: quiz_exports.answers_in(table, column) for q, column in columns.items()}
        students = table.identifiers(who) if who else [None] * len(table)
        attempts = Counter(students)
        rows = []
        for n, names in enumerate(quiz_exports.names_in(table)):
            once = students[n] and attempts[students[n]] == 1
            own = students[n] if once else f"{students[n] or 'row'}#{table.rows[n]}"
            rows += [
                Row(table.where(n), f"{own}:{question}", question, said[n], None, names)
                for question, said in answers.items()
            ]
        unread = [column for column in table.columns if column not in (who, *columns.values())]
        return cls(table, rows, list(columns), unread)

    def write(self, path: Path, results: Sequence[AnswerAssessment]) -> None:
        own = self.table.columns
        taken = {column.casefold() for column in own}
        added = []
        for name in [f"{n} {question}" for question in self.questions for n in _ADDED] or _ADDED:
            prefixed = ("evenhand_" * times + name for times in count())
            added.append(next(title for title in prefixed if title.casefold() not in taken))
        each = len(self.questions) or 1
        marks = [
            (r.status, r.score, r.max_score, r.explanation, r.hint, ", ".join(r.flags))
            for r in results
        ]
        rows = (
            (*row, *chain.from_iterable(marks[n * each : (n + 1) * each]))
            for n, row in enumerate(self.table.lines())
        )
        write_table(path, [*own, *added], rows)


def _missing(table: Table, field: str, mend: str) -> str:
    columns = ", ".join(map(repr, table.columns))
    return f"{table.name} has no column {field!r}. Name it with {mend}. Its columns are: {columns}."


def scored_name(answers: Path) -> Path:
    """In the current folder, and of the kind that the teacher brought."""
    kind = ".xlsx" if answers.suffix.lower() in _WORKBOOKS else ".csv"
    return Path(f"{answers.stem}-scored{kind}")


def require_writable(out: Path, *inputs: Path) -> None:
    """Checked before the model is, so that a long run does not end in a mistyped name."""
    if out.suffix.lower() not in (".csv", ".tsv", ".xlsx"):
        raise InputError(f"{out}: the scores are written as .csv, .tsv or .xlsx.")
    if not out.parent.is_dir():
        raise InputError(f"{out}: there is no folder {out.parent}.")
    if out.exists() and any(out.samefile(path) for path in inputs):
        raise InputError(f"{out} is one of the files being read. Choose another with --out.")
