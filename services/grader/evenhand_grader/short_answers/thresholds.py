"""Moving a plan's thresholds until it agrees best with answers whose scores are known."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evenhand.answers.plans import Plan

# However a teacher scores, what the model is all but sure of is not overturned.
LOWEST, HIGHEST = 0.1, 0.9


@dataclass(frozen=True)
class MarkedAnswer:
    strengths: Mapping[str, float]
    """By the criterion's id."""
    score: float


def score_of(plan: Plan, marked: MarkedAnswer) -> int:
    return plan.score([c.id for c in plan.criteria if marked.strengths[c.id] >= c.threshold])


def error(plan: Plan, marked: Sequence[MarkedAnswer]) -> float:
    return sum(abs(score_of(plan, one) - one.score) for one in marked)


def calibrated(plan: Plan, marked: Sequence[MarkedAnswer]) -> Plan:
    """Coordinate descent on the points of error, first on all thresholds together.

    A few answers say little, so a threshold moves only if that lessens the error, and then to
    the nearest of the best places, midway between two strengths.
    """
    ids = [criterion.id for criterion in plan.criteria]
    while True:
        before = plan
        for moved in (ids, *([name] for name in ids)):
            seen = {min(max(m.strengths[n], LOWEST), HIGHEST) for m in marked for n in moved}
            edges = sorted(seen | {LOWEST, HIGHEST})
            now = next(c.threshold for c in plan.criteria if c.id in moved)
            cuts = [round((low + high) / 2, 4) for low, high in itertools.pairwise(edges)]
            tried = [_at(plan, moved, cut) for cut in sorted(cuts, key=lambda cut: abs(cut - now))]
            plan = min([plan, *tried], key=lambda candidate: error(candidate, marked))
        if plan == before:
            return plan


def _at(plan: Plan, moved: Sequence[str], threshold: float) -> Plan:
    changed = {"threshold": threshold}
    return plan.with_criteria(
        [c.model_copy(update=changed) if c.id in moved else c for c in plan.criteria]
    )
