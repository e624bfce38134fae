"""What a table of sessions says about one under-scored group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.fairness.explaining import slices
from evenhand.fairness.explaining.onset import Onset, changes, onset
from evenhand.fairness.explaining.sides import Mask, Sides, Target, members
from evenhand.fairness.report import (
    Explanation,
    FairnessReport,
    Group,
    Slice,
    figure,
    moment,
)
from evenhand.fairness.sessions import POOLED, Labels, Sessions, Students
from evenhand.fairness.settings import FairnessSettings

_SURE = 0.01
_SPILL = 1 / 3
"""A gap elsewhere of more than this share of a slice's is not written off as chance."""


def every_group(report: FairnessReport) -> Iterator[tuple[Target, Group]]:
    for by, dimension in report["by"].items():
        pooled = {POOLED: dimension["pooled"]} if dimension["pooled"] else {}
        for name, group in (dimension["groups"] | pooled).items():
            basis = group["finding"]["basis"] if group["finding"] else ""
            yield Target(by, name, basis.endswith("reference_group")), group


def under_scored(report: FairnessReport) -> list[tuple[Target, Group]]:
    return [found for found in every_group(report) if found[1]["verdict"] == "under_scored"]


@dataclass(frozen=True)
class Inquiry:
    """The explanation of a group's gap, with the sessions and the onset behind it."""

    explanation: Explanation
    harmed: Sides | None = None
    """Both sides' sessions, where and since the harm was done."""
    onset: Onset | None = None


def inquire(
    sessions: Sessions, columns: Mapping[str, Labels], target: Target, settings: FairnessSettings
) -> Inquiry:
    """From sessions in order of time, and the columns by which they may be sliced."""
    found = Explanation(
        by=target.by,
        group=target.group,
        since=None,
        onset=None,
        gap=None,
        slices=[],
        confined_to={},
        changes=[],
        touched=None,
    )
    sides, whose = Sides.of(sessions, target, settings), members(sessions, target, settings)
    if sides is None or whose is None:
        return Inquiry(found)
    began, named, dated = _when_and_where(sides, columns)
    step = began and began.likeliest
    found["slices"] = [
        Slice(column=own.column, value=columns[own.column].names[own.code], gap=figure(own.gap))
        for own in named
    ]
    found["gap"] = figure(slices.gap(sides.since(step)).at())
    if began:
        found["changes"] = changes(sides, columns, began.likeliest)
        likeliest, earliest, latest = map(day_of, began)
        found["onset"] = {"likeliest": likeliest, "earliest": earliest, "latest": latest}
        before = slices.gap(dated.take(dated.ended_at < (began.earliest or began.likeliest)))
        if not (before.chance()[0] < _SURE and before.estimate[0] <= -settings.gap_tolerance):
            found["since"] = likeliest
    harmed = np.ones(len(sessions), dtype=bool)
    if began and found["since"] and sessions.ended_at is not None:
        harmed = sessions.ended_at >= began.likeliest
    late = sides.take(harmed[sides.rows])
    for name in dict.fromkeys(own.column for own in named):
        inside = _inside(columns[name], name, named)
        if _confined(late, columns[name], inside):
            harmed = harmed & inside
            found["confined_to"][name] = [
                s["value"] for s in found["slices"] if s["column"] == name
            ]
    touched = sessions.take(harmed & whose[1] & np.isfinite(sessions.score))
    students = Students(touched.student).least(touched.weights)
    if len(students) >= settings.min_group_students:
        found["touched"] = {
            "students": round(students.sum()),
            "sessions": round(touched.weights.sum()),
        }
    return Inquiry(found, sides.take(harmed[sides.rows]), began)


def day_of(seconds: float | None) -> str | None:
    return (stamp := moment(seconds)) and stamp[:10]


def _when_and_where(
    sides: Sides, columns: Mapping[str, Labels]
) -> tuple[Onset | None, list[slices.Culprit], Sides]:
    """Each sharpens the other. Also gives the sessions from which the date was read."""
    began = onset(sides)
    named = slices.culprits(sides, columns, began and began.likeliest)
    for name in dict.fromkeys(own.column for own in sorted(named, key=lambda own: own.chance)):
        inside = sides.take(_inside(columns[name], name, named)[sides.rows])
        if closer := onset(inside):
            return closer, slices.culprits(sides, columns, closer.likeliest) or named, inside
    return began, named, sides


def _inside(column: Labels, name: str, named: Sequence[slices.Culprit]) -> Mask:
    return np.isin(column.codes, [own.code for own in named if own.column == name])


def _confined(late: Sides, column: Labels, inside: Mask) -> bool:
    """Outside these slices the gap has been measured, and is neither sure nor large."""
    codes = np.where(inside, 0, column.codes + 2)[late.rows]
    found = slices.compare(late, codes, len(column.names) + 2)
    small = found.elsewhere.estimate[0] > _SPILL * found.inside.estimate[0]
    return bool(small and found.elsewhere.chance()[0] > _SURE)
