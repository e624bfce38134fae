"""Forecast error and "felt wrong" rates by group, with the student as the unit."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from typing_extensions import TypedDict

from evenhand.fairness.sessions import NOT_REPORTED, POOLED
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats import sequences
from evenhand_monitor.settings import GapSettings, shown

EVERYONE = "all"


class Measure(NamedTuple):
    kind: str
    """The feedback that it is made from."""
    limits: tuple[float, float]
    least_sd: float
    """Keeps a run of like answers from passing for certainty."""


MEASURES = {
    "forecast_error": Measure("result", (-100, 100), 5),
    "coverage": Measure("result", (0, 1), 0.3),
    "felt_wrong": Measure("rating", (0, 1), 0.3),
    "felt_too_low": Measure("rating", (0, 1), 0.3),
}
KINDS = ("rating", "result", "appeal")


@dataclass(frozen=True)
class Said:
    """One student's feedback of one kind, averaged, so that fifty answers count once."""

    kind: str
    means: Mapping[str, float]
    groups: Mapping[str, str]
    students: int = 1
    """With more than one, it stands for students in the same groups, and holds their means."""
    mean_squares: Mapping[str, float] | None = None


class Figure(TypedDict):
    estimate: float
    low: float | None
    high: float | None


@dataclass
class GroupFigures:
    students: dict[str, int]
    """By kind of feedback."""
    figures: dict[str, Figure | None]
    """Null where there are too few students to show."""


Figures = dict[str, dict[str, GroupFigures]]


def figures(said: Sequence[Said], fairness: FairnessSettings, limits: GapSettings) -> Figures:
    """By dimension and group, with everyone under `all`. Small groups are pooled, kind by kind."""
    dimensions: Counter[str] = Counter()
    for one in said:
        dimensions.update({by: one.students for by in one.groups if by != EVERYONE})
    members: dict[tuple[str, str], dict[str, list[Said]]] = defaultdict(lambda: defaultdict(list))
    for kind in KINDS:
        members[EVERYONE, EVERYONE][kind] = of_kind = [one for one in said if one.kind == kind]
        for by, _ in dimensions.most_common(limits.max_dimensions):
            groups = [one.groups.get(by, NOT_REPORTED) for one in of_kind]
            sizes: Counter[str] = Counter()
            for one, group in zip(of_kind, groups, strict=True):
                sizes[group] += one.students
            named = shown(sizes, fairness, limits.max_group_labels) | {NOT_REPORTED}
            for one, group in zip(of_kind, groups, strict=True):
                members[by, group if group in named else POOLED][kind].append(one)
    alpha = fairness.gap_alpha / len(members)
    found: Figures = defaultdict(dict)
    for (by, group), by_kind in members.items():
        fewest = 1 if by == EVERYONE else fairness.min_group_students
        students = {kind: sum(one.students for one in by_kind[kind]) for kind in KINDS}
        found[by][group] = GroupFigures(
            students,
            {
                name: _figure(by_kind[own.kind], name, alpha)
                if students[own.kind] >= fewest
                else None
                for name, own in MEASURES.items()
            },
        )
    return dict(found)


def _figure(said: Sequence[Said], name: str, alpha: float) -> Figure:
    measure, n, total, squares = MEASURES[name], 0, 0.0, 0.0
    for one in said:
        square = one.mean_squares[name] if one.mean_squares else one.means[name] ** 2
        n += one.students
        total += one.students * one.means[name]
        squares += one.students * square
    mean = sequences.mean_from_sums(n, total, squares, alpha, min_sd=measure.least_sd)
    if mean is None:
        return {"estimate": total / n, "low": None, "high": None}
    lowest, highest = measure.limits
    return {
        "estimate": mean.estimate,
        "low": max(mean.low, lowest),
        "high": min(mean.high, highest),
    }
