"""The test scores in a table: which column holds them, of which test, and in which rows."""

import math
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evenhand.errors import InputError
from evenhand.spreadsheets.headers import spelling
from evenhand_cli.event_tables import columns
from evenhand_cli.event_tables.columns import Mapped
from evenhand_cli.terminal import notes, plain
from evenhand_ingest.disciplines import discipline_of, is_watched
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
