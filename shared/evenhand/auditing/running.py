"""One audit, from a table to its report."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from evenhand.auditing.analysis import Audit
from evenhand.auditing.request import Request
from evenhand.fairness.report import FairnessReport
from evenhand.spreadsheets.encodings import assuming
from evenhand.spreadsheets.reading import frame_table

_SEVERAL = {
    "repeat": "repeats",
    "cluster": "clusters",
    "slice": "slices",
    "covariate": "covariates",
    "reference_group": "reference_groups",
    "intersect": "intersections",
    "level_cut": "level_cuts",
    "missing": "missing",
}
"""The options that may be given many times, and their fields in a `Request`."""


def audit(
    table: str | os.PathLike[str] | Any,
    *,
    score: str | Sequence[str],
    reference: str,
    by: str | Sequence[str],
    encoding: str | None = None,
    **options: Any,
) -> FairnessReport:
    """The fairness report on a file, or on a Polars, pandas or Arrow data frame.

    The arguments name columns. `options` are those of `evenhand audit`, such as `student="id"`,
    `reliability=0.85` or `explain=True, slice="subject"`.
    Raises `InputError` if the table cannot be used.
    """
    for option, field in _SEVERAL.items():
        for name in {option, field} & options.keys():
            options[field] = _several(options.pop(name))
    if isinstance(table, str | os.PathLike):
        options["file"] = Path(table)
    else:
        options |= {"file": Path("the data frame"), "table": frame_table(table, "the data frame")}
    with assuming(encoding):
        request = Request(scores=_several(score), reference=reference, by=_several(by), **options)
        return cast("FairnessReport", finite(Audit(request).report()))


def finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _several(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | int | float) else list(value or ())
