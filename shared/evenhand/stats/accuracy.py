"""How well scores follow a label, by the figures that suit the label.

| Label | Always | If the score is on the label's scale |
| --- | --- | --- |
| `binary`: two values, such as pass and fail | `auc`, `r` | `kappa`, `exact`, `macro_f1` |
| `ordinal`: a few whole numbers, such as points | `r` | `qwk`, `kappa`, `exact` |
| `continuous`: anything else, such as a test score | `r` | `qwk`, `coverage` |

Each 95% interval counts a student once. A figure's error is, to first order, the mean of one term
for each row (its influence function; for AUC, DeLong's placement values). Those terms are added up
within each student, and the variance is taken between students. The difference between two graders
is treated in the same way, so it is paired. A figure that cannot be computed is None.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from evenhand.stats.agreement import Moments, agreement_from
from evenhand.stats.sequences import Estimate, Floats

Kind = Literal["binary", "ordinal", "continuous"]
CHANCE = {"auc": 0.5, "r": 0.0}
"""What each leading figure is for a score that has nothing to do with the label."""

_MOST_POINTS = 12
_UPPER = 0.975
_FITTED = 2
"""Degrees of freedom that the two means use up."""
_UNSEEN = 3
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Accuracy:
    kind: Kind
    rows: int
    """With both a score and a label."""
    students: int
    figures: dict[str, Estimate | None]
    """The leading figure comes first."""


class _Figure(NamedTuple):
    value: float
    influence: Floats
    lowest: float = -1


def kind_of(label: ArrayLike) -> Kind:
    values = np.asarray(label, float)
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) <= 2:  # noqa: PLR2004
        return "binary"
    is_whole = bool((distinct == distinct.round()).all())
    return "ordinal" if is_whole and np.ptp(distinct) <= _MOST_POINTS else "continuous"


def leading_figure(kind: Kind) -> str:
    """The figure that graders are ranked by, as it needs no common scale."""
    return "auc" if kind == "binary" else "r"


def shares_scale(score: ArrayLike, label: ArrayLike) -> bool:
    """Whether a score can be read as a guess at the label itself, as 950 cannot at pass or fail."""
    scores, labels, _ = _complete([score, label], None)
    if not len(scores):
        return False
    low, high = labels.min(), labels.max()
    if kind_of(label) == "binary":
        return bool(low <= scores.min() and scores.max() <= high)
    margin = (high - low) / 2
    return bool(low - margin <= np.median(scores) <= high + margin)


def accuracy(
    score: ArrayLike,
    label: ArrayLike,
    student: ArrayLike | None = None,
    *,
    interval: tuple[ArrayLike, ArrayLike] | None = None,
) -> Accuracy:
    """Over the rows that have both. NaN is missing, and the higher of two labels is the better.

    Without `student`, each row is a student of its own. `interval` is the low and the high end of
    what each score claimed, and `coverage` is the share of labels that lie between them.
    """
    kind, (scores, labels, students) = kind_of(label), _complete([score, label], student)
    figures = {"auc": _auc(scores, labels)} if kind == "binary" else {}
    figures["r"] = _r(scores, labels)
    is_comparable = shares_scale(score, label)
    if is_comparable and kind != "binary":
        figures["qwk"] = _qwk(scores, labels)
    if is_comparable and kind != "continuous":
        called = nearest_labels(scores, labels, kind)
        figures |= {"kappa": _kappa(called, labels), "exact": _share(called == labels)}
        if kind == "binary":
            figures["macro_f1"] = _macro_f1(called, labels)
    estimates = {name: _bounded(figure, students) for name, figure in figures.items()}
    if is_comparable and kind == "continuous" and interval:
        labels, low, high, whose = _complete([label, *interval], student)
        estimates["coverage"] = _bounded(_share((low <= labels) & (labels <= high)), whose)
    return Accuracy(kind, len(scores), len(np.unique(students)), estimates)


def one_figure(
    name: str, score: ArrayLike, label: ArrayLike, student: ArrayLike | None = None
) -> Estimate | None:
    """`auc`, `r` or `qwk`, as `accuracy` gives it, whether or not it suits the label."""
    scores, labels, students = _complete([score, label], student)
    return _bounded(_measure(name)(scores, labels), students)


def paired_difference(
    score: ArrayLike,
    other: ArrayLike,
    label: ArrayLike,
    student: ArrayLike | None = None,
    name: str | None = None,
) -> Estimate | None:
    """A figure of `score` less that of `other`, where both scored. By default the leading one."""
    scores, others, labels, students = _complete([score, other, label], student)
    measure = _measure(name := name or leading_figure(kind_of(label)))
    ours, theirs = measure(scores, labels), measure(others, labels)
    if ours is None or theirs is None:
        return None
    if (half := _half_width(ours.influence - theirs.influence, students)) is None:
        return None
    found = Estimate.around(ours.value - theirs.value, half or _unseen(students))
    most = 1.0 if name == "auc" else 2.0  # the width of the figure's own range
    return found and found._replace(low=max(found.low, -most), high=min(found.high, most))


def _measure(name: str) -> Callable[[Floats, Floats], _Figure | None]:
    return {"auc": _auc, "r": _r, "qwk": _qwk}[name]


def _complete(columns: list[ArrayLike], student: ArrayLike | None) -> list[NDArray[Any]]:
    """The rows in which no column is missing, and then a code for each one's student."""
    table = np.array([np.asarray(column, float) for column in columns])
    kept = np.isfinite(table).all(axis=0)
    whose = np.arange(len(kept)) if student is None else np.asarray(student)
    return [*table[:, kept], np.unique(whose[kept], return_inverse=True)[1]]


