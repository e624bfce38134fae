"""A failure stays open, across versions of the grader too, until newer readings clear it."""

from collections.abc import Sequence
from typing import NamedTuple

from evenhand.assessment import Record
from evenhand.probes.battery import Probe
from evenhand.probes.evidence import Limits, ProbeSample, ProbeStatus, judge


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
