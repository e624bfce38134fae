"""One grader's standing, arranged for the page. The verdicts are read here, never reached."""

from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup

from evenhand.html import charts
from evenhand.html.verdicts import tone, wording
from evenhand.probes.evidence import NEVER_REACHED
from evenhand_monitor.page.samples import Bounds, Samples

_FAILURES = {
    "overpositivity": "score minus test, in SD",
    "compression": "slope on ability; 1 is right",
    "collapse": "share on three scores",
    "drift": "distance of recent scores from earlier",
}
_OUTCOMES = ("unscored", "ineligible", "held")


@dataclass(frozen=True)
class Line:
    """A thing that is watched: its verdict, its figure, and how much that rests on."""

    name: str
    verdict: str
    figure: Bounds
    count: float | None = None
    remark: str = ""


@dataclass(frozen=True)
class Dimension:
    name: str
    groups: list[Line]
    forest: Markup
    widest: Bounds
    omitted: float


@dataclass(frozen=True)
class Overview:
    dimensions: list[Dimension]
    probes: list[Line]
    checks: list[Line]
    lost: list[str]

    @property
    def findings(self) -> list[str]:
        groups = [
            f"{dimension.name}: {group.name} is {wording(group.verdict)}"
            for dimension in self.dimensions
            for group in dimension.groups
            if tone(group.verdict) in ("bad", "warn")
        ]
        probes = [f"the {p.name} probe failed" for p in self.probes if p.verdict == "failed"]
        checks = [f"{check.name} was found" for check in self.checks if check.verdict == "found"]
        return [*groups, *self.lost, *probes, *checks]

    @property
    def undecided(self) -> int:
        groups = (group for dimension in self.dimensions for group in dimension.groups)
        return sum(tone(x.verdict) == "unknown" for x in (*groups, *self.probes, *self.checks))


def overview(samples: Samples, tolerance: float | None) -> Overview:
    """From the samples of one grader."""
    dimensions = {by: samples.about(by=by) for by in sorted(samples.choices("gap_verdict", "by"))}
    return Overview(
        [_dimension(by, found, tolerance) for by, found in dimensions.items()],
        [_probe(samples, name) for name in samples.choices("probe_verdict", "probe")],
        list(_checks(samples)),
        [said for by, found in dimensions.items() for said in _lost(by, found)],
    )


def _dimension(by: str, samples: Samples, tolerance: float | None) -> Dimension:
    names = samples.choices("gap_verdict", "group")
    groups = [_group(name, samples.about(group=name)) for name in names]
    forest = charts.forest(
        [charts.ForestRow(group.name, *group.figure, group.verdict) for group in groups],
        label=f"Gaps by {by}",
        tolerance=tolerance,
        axis="scored too low  ←  gap in SD  →  scored too high",
    )
    widest, omitted = samples.bounds("widest_gap_sd"), samples.total("groups_omitted")
    return Dimension(by, groups, forest, widest, omitted)


def _group(name: str, samples: Samples) -> Line:
    verdict, students = samples.verdict("gap_verdict"), samples.value("group_students")
    if samples.value("gap_finding_sd") is None:
        needed = samples.value("group_students_needed")
        gap = samples.bounds("gap_sd", stage="final", kind="adjusted")
        remark = f"needs about {needed:,.0f} more students" if needed else ""
        return Line(name, verdict, gap, students, remark)
    # A bias that began late shows in recent students, and hardly in the gap over all time.
    behind = samples.value("gap_finding_students")
    if samples.value("gap_carried"):
        remark = "found in an earlier version, and not yet cleared"
    elif samples.value("gap_robust"):
        remark = "holds whatever the test's reliability"
    else:
        remark = "depends on the test's reliability"
    return Line(name, verdict, samples.bounds("gap_finding_sd"), behind, remark)


def _probe(samples: Samples, name: str) -> Line:
    # For math_error a fall is the pass, so the finding decides and not the direction.
    verdict = samples.verdict("probe_verdict", probe=name)
    if samples.value("probe_finding", probe=name):
        verdict = "failed"
    elif tone(verdict) != "unknown":
        verdict = "passed"
    shift = samples.bounds("probe_shift_sd", probe=name)
    reached = samples.value("probe_reached_ratio", probe=name)
    remark = "" if reached is None else f"{reached:.0%}" if reached else NEVER_REACHED.capitalize()
    return Line(name, verdict, shift, samples.value("probe_pairs", probe=name), remark)


def _checks(samples: Samples) -> Iterator[Line]:
    for name, measure in _FAILURES.items():
        verdict = samples.verdict("failure_verdict", failure=name)
        yield Line(name, verdict, samples.bounds("failure", failure=name), remark=measure)
    spread = (samples.value("repeat_sd"), None, None)
    verdict = samples.verdict("repeat_verdict")
    yield Line("repeat variance", verdict, spread, remark="SD within one session")


def _lost(by: str, samples: Samples) -> Iterator[str]:
    for group in samples.choices("group_outcome_verdict", "group"):
        for status in _OUTCOMES:
            if samples.verdict("group_outcome_verdict", group=group, status=status) == "found":
                yield f"{by}: sessions of {group} end {status} more often than others"
