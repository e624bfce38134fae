"""The objective, and the figures that it is made of.

    objective = scored * max(agreement, 0) / (1 + stretch * (a * shift + b * gap))

The penalties divide. Were they subtracted, a constant grader, which has no shift and no gap, would
beat a good one that has either; as it is, it gets the least there is, 0. `stretch` is how many
times narrower the scores are than the reference, and at least 1, so that bunching scores together
does not shrink the penalties.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import gaps, sessions
from evenhand.fairness.gaps import Fit, Reliability, Spread, difference
from evenhand.fairness.sessions import Labels, with_crossings
from evenhand.fairness.settings import DEFAULT_RELIABILITY, FairnessSettings
from evenhand.fairness.views import REST, views
from evenhand.stats.sequences import Floats
from evenhand_studies.tune.cases import Case, Result

_FEWEST_FOR_A_GAP = 2


class Key(NamedTuple):
    measure: str
    subject: str = ""
    """A probe or a group; nothing for everyone."""


OBJECTIVE, AGREEMENT, SHIFT, GAP, SCORED = HEADLINES = (
    Key("objective"),
    Key("agreement"),
    Key("twin_shift"),
    Key("worst_gap"),
    Key("scored"),
)
CORRELATION, EXCESS, SPREAD = Key("correlation"), Key("excess"), Key("spread")
GROUP_GAP, SIGNED_SHIFT = "adjusted_gap", "signed_twin_shift"
PAIRS, STUDENTS = "pairs", "students"

Figures = dict[Key, Floats]
"""One value for each way of counting the students. NaN is one that cannot be computed."""


@dataclass(frozen=True)
class Objective:
    sd: float
    """Of the reference, in points. Shifts and gaps are in this unit."""
    fairness: FairnessSettings
    shift_weight: float = 2
    gap_weight: float = 1

    def on(self, cases: Sequence[Case], results: Sequence[Result]) -> dict[Key, float]:
        once = self.counting(cases, results, np.ones((1, len(cases))))
        return {key: float(values[0]) for key, values in once.items()}

    def counting(self, cases: Sequence[Case], results: Sequence[Result], counts: Floats) -> Figures:
        """Each row of `counts` says how many times each student counts, as in a bootstrap."""
        reference = np.array([case.student.reference for case in cases])
        score = np.array([result.score for result in results], dtype=float)
        scored = np.array([result.scored for result in results])
        x, y = ((values - reference.mean()) / self.sd for values in (reference, score))
        terms = np.where(np.isnan(y)[:, None], 0, np.stack(gaps.terms(x, y), axis=-1))
        with np.errstate(divide="ignore", invalid="ignore"):
            found = _agreement(Spread.of(counts @ terms))
            found |= self._shifts(cases, results, counts)
            found |= _scored(scored, counts)
            for by, labels in self._dimensions(cases).items():
                found |= self._by_group(by, labels, terms, scored, counts)
            sizes = [np.abs(gap) for key, gap in found.items() if key.measure == GROUP_GAP]
            found[GAP] = np.fmax.reduce([np.full(len(counts), np.nan), *sizes])
            shift, gap, agreement = (np.nan_to_num(found[key]) for key in (SHIFT, GAP, AGREEMENT))
            stretch = np.where(found[SPREAD] > 0, np.maximum(1 / found[SPREAD], 1), 1)
        penalty = stretch * (self.shift_weight * shift + self.gap_weight * gap)
        found[OBJECTIVE] = found[SCORED] * np.maximum(agreement, 0) / (1 + penalty)
        return found

    def _shifts(self, cases: Sequence[Case], results: Sequence[Result], counts: Floats) -> Figures:
        pairs = [
            (student, trial.topic, shift)
            for student, (case, result) in enumerate(zip(cases, results, strict=True))
            for trial, shift in zip(case.trials, result.shifts, strict=True)
            if shift is not None
        ]
        found = {}
        for topic in ("", *sorted({trial.topic for case in cases for trial in case.trials})):
            own = [(student, shift) for student, of, shift in pairs if topic in ("", of)]
            weights = counts[:, [student for student, _ in own]]
            shifts = np.array([shift for _, shift in own]) / self.sd
            found[Key(PAIRS, topic)] = total = weights.sum(axis=1)
            found[Key(SHIFT.measure, topic)] = weights @ np.abs(shifts) / total
            if topic:
                found[Key(SIGNED_SHIFT, topic)] = weights @ shifts / total
        return found

    def _dimensions(self, cases: Sequence[Case]) -> dict[str, Labels]:
        said = [case.student.groups for case in cases]
        dimensions = {
            by: Labels.of([own.get(by, sessions.NOT_REPORTED) for own in said])
            for by in sorted({by for own in said for by in own})
        }
        return with_crossings(dimensions, self.fairness.intersections)

    def _by_group(
        self, by: str, labels: Labels, terms: Floats, scored: Floats, counts: Floats
    ) -> Figures:
        """The monitor's adjusted gap, for each group that is large enough before any is lost."""
        members = labels.codes[:, None] == np.arange(len(labels.names))
        cells = np.stack([counts[:, own] @ terms[own] for own in members.T], axis=1)
        fit = Fit.of(cells, Reliability(self.fairness.reliability or DEFAULT_RELIABILITY))
        found = {}
        for subject, inside in self._compared(by, labels.names, members):
            one, other = (cells[:, own].sum(axis=1)[:, None, None] for own in (inside, ~inside))
            gap = difference(one, other, fit, self.fairness.gap_alpha, _FEWEST_FOR_A_GAP)
            found[Key(GROUP_GAP, subject)] = gap.estimate[:, REST, 0]
            own = members[:, inside].any(axis=1)
            found |= _scored(scored[own], counts[:, own], subject)
        return found

    def _compared(
        self, by: str, names: Sequence[str], members: NDArray[np.bool_]
    ) -> Iterator[tuple[str, NDArray[np.bool_]]]:
        """Each group, pool of small groups and part of a mix, as the groups that make it up."""
        sizes, smallest = members.sum(axis=0), self.fairness.min_group_students
        for view in views(by, names, self.fairness):
            made_of = view.own(np.eye(len(names)), sizes < smallest) > 0
            for name, inside in sorted(zip(view.columns, made_of, strict=True), key=lambda c: c[0]):
                if min(sizes[inside].sum(), sizes[~inside].sum()) >= smallest:
                    yield f"{view.by}: {name}", inside


def _scored(scored: Floats, counts: Floats, subject: str = "") -> Figures:
    total = counts.sum(axis=1)
    return {Key(STUDENTS, subject): total, Key(SCORED.measure, subject): counts @ scored / total}


def _agreement(spread: Spread) -> Figures:
    """The QWK of `evaluate`, for every draw at once, and what explains it."""
    excess = np.where(spread.n > 0, spread.y - spread.x, np.nan)
    return {
        AGREEMENT: 2 * spread.xy / (spread.xx + spread.yy + spread.n * excess**2),
        EXCESS: excess,
        SPREAD: spread.sd_y / spread.sd_x,
    }
