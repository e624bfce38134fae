"""One grader's standing, arranged for the page. The verdicts are read here, never reached."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from evenhand.auditing import findings, gap_charts, plain, tables
from evenhand.auditing.findings import WordedFinding
from evenhand.auditing.inexact import is_informative
from evenhand.document import Chart, Table
from evenhand.fairness import sentences
from evenhand.fairness.report import FairnessReport
from evenhand.html import charts
from evenhand.html.pages import day
from evenhand.html.verdicts import tone
from evenhand.probes.battery import REPEAT
from evenhand.probes.evidence import NEVER_REACHED, ProbeStatus
from evenhand_monitor.analyses.gaps.trend import GapTrend
from evenhand_monitor.analyses.marks.report import MarksReport
from evenhand_monitor.pages import marks

_MEASURES = {
    "overpositivity": "score minus test, in SD",
    "compression": "slope on ability; 1 is right",
    "collapse": "share on three scores",
    "drift": "distance of recent scores from earlier",
}
_REPEAT_VERDICTS = {"failed": "found", "passed": "clear", "open": "not_enough_evidence"}
_MOST_TRENDS = 4


@dataclass(frozen=True)
class GraderFigures:
    """What is published about one grader."""

    report: FairnessReport | None = None
    probes: Sequence[ProbeStatus] = ()
    marks: MarksReport = field(default_factory=MarksReport)
    omitted: Mapping[str, int] = field(default_factory=dict)
    """How many groups the limit on labels leaves out, by dimension."""

    @property
    def sessions(self) -> int:
        return self.report["used"] + sum(self.report["dropped"].values()) if self.report else 0

    @property
    def paired_probes(self) -> list[ProbeStatus]:
        return [own for own in self.probes if own.probe != REPEAT]

    @property
    def repeats(self) -> ProbeStatus:
        return next((own for own in self.probes if own.probe == REPEAT), ProbeStatus(probe=REPEAT))


@dataclass(frozen=True)
class Line:
    """A thing that is watched: its verdict, its figure, and how much that rests on."""

    name: str
    verdict: str
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    count: int | None = None
    remark: str = ""


@dataclass(frozen=True)
class Dimension:
    name: str
    forest: Markup
    figures: Table
    remarks: list[str]
    trends: list[Chart]
    omitted: int


@dataclass(frozen=True)
class Overview:
    dimensions: list[Dimension]
    probes: list[Line]
    checks: list[Line]
    findings: list[WordedFinding]
    undecided: int
    period: str


def overview(figures: GraderFigures, tolerance: float, trend: GapTrend | None = None) -> Overview:
    period = "over all sessions"
    if trend and not trend.sampled:
        period += f", {' to '.join(dict.fromkeys(map(day, (trend.first, trend.last))))}"
    report, checks = figures.report, list(_checks(figures))
    probes = [_probe(own) for own in figures.paired_probes]
    by = report["by"] if report else {}
    verdicts: list[str] = [
        g["verdict"] for own in by.values() for g in sentences.shown_groups(own).values()
    ]
    verdicts += [line.verdict for line in (*probes, *checks)]
    found = findings_of(figures, period)
    if report and trend:
        found = [_dated(finding, report, trend) for finding in found]
    dimensions = []
    for name, own in sorted(by.items(), key=lambda item: all(t.by != item[0] for t in found)):
        groups = sentences.shown_groups(own)
        gravest = next((finding.groups for finding in found if finding.by == name), ())
        drawn = [
            Chart(chart, group)
            for group in gravest[:_MOST_TRENDS]
            if trend
            and (chart := _trend_chart(trend, name, group, groups[group]["verdict"], tolerance))
        ]
        remarks = [*tables.periods(own, period)]
        if widest := own["widest_gap"]:
            size = f"{widest['estimate']:.2f} SD ({sentences.interval(widest)})"
            remarks.append(f"The widest gap between two groups, {period}, is {size}.")
        forest = gap_charts.forest(name, own, tolerance)
        omitted = figures.omitted.get(name, 0)
        if groups:
            dimensions.append(
                Dimension(name, forest, tables.gaps(name, own, wide=True), remarks, drawn, omitted)
            )
    undecided = sum(tone(verdict) == "unknown" for verdict in verdicts)
    undecided += marks.undecided(figures.marks)
    return Overview(dimensions, probes, checks, found, undecided, period)


def findings_of(figures: GraderFigures, period: str = "") -> list[WordedFinding]:
    """Gravest first. A family of probes, such as the identities, is told by its failed parts."""
    report = figures.report
    found = findings.of_report(report, period) if report else []
    reference_sd = report["reference_sd"] if report else None
    failed = [own for own in figures.paired_probes if own.outcome == "failed"]
    found += [
        findings.of_probe(
            own.probe, own.shift.estimate if own.shift else None, own.pairs, reference_sd
        )
        for own in failed
        if not any(part.probe.startswith(f"{own.probe}:") for part in failed)
    ]
    found += marks.findings(figures.marks)
    if figures.repeats.outcome == "failed":
        found.append(findings.of_failure(REPEAT))
    return sorted(found, key=lambda finding: finding.rank)


def _dated(finding: WordedFinding, report: FairnessReport, trend: GapTrend) -> WordedFinding:
    """A gap that shows over all sessions may still have begun late, and be far wider now."""
    if finding.by is None or finding.kind not in ("under_scored", "over_scored"):
        return finding
    groups = sentences.shown_groups(report["by"][finding.by])
    said = [
        f"For {name} it has been wider since about {day(late[0])}: "
        f"{plain.points(late[1], report['reference_sd'])}."
        for name in finding.groups
        if not findings.since(groups[name]) and (late := trend.widened(finding.by, name))
    ]
    return replace(finding, sentences=(*finding.sentences, *said))


def _trend_chart(
    trend: GapTrend, by: str, name: str, verdict: str, tolerance: float
) -> Markup | None:
    points = [
        charts.BandPoint(own.mean_day, **own.gap)
        if own.gap
        else charts.BandPoint(own.mean_day, None)
        for own in trend.points.get((by, name), ())
    ]
    if len({point.x for point in points if point.estimate is not None}) <= 1:
        return None
    return charts.band(
        points,
        label=f"The gap of {name} over time",
        y_axis="gap in SD",
        tolerance=tolerance,
        verdict=verdict,
        x_tick=charts.date_ticks(points[-1].x - points[0].x),
    )


def _probe(probe: ProbeStatus) -> Line:
    # For math_error a fall is the pass, so the outcome decides and not the direction.
    verdict: str = probe.verdict
    if probe.outcome == "failed":
        verdict = "failed"
    elif tone(verdict) != "unknown":
        verdict = "passed"
    reached = probe.reached
    remark = "" if reached is None else f"{reached:.0%}" if reached else NEVER_REACHED.capitalize()
    shift = probe.shift._asdict() if probe.shift and is_informative(probe.shift._asdict()) else {}
    return Line(probe.probe, verdict, **shift, count=probe.pairs, remark=remark)


def _checks(figures: GraderFigures) -> Iterator[Line]:
    failures = figures.report["failures"] if figures.report else {}
    for name, measure in _MEASURES.items():
        failure, meaning = failures.get(name), f"{plain.FAILURES[name][1]} ({measure})"
        verdict = failure["verdict"] if failure else "not_enough_evidence"
        if failure and (value := failure["value"]):
            yield Line(name, verdict, **value, remark=meaning)
        else:
            yield Line(name, verdict, remark=meaning)
    repeats, meaning = figures.repeats, f"{plain.FAILURES[REPEAT][1]} (SD within one session)"
    spread = repeats.shift.estimate if repeats.shift else None
    yield Line("repeat variance", _REPEAT_VERDICTS[repeats.outcome], spread, remark=meaning)
