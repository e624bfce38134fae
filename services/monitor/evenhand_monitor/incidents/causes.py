"""What only the monitor can add to an explanation: the grader's changes, marks and probes."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
import sqlalchemy as sa
from typing_extensions import TypedDict

from evenhand.fairness.explaining import slices
from evenhand.fairness.explaining.explanation import day_of
from evenhand.fairness.explaining.onset import Onset
from evenhand.fairness.explaining.sides import Sides
from evenhand.fairness.report import Change, Figure, figure
from evenhand.probes.battery import MATH_ERROR, family_of
from evenhand.stats.sequences import Floats
from evenhand_monitor.incidents import traits

_AROUND = 3 * 86_400
_PARTS = {
    "model": "the model",
    "calibration_version": "the calibration",
    "prompt_version": "the prompt",
    "rubric_version": "the rubric",
    "critic_version": "the critic",
}


class Carrier(TypedDict):
    name: str
    gap: Figure
    """In marks from 0 to 1, against others of equal ability."""


class Leaning(TypedDict):
    probe: str
    outcome: str
    shift: Figure


def grader_changes(connection: sa.Connection, rows: pl.DataFrame, began: Onset) -> Iterator[Change]:
    """The versions whose first session lies within days of when the gap may have begun."""
    scored = rows.filter(pl.col("score").is_not_null())
    firsts = scored.unique("version", keep="first", maintain_order=True)
    made = {row: final["provenance"] or {} for row, final in traits.finals(connection, firsts)}
    start = (began.earliest or firsts["ended_at"][0]) - _AROUND
    for old, new in pairwise(range(len(firsts))):
        if start <= (at := firsts["ended_at"][new]) <= began.latest + _AROUND:
            pairs = {"the version": [firsts["version"][n] or None for n in (old, new)]}
            if old in made and new in made:
                pairs |= {what: [made[n].get(p) for n in (old, new)] for p, what in _PARTS.items()}
            for what, (before, after) in pairs.items():
                if before != after:
                    yield Change(
                        kind="grader", what=what, before=before, after=after, on=day_of(at)
                    )


def carriers(
    connection: sa.Connection, rows: pl.DataFrame, harmed: Sides
) -> dict[str, list[Carrier] | None]:
    """The criteria and the skills that are surely marked lower. None if no marks are known."""
    harmed = harmed.take(np.arange(len(harmed.rows)) >= len(harmed.rows) - traits.MOST_READ)
    found: dict[str, list[Carrier] | None] = {}
    for kind, marks in traits.marks(connection, rows[harmed.rows]).items():
        gaps = {name: slices.gap(harmed.on(_means(own, harmed))) for name, own in marks.items()}
        known = {name: own for name, gap in gaps.items() if (own := gap.at())}
        sure = [name for name in known if gaps[name].chance()[0] < slices.ALPHA / len(known)]
        sure.sort(key=lambda name: known[name].estimate)
        found[kind] = [Carrier(name=n, gap=figure(known[n])) for n in sure] if known else None
    return found


def _means(marks: list[tuple[int, float, float]], sides: Sides) -> Floats:
    row, shown, weight = np.transpose(marks)
    total, weights = (
        np.bincount(row.astype(np.int64), own, len(sides.rows)) for own in (shown * weight, weight)
    )
    return np.asarray(total / np.where(weights > 0, weights, np.nan))


def leaning(probes: Mapping[str, Any], tolerance: float) -> list[Leaning] | None:
    """From `/v1/probes`: those in which a change that should not matter lowers the score."""
    if not any(own["shift"] for own in probes.values()):
        return None
    families = {family_of(name) for name in probes if family_of(name) != name}
    found = [
        Leaning(probe=name, outcome=own["outcome"], shift=shift)
        for name, own in probes.items()
        if name not in (MATH_ERROR, *families) and (shift := own["shift"])
        if shift["high"] < 0 or shift["estimate"] <= -tolerance
    ]
    return sorted(found, key=lambda own: (own["outcome"] != "failed", own["shift"]["estimate"]))
