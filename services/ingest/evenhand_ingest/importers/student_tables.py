"""Tables about students: their groups and test scores, another grader's scores, or answers."""

import math
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from evenhand.errors import InputError
from evenhand.spreadsheets.headers import spelling
from evenhand.spreadsheets.reading import about_the_marks
from evenhand.spreadsheets.table import Table
from evenhand.terminal import notes, plain
from evenhand_ingest.eligibility import discipline_of, is_watched
from evenhand_ingest.importers import columns, rosters
from evenhand_ingest.importers.columns import Mapped
from evenhand_ingest.importers.hints import Found
from evenhand_ingest.settings import Eligibility

_TYPICAL_SCORE = 1000
# Each has a scale of its own, so each gets a name. All write the month first.
_VENDORS = {"unifiedscore": "star", "overallscalescore": "i-ready", "testritscore": "map"}
_OTHER_SUBJECT = re.compile(
    r"reading|literacy|science|language.?(?:arts|usage)|(?<![a-z])ela(?![a-z])", re.IGNORECASE
)
_OF_A_SUBJECT = re.compile(r"(?:math\w*?|reading|ela|science)(?:scaled?|test|rit)?score")
_SUBJECT_IN_PASSING = (
    "test_name",
    "assessment_name",
    "assessment",
    "product_name",
    "assessment_type",
    "test",
)
_LIKE_A_SCORE = re.compile(r"score|result|mark|\brit|scale|points", re.IGNORECASE)
_TOTALS = re.compile(r"(?:grand )?(?:totals?|average|mean):?", re.IGNORECASE)
_STAFF = ("teacher", "administrator", "aide", "guardian", "parent", "proctor", "relative")


def score_column(table: Mapped) -> str | None:
    """Asks, where two columns could be the score."""
    watched = Eligibility.load().discipline
    wide = [c for c in table.columns if _OF_A_SUBJECT.fullmatch(spelling(c))]
    found = table.every("score", *(c for c in wide if is_watched(_subject_in(c) or c, watched)))
    test = columns.find(table, "test")
    if test and not table.hints.columns.keys() & {"score", "test"} and _holds_numbers(table, test):
        found.append(test)
    if len(found) > 1:
        choices = " or ".join(f"--column {shlex.quote(f'score={column}')}" for column in found)
        raise InputError(
            f"{table.name}: {' and '.join(map(repr, found))} could each be the test score. "
            f"Say which with {choices}."
        )
    if found:
        table.read_as[found[0]] = "score"
    return next(iter(found), None)


def tests(table: Mapped, score: str) -> tuple[dict[str, Sequence[Any]], list[int]]:
    """The fields of each row's `test.scored`, and the rows that hold one of the watched subject."""
    vendor = _VENDORS.get(spelling(score))
    if spelling(score) == "scaledscore" and table.find("unified_score"):
        vendor = "star-enterprise"
    table = table.assuming_month_first() if vendor else table
    table.need("taken_at")
    fields: dict[str, Sequence[Any]] = {
        "score": scores(table, score),
        "taken_at": columns.times(table, "taken_at"),
    }
    named = columns.find(table, "test")
    if named and not table.hints.test and not _holds_numbers(table, named):
        fields["test"] = columns.texts(table, "test")
    else:
        fields["test"] = [table.hints.test or vendor] * len(table)
    watched, subjects = Eligibility.load().discipline, _subjects(table, score)
    if watched == "*":
        fields["subject"] = [subject and discipline_of(subject) for subject in subjects]
    scored = [row for row, value in enumerate(fields["score"]) if value is not None]
    rows = [row for row in scored if is_watched(subjects[row] or watched, watched)]
    if others := sorted({subjects[row] or "" for row in set(scored) - set(rows)}):
        notes.print(
            plain(
                f"{table.name}: {len(scored) - len(rows)} test scores were not sent, being of "
                f"{', '.join(others[:5])}, not {watched} (--column discipline= sends them all)."
            )
        )
    return fields, rows


def scores(table: Mapped, column: str) -> list[float | str | None]:
    """A cell that is no number stays as it is, for ingest to refuse that row alone."""
    numbers = table.numbers(column, strict=False, near=_TYPICAL_SCORE).tolist()
    cells = table.text(column, na=True)
    return [cell if math.isnan(n) else n for n, cell in zip(numbers, cells, strict=True)]


def _subjects(table: Mapped, score: str) -> Sequence[str | None]:
    """Some vendors write a file for each subject, and say which only in its name or columns."""
    if table.hints.columns.get("discipline") == [""]:
        return [None] * len(table)
    if column := table.take("discipline") or table.take("subject"):
        return table.text(column, na=True)
    for column in filter(None, map(table.find, _SUBJECT_IN_PASSING)):
        if any(said := [_subject_in(cell or "") for cell in table.text(column)]):
            table.read_as.setdefault(column, "discipline")
            return said
    headers = spelling(" ".join(table.columns))
    by_measure = "reading" if "lexile" in headers and "quantile" not in headers else None
    return [_subject_in(score) or _subject_in(Path(table.name).name) or by_measure] * len(table)


