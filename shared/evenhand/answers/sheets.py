"""A teacher's sheet of answers, and the same sheet given back with the scores beside them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from evenhand.answers.item_files import QUESTION_ID
from evenhand.answers.items import Item
from evenhand.answers.results import AnswerAssessment
from evenhand.errors import InputError
from evenhand.spreadsheets.reading import read_table
from evenhand.spreadsheets.table import Table
from evenhand.spreadsheets.writing import write_table

_ANSWER_ID = ("answer_id", "response_id", "id")
_ANSWER = ("answer", "student_answer", "response")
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


@dataclass(frozen=True)
class Sheet:
    table: Table
    rows: Sequence[Row]

    @classmethod
    def read(cls, path: Path, items: Mapping[str, Item], teacher: str | None) -> "Sheet":
        """Rows with no id go by their number. With one item, the question need not be named."""
        table = read_table(path, expect=(*_ANSWER_ID, *QUESTION_ID, *_ANSWER))
        if not len(table):
            raise InputError(f"{path} holds no answer.")

        def cells(column: str | None) -> Sequence[str | None]:
            return table.text(column) if column else [None] * len(table)

        answers = table.text(table.require(*_ANSWER))
        only = next(iter(items)) if len(items) == 1 else ""
        questions = cells(table.find(*QUESTION_ID) if only else table.require(*QUESTION_ID))
        ids = cells(table.find(*_ANSWER_ID))
        marked = table.require(teacher) if teacher else table.find(*_TEACHER)
        scores = table.numbers(marked).tolist() if marked else [math.nan] * len(table)
        rows = [
            Row(
                where=table.where(n),
                answer_id=ids[n] or str(table.rows[n]),
                question_id=questions[n] or only,
                answer=answers[n] or "",
                teacher_score=None if math.isnan(scores[n]) else scores[n],
            )
            for n in range(len(table))
        ]
        return cls(table, rows)

    def write(self, path: Path, results: Sequence[AnswerAssessment]) -> None:
        own = self.table.columns
        taken = {column.casefold() for column in own}
        added = [f"evenhand_{name}" if name in taken else name for name in _ADDED]
        cells = (cells.values() for _, cells in self.table.records())
        rows = (
            (*row, r.status, r.score, r.max_score, r.explanation, r.hint, ", ".join(r.flags))
            for row, r in zip(cells, results, strict=True)
        )
        write_table(path, [*own, *added], rows)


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