def _auc(score: Floats, label: Floats) -> _Figure | None:
    """The chance that a row with the higher label outscores one with the lower. A tie is half."""
    high = label == label.max(initial=-math.inf)
    if high.all():
        return None
    beaten = np.empty(len(score))
    beaten[high] = _share_below(score[high], score[~high])
    beaten[~high] = 1 - _share_below(score[~high], score[high])
    auc = float(beaten[high].mean())
    return _Figure(auc, (beaten - auc) / np.where(high, high.mean(), 1 - high.mean()), 0)


def _share_below(values: Floats, others: Floats) -> Floats:
    ordered = np.sort(others)
    places = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return np.asarray(places / (2 * len(ordered)), float)


def _r(score: Floats, label: Floats) -> _Figure | None:
    if (r := agreement_from(Moments.of(score, label)).r) is None:
        return None
    x, y = ((column - column.mean()) / column.std() for column in (score, label))
    return _Figure(r, x * y - r * (x * x + y * y) / 2)


def _qwk(score: Floats, label: Floats) -> _Figure | None:
    """As RSMTool has it, which on whole numbers is Cohen's kappa with quadratic weights."""
    if (qwk := agreement_from(Moments.of(score, label)).qwk) is None:
        return None
    x, y, shift = score - score.mean(), label - label.mean(), score.mean() - label.mean()
    apart = x * x + y * y + shift * shift + 2 * shift * (x - y)
    return _Figure(qwk, (2 * x * y - qwk * apart) / apart.mean())


def nearest_labels(score: Floats, label: Floats, kind: Kind) -> Floats:
    """The nearest label to each score. Half marks on a step are not a pass."""
    low, high = label.min(), label.max()
    if kind == "binary":
        return np.asarray(np.where(score > (low + high) / 2, high, low), float)
    return np.asarray(np.clip(np.floor(score + 1 / 2), low, high), float)


def _kappa(called: Floats, label: Floats) -> _Figure | None:
    """Cohen's: (agreement - chance) / (1 - chance)."""
    values, codes = np.unique([called, label], return_inverse=True)
    if len(values) <= 1:
        return None
    ours, theirs = codes.reshape(2, -1)
    our_shares, their_shares = (
        np.bincount(own, minlength=len(values)) / len(own) for own in (ours, theirs)
    )
    agreed, chance = ours == theirs, float(our_shares @ their_shares)
    kappa = float(agreed.mean() - chance) / (1 - chance)
    by_chance = their_shares[ours] + our_shares[theirs] - 2 * chance
    return _Figure(kappa, (agreed - agreed.mean() - (1 - kappa) * by_chance) / (1 - chance))


def _macro_f1(called: Floats, label: Floats) -> _Figure | None:
    """The mean over the labels of F1, which is 2 * both / (called so + labelled so)."""
    if len(values := np.unique(label)) <= 1:
        return None
    ours, theirs = called[:, None] == values, label[:, None] == values
    both, either = 2.0 * (ours & theirs), 1.0 * ours + theirs
    f1 = both.mean(axis=0) / either.mean(axis=0)
    return _Figure(float(f1.mean()), ((both - f1 * either) / either.mean(axis=0)).mean(axis=1), 0)


def _share(hits: NDArray[np.bool_]) -> _Figure | None:
    return _Figure(float(hits.mean()), hits - hits.mean(), 0) if len(hits) else None


def _half_width(influence: Floats, students: NDArray[np.int64]) -> float | None:
    totals = np.bincount(students, influence) / len(influence)
    if (freedom := len(totals) - _FITTED) < 1:
        return None
    error = math.sqrt(float(totals @ totals) * len(totals) / freedom)
    return float(stdtrit(freedom, _UPPER)) * error if error > _ROUNDING else 0.0


def _unseen(students: NDArray[np.int64]) -> float:
    """Where no student differs from the rest, 3 / n of them still could (the rule of three)."""
    return _UNSEEN / (int(students.max()) + 1)


def _bounded(figure: _Figure | None, students: NDArray[np.int64]) -> Estimate | None:
    """The interval is even on Fisher's scale, and so stays within what the figure can be."""
    if figure is None:
        return None
    value, lowest = figure.value, figure.lowest
    if (half := _half_width(figure.influence, students)) is None:
        return Estimate(value, lowest, 1)
    reach = (1 - lowest) / 2
    middle = 1 - reach
    place = (value - middle) / reach
    if not half or 1 - abs(place) < _ROUNDING:
        half = _unseen(students)
        return Estimate(value, max(value - half, lowest), min(value + half, 1))
    centre, stretch = math.atanh(place), half / reach / (1 - place * place)
    low, high = (middle + reach * math.tanh(centre + side * stretch) for side in (-1, 1))
    return Estimate(value, low, high)
