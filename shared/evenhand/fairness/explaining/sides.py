"""One group's sessions beside those that it is compared with, in SD of the reference."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import gaps
from evenhand.fairness.cohort import Cohort
from evenhand.fairness.gaps import Fit, Scale
from evenhand.fairness.reliability import Reference, ReliabilityRange
from evenhand.fairness.sessions import POOLED, Codes, Sessions, Students
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.views import views
from evenhand.stats.sequences import Floats

Mask = NDArray[np.bool_]


class Target(NamedTuple):
    """A group, as the fairness report names it."""

    by: str
    group: str
    against_reference_group: bool = False


class Slope(NamedTuple):
    """Of an outcome on ability, and at each end of the range of reliabilities."""

    likeliest: float
    ends: tuple[float, ...]
    variance: float


@dataclass(frozen=True)
class Sides:
    """A group's sessions and those that it is compared with. `member` marks the group's."""

    rows: Codes
    """Their places among the sessions that were given."""
    student: Codes
    member: Mask
    group: Codes
    outcome: Floats
    reference: Floats
    ended_at: Floats
    weights: Floats
    """Of every session that was given: how many it stands for."""
    clusters: Mapping[str, Codes]
    slope: Slope
    reliability: ReliabilityRange
    points: float
    """Of score, in one unit of `outcome`."""
    fewest: int

    @classmethod
    def of(cls, given: Sessions, target: Target, settings: FairnessSettings) -> "Sides | None":
        """From sessions in order of time. None if there is nothing to compare."""
        cohort = Cohort.of(given, ordered=given.ended_at is not None)
        if not len(own := cohort.sessions) or not (found := members(own, target, settings)):
            return None
        group, member, compared = found
        students = Students(own.student)
        x, y = students.mean(own.reference), students.mean(own.score)
        scale = Scale.of(_cells(x - x.mean(), y - y.mean(), 0 * students.rows)[0], settings)
        if not (scale.sd > 0 and member.any()):
            return None
        second = np.full(len(own), np.nan) if own.second_reference is None else own.second_reference
        retests = _cells(x, students.mean(second), group[students.rows])
        cells = _cells(x - x.mean(), y - y.mean(), group[students.rows])
        per_session = np.asarray(np.mean(1 / students.sessions))
        points = float(scale.sd / scale.stretch)
        sides = cls(
            rows=cohort.rows,
            student=np.unique(own.student, return_inverse=True)[1],
            member=member,
            group=group,
            outcome=np.zeros(len(own)),
            reference=(own.reference - x.mean()) / scale.sd,
            ended_at=np.full(len(own), np.nan) if own.ended_at is None else own.ended_at,
            weights=given.weights,
            clusters=cohort.clusters,
            slope=Slope(0, (), 0),
            reliability=Reference(cohort, settings).range(cells, retests, per_session).given(cells),
            points=points,
            fewest=settings.min_group_students,
        )
        return sides.on((own.score - y.mean()) / points).take(compared)

    def take(self, kept: Mask) -> "Sides":
        """The slope stays that of the whole."""
        columns = ("rows", "student", "member", "group", "outcome", "reference", "ended_at")
        clusters = {name: own[kept] for name, own in self.clusters.items()}
        return replace(self, clusters=clusters, **{c: getattr(self, c)[kept] for c in columns})

    def on(self, outcome: Floats) -> "Sides":
        """The sessions that have another outcome, with its own slope on ability."""
        own = replace(self, outcome=outcome).take(np.isfinite(outcome))
        students = Students(own.student)
        means = students.mean(own.reference), students.mean(own.outcome)
        cells = _cells(*means, own.group[students.rows])
        likeliest, *ends = (Fit.of(cells, reliability) for reliability in self.reliability)
        slope = Slope(
            float(likeliest.slope),
            tuple(float(end.slope) for end in ends),
            float(likeliest.slope_variance),
        )
        return replace(own, slope=slope)

    def moved_by(self, shift: "Sides") -> "Sides":
        """The same sessions with both outcomes added up, and so both slopes."""
        one, other = self.slope, shift.slope
        ends = tuple(map(sum, zip(one.ends, other.ends, strict=True)))
        slope = Slope(one.likeliest + other.likeliest, ends, one.variance + other.variance)
        return replace(self, outcome=self.outcome + shift.outcome, slope=slope)

    def since(self, moment: float | None) -> "Sides":
        return self if moment is None else self.take(self.ended_at >= moment)

    @property
    def residual(self) -> Floats:
        return self.outcome - self.slope.likeliest * self.reference


def members(
    sessions: Sessions, target: Target, settings: FairnessSettings
) -> tuple[Codes, Mask, Mask] | None:
    """Each session's group in the dimension; whether it is the target's; whether it counts."""
    for by, (codes, names) in sessions.groups.items():
        for view in views(by, names, settings):
            if view.by != target.by or target.group not in view.columns:
                continue
            if target.group == POOLED:
                sizes = np.bincount(codes[Students(sessions.student).rows], minlength=len(names))
                member = (sizes < settings.min_group_students)[codes]
            else:
                column = view.names.index(target.group)
                member = np.isin(codes, view.members[column] if view.members else column)
            if target.against_reference_group and view.reference_column is not None:
                return codes, member, member | (codes == view.reference_column)
            return codes, member, np.ones_like(member)
    return None


def _cells(x: Floats, y: Floats, group: Codes) -> Floats:
    known = np.isfinite(y)
    return gaps.by_code(gaps.terms(x[known], y[known]), group[known], group.max(initial=0) + 1)
