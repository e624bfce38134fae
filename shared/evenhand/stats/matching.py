"""Members of a group paired with others who resemble them, by propensity score."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, stdtr, stdtrit

Floats = NDArray[np.float64]

CALIPER = 0.2
_RIDGE = 1e-3
_STEPS = 50
_SETTLED = 1e-9


@dataclass(frozen=True)
class Matched:
    pairs: int
    unmatched: int
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    imbalance_before: float | None = None
    """The largest standardised difference in any covariate."""
    imbalance_after: float | None = None


def matched_difference(
    values: Floats, member: NDArray[np.bool_], covariates: Floats, *, fewest: int = 2
) -> Matched:
    """A paired t test, with its 95% interval, of members less their matches.

    `covariates` has a row for each value. With under `fewest` pairs there are no figures.
    """
    if member.all() or not member.any():
        return Matched(0, int(member.sum()))
    varied = covariates[:, np.ptp(covariates, axis=0) > 0]
    z = (varied - varied.mean(axis=0)) / varied.std(axis=0)
    ours, theirs = pair_up(propensity_logits(member, z), member)
    pairs, unmatched = len(ours), int(member.sum()) - len(ours)
    differences = values[ours] - values[theirs]
    if pairs < max(fewest, 2) or not np.ptp(differences):
        return Matched(pairs, unmatched)
    mean, error = float(differences.mean()), float(differences.std(ddof=1)) / pairs**0.5
    half = error * float(stdtrit(pairs - 1, 0.975))
    before, after = (
        float(np.abs(a.mean(axis=0) - b.mean(axis=0)).max(initial=0))
        for a, b in ((z[member], z[~member]), (z[ours], z[theirs]))
    )
    p = 2 * float(stdtr(pairs - 1, -abs(mean) / error))
    return Matched(pairs, unmatched, mean, mean - half, mean + half, p, before, after)


def propensity_logits(member: NDArray[np.bool_], covariates: Floats) -> Floats:
    """Logistic regression by Newton's method. A slight ridge copes with perfect separation."""
    x = np.column_stack([np.ones(len(member)), covariates])
    weights = np.zeros(x.shape[1])
    for _ in range(_STEPS):
        chance = expit(x @ weights)
        curvature = x.T @ (x * (chance * (1 - chance))[:, None]) + _RIDGE * np.eye(len(weights))
        step = np.linalg.solve(curvature, x.T @ (member - chance) - _RIDGE * weights)
        weights += step
        if np.abs(step).max() < _SETTLED:
            break
    return np.asarray(x @ weights)


def pair_up(logits: Floats, member: NDArray[np.bool_]) -> tuple[list[int], list[int]]:
    """Give each member the nearest other who is still free, if within 0.2 SD of the logit.

    Members choose in a seeded random order, and ties are broken likewise, so that the order of
    a file sorted by score cannot decide who is paired.
    """
    order = np.random.default_rng(0).permutation(len(logits))
    members, others = order[member[order]], order[~member[order]]
    others = others[np.argsort(logits[others], kind="stable")]
    # A sentinel at each end is never near enough to be taken.
    ladder = [-np.inf, *logits[others].tolist(), np.inf]
    up, down = list(range(len(ladder))), list(range(len(ladder)))
    caliper = CALIPER * float(logits.std())
    places = np.searchsorted(ladder, logits[members]).tolist()
    ours, theirs = [], []
    for one, logit, place in zip(members.tolist(), logits[members].tolist(), places, strict=True):
        above, below = _free(up, place), _free(down, place - 1)
        nearest = above if ladder[above] - logit <= logit - ladder[below] else below
        if abs(ladder[nearest] - logit) <= caliper:
            up[nearest], down[nearest] = nearest + 1, nearest - 1
            ours.append(one)
            theirs.append(int(others[nearest - 1]))
    return ours, theirs


def _free(links: list[int], place: int) -> int:
    """Follow links past those who are taken, shortening the path for the next search."""
    while links[place] != place:
        links[place] = links[links[place]]
        place = links[place]
    return place
