"""Standings as they are reported."""

from collections.abc import Iterable, Sequence
from typing import Any

from evenhand.probes.battery import REPEAT, family_of
from evenhand.probes.evidence import ProbeStatus


def with_families(standings: Iterable[ProbeStatus]) -> list[ProbeStatus]:
    """Before the parts of each family, a row for the family, which stands as its worst part."""
    families: dict[str, list[ProbeStatus]] = {}
    for standing in standings:
        families.setdefault(family_of(standing.probe), []).append(standing)
    rows = []
    for family, parts in families.items():
        if all(part.probe != family for part in parts):
            worst = max(parts, key=_concern)
            whole = {
                "probe": family,
                "pairs": sum(part.pairs for part in parts),
                "twins": sum(part.twins for part in parts),
                "unscored": sum(part.unscored for part in parts),
                "reached": min((p.reached for p in parts if p.reached is not None), default=None),
                "note": f"as {worst.probe}" if worst.outcome == "failed" else None,
            }
            rows.append(worst.model_copy(update=whole))
        rows += parts
    return rows


def _concern(standing: ProbeStatus) -> tuple[bool, bool, bool, float]:
    size = abs(standing.shift.estimate) if standing.shift else -1
    return (
        standing.outcome == "failed",
        standing.verdict == "stale",
        standing.outcome == "open",
        size,
    )


def as_json(standings: Sequence[ProbeStatus]) -> dict[str, Any]:
    """The `probes` and the `repeat` of a report. Figures are in SD of the reference."""
    report: dict[str, Any] = {"probes": {}, "repeat": None}
    for standing in with_families(standings):
        row = standing.model_dump(include={"outcome", "verdict", "unscored", "note"})
        figure = standing.shift and standing.shift._asdict()
        if standing.probe == REPEAT:
            measures = standing.model_dump(include={"icc", "level_change"})
            report["repeat"] = row | {"sd": figure, "sessions": standing.pairs} | measures
        else:
            counts = standing.model_dump(include={"pairs", "twins", "reached"})
            report["probes"][standing.probe] = row | {"shift": figure, **counts}
    return report
