"""Notes on what in a table, or in the choice of its columns, may mislead."""

import re
import shlex
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from evenhand.auditing.request import Request
from evenhand.fairness.sentences import counted
from evenhand.spreadsheets.headers import spelling
from evenhand.spreadsheets.table import Table
from evenhand.stats.sequences import Floats

_FAR_IN_RANGES = 2
"""Of the middle 80% of a column. For normal scores, that is over 6 SD from the mean."""
_STUDENT = re.compile(r"(student|pupil|learner)(id|number|no)?")
_CLUSTER = re.compile(
    r"(school|sch|campus|site|class(room)?|section|teacher|tch|tutor)(id|name|code|number|no)?"
)
_GRADE = re.compile(r"(enrolled|student)?(grade|gr|yeargroup)(level)?")


def unread(table: Table, name: str, cells: NDArray[np.bool_], kind: str) -> Iterator[str]:
    if len(places := np.flatnonzero(cells)):
        cell = table.without(np.arange(len(cells)) != places[0]).text(name)[0] or ""
        yield (
            f"{name} is not {kind} on {counted(len(places), 'row')}, "
            f"such as {cell[:40]!r} on row {table.rows[places[0]]}."
        )


def far_values(table: Table, name: str, values: Floats) -> Iterator[str]:
    """The commonest is named, as a code for "no score" repeats."""
    if not len(known := values[np.isfinite(values)]):
        return
    low, high = np.quantile(known, [0.1, 0.9])
    reach = _FAR_IN_RANGES * (high - low)
    far = np.flatnonzero((values < low - reach) | (values > high + reach))
    if reach and len(far):
        _, firsts, counts = np.unique(values[far], return_index=True, return_counts=True)
        first = far[firsts[counts.argmax()]]
        yield (
            f"{name} has {counted(len(far), 'value')} far from the rest, such as {values[first]:g} "
            f"on row {table.rows[first]}. If that means no score, pass --missing={values[first]:g}."
        )


def choices(table: Table, request: Request) -> Iterator[str]:
    """Slips that make a report look fairer, or more certain, than the table allows."""
    if table.require(request.reference) in map(table.require, request.scores):
        yield "The score is the reference itself, so no gap can show."
    taken = set(map(table.require, (*request.scores, request.reference)))
    for flag, given, pattern, what in (
        ("--cluster", request.clusters, _CLUSTER, "a school, class or tutor"),
        ("--within", request.within, _GRADE, "the enrolled grade"),
    ):
        like = [n for n in table.columns if n not in taken and pattern.fullmatch(spelling(n))]
        if like and not given:
            yield f"{like[0]} looks like {what}. If it is, pass {flag} {shlex.quote(like[0])}."
    likely = [name for name in table.columns if _STUDENT.fullmatch(spelling(name))]
    if request.student is None and likely and likely.count(name := likely[0]) == 1:
        named = table.labels(name)[0][~table.missing(name)]
        if np.bincount(named).max(initial=0) > 1:
            yield (
                f"Each row counts as a student, but {name} repeats, so the intervals are too "
                f"narrow. Pass --student {shlex.quote(name)}."
            )
