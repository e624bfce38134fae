"""How far a reference can be trusted: impossible values, and changes of scale."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from evenhand.stats.sequences import Floats

FEWEST = 30
"""Fewer values say too little about what is usual."""
NO_LIMITS = (-1e200, 1e200)
"""Not infinite, which JSON cannot hold."""
_FAR_SD = 6
_PILE_SD = 3.5
_LARGEST_PILE = 0.3
_SMALLEST_PILE = 3
_FEW_VALUES = 10
_SHIFT_SD = 1.5
_STRETCH = 1.5
_ERRORS = 5
_DEPTH = 3
_LEAST_GAIN = 40
"""In twice the log-likelihood. Less is not worth a closer look."""


def possible(values: Floats) -> tuple[float, float]:
    """The least and most that can be real: within 6 SD of the median, and short of any far pile.

    Such a pile is a code, as 0 is for "absent". A ceiling is not one, as others lie just below it.
    """
    if len(values) < FEWEST:
        return NO_LIMITS
    limits = list(NO_LIMITS)
    for side, end in enumerate((values.min(), values.max())):
        pile = values == end
        rest = values[~pile]
        if _SMALLEST_PILE <= pile.sum() <= _LARGEST_PILE * len(values) and _is_fine(rest):
            middle, sd = _usual(rest)
            if abs(end - middle) > _PILE_SD * sd and (np.abs(rest - end) < sd).sum() < pile.sum():
                limits[side] = float(np.nextafter(end, middle))
    low, high = limits
    middle, sd = _usual(values[(low <= values) & (values <= high)])
    return (
        (max(low, middle - _FAR_SD * sd), min(high, middle + _FAR_SD * sd)) if sd else (low, high)
    )


def impossible(values: Floats) -> NDArray[np.bool_]:
    low, high = possible(values)
    return np.asarray((values < low) | (values > high))


def breaks(values: Floats, depth: int = _DEPTH) -> list[int]:
    """The places in a series from which it is on another scale, by binary segmentation."""
    if not depth or len(values) < 2 * FEWEST or (cut := _likeliest_cut(values)) is None:
        return []
    before, after = values[:cut], values[cut:]
    found = [*breaks(before, depth - 1), cut, *(cut + at for at in breaks(after, depth - 1))]
    edges = [0, *found, len(values)]
    parts = [values[start:end] for start, end in pairwise(edges)]
    return [at for at, pair in zip(found, pairwise(parts), strict=True) if _differ(*pair)]


def apart(values: Floats) -> float | None:
    """For values in no order that fall on two scales with nothing between: a value between."""
    ranked, margin = np.sort(values), max(FEWEST, len(values) // 20)
    if len(values) > 2 * margin:
        cut = margin + int(np.diff(ranked[margin - 1 : -margin + 1]).argmax())
        low, high = ranked[:cut], ranked[cut:]
        if (
            _is_fine(low)
            and _is_fine(high)
            and high[0] - low[-1] > max(_usual(low)[1], _usual(high)[1])
        ):
            return float(low[-1] + high[0]) / 2
    return None


def _likeliest_cut(values: Floats) -> int | None:
    """Under a normal model with its own mean and variance on each side."""
    tame = np.clip(values, *np.quantile(values, [0.02, 0.98]))
    if not np.ptp(tame):
        return None
    z = (tame - tame.mean()) / tame.std()

    def misfit(own: Floats) -> Floats:
        n = np.arange(1, len(own) + 1)
        variance = np.cumsum(own * own) / n - (np.cumsum(own) / n) ** 2
        return np.asarray(n * np.log(np.maximum(variance, 1e-9)))

    both = misfit(z)[:-1] + misfit(z[::-1])[-2::-1]
    both = both[FEWEST - 1 : len(z) - FEWEST]
    return FEWEST + int(both.argmin()) if both.min() < -_LEAST_GAIN else None


def _differ(one: Floats, other: Floats) -> bool:
    """By far more than a change of students could explain."""
    (middle, sd), (other_middle, other_sd) = (_usual(own[~impossible(own)]) for own in (one, other))
    if not sd or not other_sd:
        return False
    doubt = _ERRORS * np.sqrt(1 / len(one) + 1 / len(other))
    moved = abs(middle - other_middle) > (_SHIFT_SD + doubt) * max(sd, other_sd)
    return bool(moved or abs(np.log(sd / other_sd)) > np.log(_STRETCH) + doubt)


def _usual(values: Floats) -> tuple[float, float]:
    """The median, and an SD from the middle 80%; on a coarse scale, at least one step."""
    low, middle, high = np.quantile(values, [0.1, 0.5, 0.9])
    steps = np.diff(np.unique(values))
    return float(middle), float(max((high - low) / 2.563, np.median(steps) if len(steps) else 0))


def _is_fine(values: Floats) -> bool:
    return len(np.unique(values)) > _FEW_VALUES
