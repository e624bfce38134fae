"""What is watched by group besides scores, and each group's figures.

To watch something new, describe its rows as `StudentRows` and add a `Subject` here.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evenhand.fairness import measures
from evenhand.fairness.measures import SHARE, Measured, Range
from evenhand.fairness.sessions import NOT_REPORTED, POOLED
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import Floats
from evenhand_monitor.records.attempts import ATTEMPTS
from evenhand_monitor.records.feedback import FEEDBACK_BY_KIND
from evenhand_monitor.records.forecasts import FORECASTS
from evenhand_monitor.records.measures import IMAGES, Alike, StudentRows
from evenhand_monitor.settings import GapSettings, shown

ALL = "all"
EVERYONE = ALL, ALL


class Measure(NamedTuple):
    gauge: str
    meaning: str
    values: Range = SHARE


@dataclass(frozen=True)
class Subject:
    """Measures that are read and published together."""

    name: str
    rows: Mapping[str, StudentRows]
    """By kind. Each kind has its own students, so its figures move in steps of their own."""
    measures: Mapping[str, Measure]
    judged: bool = True
    """Each group gets a verdict against the rest. Otherwise it gets its mean's interval."""
    polled: bool = True
    """The rows' times show whose are new. Otherwise whatever stores them must say."""


BOARDS = Subject(
    "boards",
    {"images": IMAGES},
    {
        "unreadable_images": Measure(
            "unreadable_images_ratio", "The mean share of a student's images that were unreadable."
        )
    },
)
UNCHECKED = Subject(
    "attempts",
    {"attempts": ATTEMPTS},
    {
        "unchecked_attempts": Measure(
            "unchecked_attempts_ratio",
            "The mean share of a student's attempts whose problem was not in the chat.",
        )
    },
    polled=False,
)
FEEDBACK = Subject(
    "feedback",
    FEEDBACK_BY_KIND,
    {
        "forecast_error": Measure(
            "forecast_error_points", "Forecast less self-reported result.", Range(-100, 100, 5)
        ),
        "coverage": Measure("forecast_coverage_ratio", "Self-reported results within the range."),
        "felt_wrong": Measure("felt_wrong_ratio", "Forecasts that felt too high or too low."),
        "felt_too_low": Measure("felt_too_low_ratio", "Forecasts that felt too low."),
    },
    judged=False,
    polled=False,
)
NEXT_SESSION = Subject(
    "next_session",
    {"forecast": FORECASTS},
    {
        "bias": Measure(
            "next_session_bias_points", "Forecast less the next session.", Range(-100, 100, 5)
        ),
        "held": Measure("next_session_coverage_ratio", "Next sessions within the range."),
        "gain": Measure(
            "next_session_gain_points",
            "How much nearer the next session the forecast is than the course's mean.",
            Range(-100, 100, 5),
        ),
    },
    judged=False,
)
"""Both sides of each check are the grader's, so it says nothing of the grader's fairness."""


@dataclass
class GroupFigures:
    students: dict[str, int]
    """By kind of row."""
    measures: dict[str, Measured]


Figures = dict[str, dict[str, GroupFigures]]
"""By dimension and group, with everyone under `all` and `all`."""


def by_group(
    subject: Subject,
    students: Mapping[str, Sequence[Alike]],
    fairness: FairnessSettings,
    limits: GapSettings,
) -> Figures:
    """From the students of each kind of row. A group with too few has no figures."""
    members = _members(students, fairness, limits)
    intervals = len(members.keys() - {EVERYONE}) if subject.judged else len(members)
    alpha = fairness.gap_alpha / max(intervals, 1)
    totals = {
        name: _sums(students.get(kind, ()), name)
        for kind, rows in subject.rows.items()
        for name in rows.numbers
    }

    def measured(own: Sequence[Alike], name: str) -> Measured:
        sums = _sums(own, name)
        if subject.judged:
            return measures.against_the_rest(sums, totals[name] - sums, alpha, fairness)
        return measures.alone(sums, subject.measures[name].values, alpha)

    found: Figures = {}
    for (by, group), by_kind in members.items():
        figures = found.setdefault(by, {})[group] = GroupFigures({}, {})
        fewest = 1 if by == ALL else fairness.min_group_students
        for kind, rows in subject.rows.items():
            figures.students[kind] = count = sum(own.students for own in by_kind[kind])
            for name in rows.numbers:
                enough = count >= fewest
                figures.measures[name] = measured(by_kind[kind], name) if enough else Measured()
    return found


def _members(
    students: Mapping[str, Sequence[Alike]], fairness: FairnessSettings, limits: GapSettings
) -> dict[tuple[str, str], dict[str, list[Alike]]]:
    """By dimension and group, and then by kind. Small groups are pooled, kind by kind."""
    dimensions = Counter[str]()
    for own in (own for of_kind in students.values() for own in of_kind):
        dimensions.update({by: own.students for by in own.groups if by != ALL})
    members: dict[tuple[str, str], dict[str, list[Alike]]] = defaultdict(lambda: defaultdict(list))
    members[EVERYONE].update({kind: list(own) for kind, own in students.items()})
    for kind, of_kind in students.items():
        for by, _ in dimensions.most_common(limits.max_dimensions):
            groups, sizes = [own.groups.get(by, NOT_REPORTED) for own in of_kind], Counter[str]()
            for own, group in zip(of_kind, groups, strict=True):
                sizes[group] += own.students
            named = shown(sizes, fairness, limits.max_group_labels) | {NOT_REPORTED}
            for own, group in zip(of_kind, groups, strict=True):
                members[by, group if group in named else POOLED][kind].append(own)
    return members


def _sums(students: Iterable[Alike], measure: str) -> Floats:
    count, total, squares = 0, 0.0, 0.0
    for own in students:
        count += own.students
        total += own.sums[measure][0]
        squares += own.sums[measure][1]
    return measures.sums(count, total, squares)
