"""One grader's standing, arranged for the page. The verdicts are read here, never reached."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from markupsafe import Markup

from evenhand.auditing import findings, gap_charts, grids, plain
from evenhand.auditing.findings import WordedFinding
from evenhand.auditing.gap_charts import Chart
from evenhand.fairness import sentences
from evenhand.fairness.report import FairnessReport
from evenhand.html import charts
from evenhand.html.pages import day
from evenhand.html.verdicts import tone
from evenhand.probes.battery import REPEAT
from evenhand.probes.evidence import NEVER_REACHED
from evenhand_monitor.analyses.gaps.trend import GapTrend
from evenhand_monitor.pages import marks
from evenhand_monitor.pages.samples import Bounds, Samples

_MEASURES = {
    "overpositivity": "score minus test, in SD",
    "compression": "slope on ability; 1 is right",
    "collapse": "share on three scores",
    "drift": "distance of recent scores from earlier",
}
_MOST_TRENDS = 4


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
    forest: Markup
    figures: grids.Grid
    remarks: list[str]
    trends: list[Chart]
    omitted: float


@dataclass(frozen=True)
class Overview:
    dimensions: list[Dimension]
    probes: list[Line]
    checks: list[Line]
    findings: list[WordedFinding]
    undecided: int
    period: str


def overview(
    samples: Samples,
    tolerance: float | None,
    report: FairnessReport | None = None,
    trend: GapTrend | None = None,
) -> Overview:
    """From the samples and the fairness report of one grader."""
    period = "over all sessions"
    if trend and not trend.sampled:
        period += f", {' to '.join(dict.fromkeys(map(day, (trend.first, trend.last))))}"
    report = report and _as_in_the_metrics(report, samples)
    probes, checks = _probes(samples), list(_checks(samples))
    by = report["by"] if report else {}
    verdicts: list[str] = [
        g["verdict"] for own in by.values() for g in sentences.shown_groups(own).values()
    ]
    verdicts += [line.verdict for line in (*probes, *checks)]
    found = findings_of(samples, report, period)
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
        remarks = [*grids.periods(own, period)]
        if widest := own["widest_gap"]:
            size = f"{widest['estimate']:.2f} SD ({sentences.interval(widest)})"
            remarks.append(f"The widest gap between two groups, {period}, is {size}.")
        forest = gap_charts.forest(name, own, tolerance or 0)
        omitted = samples.total("groups_omitted", by=name)
        if groups:
            dimensions.append(
                Dimension(name, forest, grids.gaps(name, own, wide=True), remarks, drawn, omitted)
            )
    undecided = sum(tone(verdict) == "unknown" for verdict in verdicts) + marks.undecided(samples)
    return Overview(dimensions, probes, checks, found, undecided, period)


def findings_of(
    samples: Samples, report: FairnessReport | None, period: str = ""
) -> list[WordedFinding]:
    """Gravest first. A family of probes, such as the identities, is finding by its failed parts."""
    found = findings.of_report(_as_in_the_metrics(report, samples), period) if report else []
    failed = [line for line in _probes(samples) if line.verdict == "failed"]
    found += [
        findings.of_probe(
            line.name, line.figure[0], int(line.count or 0), samples.value("reference_sd")
        )
        for line in failed
        if not any(part.name.startswith(f"{line.name}:") for part in failed)
    ]
    found += marks.findings(samples)
    if samples.verdict("repeat_verdict") == "found":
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
    trend: GapTrend, by: str, name: str, verdict: str, tolerance: float | None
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


def _as_in_the_metrics(report: FairnessReport, samples: Samples) -> FairnessReport:
    """The page needs no token, so it names only the groups that /metrics does."""
    by = {}
    for name, dimension in report["by"].items():
        labelled = set(samples.about(by=name).choices("gap_verdict", "group"))
        groups = {group: own for group, own in dimension["groups"].items() if group in labelled}
        by[name] = dimension | {"groups": groups}
    return {**report, "by": by}


def _probes(samples: Samples) -> list[Line]:
    return [_probe(samples, name) for name in samples.choices("probe_verdict", "probe")]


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
    for name, measure in _MEASURES.items():
        verdict = samples.verdict("failure_verdict", failure=name)
        figure = samples.bounds("failure", failure=name)
        yield Line(name, verdict, figure, remark=f"{plain.FAILURES[name][1]} ({measure})")
    spread, verdict = (samples.value("repeat_sd"), None, None), samples.verdict("repeat_verdict")
    meaning = f"{plain.FAILURES[REPEAT][1]} (SD within one session)"
    yield Line("repeat variance", verdict, spread, remark=meaning)