def _subject_in(text: str) -> str | None:
    if discipline_of(text) == "math":
        return "math"
    other = _OTHER_SUBJECT.search(text)
    return other[0].casefold() if other else None


def _holds_numbers(table: Mapped, column: str) -> bool:
    cells = list(filter(None, table.text(column, na=True)))
    return 2 * sum(bool(re.fullmatch(r"[\d\s.,+-]+", cell)) for cell in cells) > len(cells)


def groups_and_tests(table: Table, named: Sequence[str]) -> list[Found]:
    table = Mapped.of(table)
    ids = table.identifiers(table.need("student_id", "id"))
    by, score = rosters.groups(table, named), score_column(table)
    students = _students(table)
    found: list[Found] = []
    if by or not score:
        about: dict[str, Sequence[Any]] = {
            **rosters.enrolment(table),
            "names": columns.people(table),
        }
        if not by and not any(any(cells) for cells in about.values()):
            raise InputError(
                f"{table.name} has no column of messages, test scores or groups. Name one with "
                "--column text=HEADER, --column score=HEADER or --group HEADER. "
                f"Its columns are: {', '.join(map(repr, table.columns))}."
            )
        groups = [{name: said[row] for name, said in by.items()} for row in range(len(table))]
        # A student's last row says which school and grade they are in now.
        lasts = {(ids[row], repr(groups[row])): row for row in students}
        told = [
            row
            for row in lasts.values()
            if any(groups[row].values()) or any(cells[row] for cells in about.values())
        ]
        fields: dict[str, Sequence[Any]] = {"student_id": ids, "groups": groups, **about}
        found += _events(table, "student.described", fields, told)
    if score:
        tested, rows = tests(table, score)
        rows = sorted(set(rows).intersection(students))
        found += _events(table, "test.scored", {"student_id": ids, **tested}, rows)
    if unused := [column for column in table.columns if column not in table.read_as]:
        notes.print(plain(f"Columns not sent (--group sends one): {', '.join(unused)}"))
        if not score and any(map(_LIKE_A_SCORE.search, unused)):
            notes.print("No test score was sent. To send one, give --column score=HEADER.")
    return found


def outside_scores(table: Table) -> list[Found]:
    table = Mapped.of(table)
    fields = _required(table, "session_id", "student_id", "grader")
    fields |= {
        "score": scores(table, table.need("score")),
        "ended_at": columns.times(table, "ended_at"),
        **{name: columns.optional_ids(table, name) for name in ("tutor_id", "subject", "version")},
    }
    found = _events(table, "score.reported", fields, range(len(table)))
    # A blank score is a session that the grader failed on.
    return [replace(each, item={"score": None, **each.item}) for each in found]


def answers(table: Table) -> list[Found]:
    table = Mapped.of(table)
    fields = _required(table, "answer_id", "student_id", "question_id")
    fields["answer"] = [answer or "" for answer in table.text(table.need("answer"))]
    fields["names"] = columns.people(table)
    return _events(table, "answer.submitted", fields, range(len(table)))


def _students(table: Mapped) -> list[int]:
    """A roster also lists staff and records to delete, and a gradebook its highest marks."""
    aside = about_the_marks(table).tolist()
    for name, words in (("role", _STAFF), ("status", ("tobedeleted",))):
        if column := table.find(name):
            said = zip(aside, table.text(column), strict=True)
            aside = [before or (cell or "").casefold() in words for before, cell in said]
    last = next(table.without(np.arange(len(table)) < len(table) - 1).lines())
    aside[-1] |= bool(_TOTALS.fullmatch(next(filter(None, last), "")))
    if any(aside):
        notes.print(
            plain(f"{table.name}: {sum(aside)} rows were left out, as they are not students.")
        )
    return [row for row, out in enumerate(aside) if not out]


def _required(table: Mapped, *fields: str) -> dict[str, Sequence[Any]]:
    return {field: table.identifiers(table.need(field)) for field in fields}


def _events(
    table: Mapped, kind: str, fields: Mapping[str, Sequence[Any]], rows: Sequence[int]
) -> list[Found]:
    fields = {**fields, "revision": columns.texts(table, "revision")}
    return [
        Found(
            table.where(row),
            {"type": kind}
            | {
                field: cells[row] for field, cells in fields.items() if cells[row] not in (None, [])
            },
        )
        for row in rows
    ]
