"""Each group's share of unreadable images against everyone else's, with the student as the unit."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evenhand.fairness.sessions import NOT_REPORTED, POOLED, Spellings
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats import sequences
from evenhand.stats.sequences import Estimate, Floats, Presence
from evenhand_monitor.settings import GapSettings, shown


@dataclass(frozen=True)
class Alike:
    """Students in the same groups. Each has one share, of their own images."""

    groups: Mapping[str, str]
    students: int
    shares: float
    squares: float


@dataclass(frozen=True)
class Unread:
    share: float | None
    excess: Estimate | None
    verdict: Presence
    students: int


def by_group(
    students: Sequence[Alike], settings: FairnessSettings, limits: GapSettings
) -> dict[tuple[str, str], Unread]:
    spellings = Spellings()
    named = [spellings.student(each.groups) for each in students]
    sums = np.array([(each.students, each.shares, each.squares) for each in students])
    cells: defaultdict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(3))
    for by, _ in Counter(by for own in named for by in own).most_common(limits.max_dimensions):
        groups, sizes = [own.get(by, NOT_REPORTED) for own in named], Counter[str]()
        for group, each in zip(groups, students, strict=True):
            sizes[group] += each.students
        kept = shown(sizes, settings, limits.max_group_labels) | {NOT_REPORTED}
        for group, row in zip(groups, sums, strict=True):
            cells[by, group if group in kept else POOLED] += row
    return {
        cell: _compared(own, sums.sum(axis=0) - own, settings.gap_alpha / len(cells), settings)
        for cell, own in cells.items()
    }


def _compared(own: Floats, rest: Floats, alpha: float, settings: FairnessSettings) -> Unread:
    """A confidence sequence for a difference of means, as for sessions that end with no score."""
    n, total, squares = np.array([own, rest]).T
    mean, tolerance = total / np.maximum(n, 1), settings.outcome_tolerance
    if n.min() < max(settings.min_group_students, 2):
        share = float(mean[0]) if n[0] >= settings.min_group_students else None
        return Unread(share, None, "not_enough_evidence", int(n[0]))
    spread = squares - n * mean**2
    # A group that has lost nothing yet still has the variance of one at the tolerance.
    floor = max(spread.sum() / n.sum(), tolerance * (1 - tolerance))
    error = np.sqrt((np.maximum(spread / (n - 1), floor) / n).sum())
    width = float(error * sequences.boundary(1 / (1 / n).sum(), alpha))
    gap = float(mean[0] - mean[1])
    verdict: Presence = "clear" if gap + width < tolerance else "not_enough_evidence"
    if sequences.direction(gap, width, tolerance) > 0:
        verdict = "found"
    return Unread(float(mean[0]), Estimate(gap, gap - width, gap + width), verdict, int(n[0]))
