"""Whether the students or their sessions were of another kind after a moment than before it."""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy.special import ndtri

from evenhand.fairness.explaining.sides import Mask, Sides
from evenhand.fairness.report import Change
from evenhand.fairness.sessions import Labels, Students
from evenhand.stats.sequences import Floats

_ALPHA = 0.02
_LEAST_SHARE, _LEAST_SD = 0.1, 0.25
_MOST_VALUES = 10


def changes(sides: Sides, columns: Mapping[str, Labels], since: float) -> list[Change]:
    """Those that are both sure and large. A student counts once in each period."""
    late, own = sides.ended_at >= since, sides.member
    measures = [
        ("the group's share of students", own.astype(float), np.ones_like(own), _LEAST_SHARE),
        ("the group's mean test score, in SD", sides.reference, own, _LEAST_SD),
        *((*share, _LEAST_SHARE) for share in _shares(sides, columns)),
    ]
    bar, found = -ndtri(_ALPHA / 2 / len(measures)), []
    for what, values, counted, least in measures:
        before, after = (_means(sides, values, counted & period) for period in (~late, late))
        if min(len(before), len(after)) >= sides.fewest:
            spread = np.append(before, after).std() * np.sqrt(1 / len(before) + 1 / len(after))
            if abs(after.mean() - before.mean()) > max(bar * spread, least):
                was, now = (round(float(period.mean()), 2) + 0.0 for period in (before, after))
                found.append(Change(kind="mix", what=what, before=was, after=now, on=None))
    return found


def _shares(sides: Sides, columns: Mapping[str, Labels]) -> Iterator[tuple[str, Floats, Mask]]:
    for name, column in columns.items():
        codes = column.codes[sides.rows]
        values, counts = np.unique(codes[sides.member & (codes >= 0)], return_counts=True)
        for code in values[np.argsort(-counts, kind="stable")[:_MOST_VALUES]]:
            if len(np.unique(sides.student[sides.member & (codes == code)])) >= sides.fewest:
                what = f"the share of the group's sessions with {name} {column.names[code]}"
                yield what, (codes == code).astype(float), sides.member & (codes >= 0)


def _means(sides: Sides, values: Floats, kept: Mask) -> Floats:
    return Students(sides.student[kept]).mean(values[kept])
