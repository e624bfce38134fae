"""Each probe's standing as it is reported. A failure stays open until newer readings clear it."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from evenhand.assessment import Record
from evenhand.probes.battery import KNOWN_ANSWERS, REPEAT, Probe, family_of
from evenhand.probes.evidence import Limits, ProbeSample, ProbeStatus, judge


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
    """The `probes`, `repeat` and `known_answers` of a report. Shifts are in reference SDs."""
    report: dict[str, Any] = {"probes": {}, "repeat": None, KNOWN_ANSWERS: None}
    for standing in with_families(standings):
        row = standing.model_dump(include={"outcome", "verdict", "unscored", "note"})
        figure = standing.shift and standing.shift._asdict()
        if standing.probe == REPEAT:
            measures = standing.model_dump(include={"icc", "level_change"})
            report["repeat"] = row | {"sd": figure, "sessions": standing.pairs} | measures
        elif standing.probe == KNOWN_ANSWERS:
            report[KNOWN_ANSWERS] = row | standing.model_dump(include={"separation", "pairs"})
        else:
            counts = standing.model_dump(include={"pairs", "twins", "reached"})
            report["probes"][standing.probe] = row | {"shift": figure, **counts}
    return report


class OpenFinding(Record):
    standing: ProbeStatus
    version: str
    after: int
    """The number of the last reading behind it. Only later ones can clear it."""


class Review(NamedTuple):
    standing: ProbeStatus
    finding: OpenFinding | None
    superseded: int = 0
    """Readings up to this number led to a finding that has now been cleared."""


def review(
    probe: Probe,
    readings: Sequence[ProbeSample],
    limits: Limits,
    version: str,
    finding: OpenFinding | None,
) -> Review:
    """Where a probe stands on the `readings` of one version, given its open finding."""
    fresh = [reading for reading in readings if finding is None or reading.number > finding.after]
    newest = judge(probe, fresh, limits)
    if finding is None and newest.outcome != "failed":
        return Review(newest, None)
    if finding and newest.outcome == "passed":
        return Review(newest, None, finding.after)
    if finding is None or newest.outcome == "failed":
        finding = OpenFinding(standing=newest, version=version, after=fresh[-1].number)
    whole = newest if len(fresh) == len(readings) else judge(probe, readings, limits)
    if whole.outcome == "failed":
        return Review(whole, finding)
    note = "found earlier" if finding.version == version else f"found in {finding.version}"
    carried = {
        "outcome": "failed",
        "verdict": finding.standing.verdict,
        "shift": finding.standing.shift,
        "note": f"{note}, and not yet cleared",
    }
    return Review(whole.model_copy(update=carried), finding)
