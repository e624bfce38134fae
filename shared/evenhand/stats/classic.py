"""UPchieve's analysis of score minus reference by group, and the tests that it left for later.

These are tests for one look at a finished sample. None of them decides a verdict.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.stats import anova
from evenhand.stats.equivalence import equivalence
from evenhand.stats.matching import matched_difference

MOST_COMPARED = 20


@dataclass(frozen=True)
class Students:
    """One entry a student, since the tests assume independent values."""

    difference: NDArray[np.float64]
    group: NDArray[np.intp]
    """An index into `names`."""
    names: Sequence[str]
    covariates: NDArray[np.float64] | None = None
    """A row a student, with NaN where unknown."""


def classic(
    students: Students, *, reference_sd: float | None, tolerance: float = 0.1, fewest: int = 10
) -> dict[str, Any]:
    """The whole analysis as JSON, with None for any part that cannot be computed.

    Every group counts in the tests across groups. Figures of its own go only to a group of at
    least `fewest`, and to the twenty largest at most. They are in SD of the reference, except
    for Tukey's contrasts, which are on the Box-Cox scale.
    """
    codes, sizes = np.unique(students.group, return_counts=True)
    names = [students.names[code] for code in codes]
    order = np.argsort(students.group, kind="stable")

    def by_group(values: NDArray[np.float64]) -> list[NDArray[np.float64]]:
        return np.split(values[order], np.cumsum(sizes)[:-1]) if len(order) else []

    largest = sorted(range(len(names)), key=lambda i: (-sizes[i], names[i].casefold()))
    shown = [i for i in largest[:MOST_COMPARED] if sizes[i] >= fewest]
    raw, normalised = by_group(students.difference), anova.box_cox(students.difference)
    samples = by_group(normalised.values) if normalised else []
    return {
        "students": len(order),
        "shift": normalised.shift if normalised else None,
        "box_cox_lambda": normalised.power if normalised else None,
        "shapiro_wilk": _json(anova.shapiro_wilk(samples)),
        "anova": _json(anova.anova(samples)),
        "anova_untransformed": _json(anova.anova(raw)),
        "welch": _json(anova.welch(raw)),
        "kruskal_wallis": _json(anova.kruskal_wallis(raw)),
        "tukey": [
            asdict(pair) | {"first": names[pair.first], "second": names[pair.second]}
            for pair in anova.tukey(samples, shown)
        ],
        "groups": {
            names[i]: _against_the_rest(students, codes[i], reference_sd, tolerance, fewest)
            for i in shown
        },
    }


def _against_the_rest(
    students: Students, code: int, reference_sd: float | None, tolerance: float, fewest: int
) -> dict[str, Any]:
    member = students.group == code
    alike = matched = None
    if reference_sd and (~member).sum() >= fewest:
        values = students.difference / reference_sd
        alike = equivalence(values[member], values[~member], tolerance)
        if students.covariates is not None:
            known = np.isfinite(students.covariates).all(axis=1)
            matched = matched_difference(
                values[known], member[known], students.covariates[known], fewest=fewest
            )
    return {"students": int(member.sum()), "equivalence": _json(alike), "matched": _json(matched)}


def _json(result: Any) -> dict[str, Any] | None:
    return None if result is None else asdict(result)
