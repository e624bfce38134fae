"""The term's report, as it is given in JSON. The page says nothing that is not in it."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any

import polars as pl
import sqlalchemy as sa
from typing_extensions import TypedDict

from evenhand.assessment import OUR_GRADER
from evenhand.auditing import findings
from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.sentences import counted, listed, overall_verdict, shown_groups
from evenhand.fairness.settings import FairnessSettings
from evenhand.html.pages import day
from evenhand.probes.battery import REPEAT
from evenhand.probes.evidence import ProbeStatus
from evenhand.stats.growth import SHORTEST_DAYS
from evenhand_monitor.analyses.gaps import subsets
from evenhand_monitor.analyses.term import growth, records
from evenhand_monitor.records import history
from evenhand_monitor.records.other_services import results
from evenhand_monitor.settings import GapSettings

NOT_A_CAUSE = (
    "This is not proof that tutoring caused the change. There is no comparison group, students "
    "also learn in class, and they choose how often to come."
)


class Stretch(TypedDict):
    version: str | None
    first: date
    last: date
    sessions: int
    fairness: FairnessReport


def _stretches(
    rows: pl.DataFrame, grader: str, fairness: FairnessSettings, settings: GapSettings
) -> tuple[list[Stretch], list[Stretch]]:
    """The term by version, and by month and version.

    Scores that a regrade has replaced still count against the version that gave them. A session
    that no version judged, such as an ineligible one, goes with the version before it. The months
    share one error rate, or a long term would turn up a false finding by chance.
    """

    def judged(part: pl.DataFrame, rules: FairnessSettings) -> Stretch:
        first, last = subsets.period(part)
        return {
            "version": part["version"][0] or None,
            "first": first.date(),
            "last": last.date(),
            "sessions": len(part),
            "fairness": subsets.report(part, grader, rules, settings),
        }

    was_judged = (pl.col("version") != "") | pl.col("score").is_not_null()
    rows = rows.with_columns(
        version=pl.when(was_judged).then("version").forward_fill().backward_fill().fill_null(""),
        month=pl.from_epoch(pl.col("ended_at").floor().cast(pl.Int64)).dt.truncate("1mo"),
    )
    versions, months = rows.partition_by("version"), rows.partition_by("month", "version")
    stricter = fairness.model_copy(update={"gap_alpha": fairness.gap_alpha / len(months)})
    return [judged(own, fairness) for own in versions], [judged(own, stricter) for own in months]


class TermReport(TypedDict):
    first: date
    last: date
    written_at: datetime
    grader: str
    sessions: int
    students: int
    verdict: str
    """`found`, `within_tolerance` or `not_enough_evidence`."""
    findings: list[findings.WordedFinding]
    versions: list[Stretch]
    months: list[Stretch]
    probes: list[ProbeStatus]
    incidents: list[dict[str, Any]]
    pauses: list[dict[str, Any]]
    regrades: list[dict[str, Any]]
    appeals: dict[str, int] | None
    """By outcome. Null for an outside grader, whose appeals do not come here."""
    growth: growth.Growth
    caution: str
    unknown: list[str]


def written(connection: sa.Connection, term: records.Term, grader: str | None = None) -> TermReport:
    graders, period = records.graders(connection, term), f"from {term.first} to {term.last}"
    if not graders:
        raise InputError(f"The monitor has no session {period}.")
    if (grader := grader or graders[0]) not in graders:
        raise InputError(f"{grader!r} has no session {period}. These have: {', '.join(graders)}.")
    rules, settings, ours = FairnessSettings.load(), GapSettings.load(), grader == OUR_GRADER
    rows = history.read(connection, grader, settings.reference_days, term.first, term.last)
    versions, months = _stretches(rows, grader, rules, settings)
    probes = records.probes(connection, grader)
    found = _findings(versions, months, probes)
    reports = [own["fairness"] for own in versions]
    cleared = all(
        overall_verdict(r) == "within_tolerance" and not r["scale_mismatch"] for r in reports
    )
    steady = rows.filter(~pl.col("version").is_in(_rescaled(versions)))
    report: TermReport = {
        "first": term.first,
        "last": term.last,
        "written_at": now(),
        "grader": grader,
        "sessions": len(rows.filter("stands")),
        "students": rows["student"].n_unique(),
        "verdict": "found" if found else "within_tolerance" if cleared else "not_enough_evidence",
        "findings": found,
        "versions": versions,
        "months": months,
        "probes": probes,
        "incidents": [
            own.model_dump(mode="json", exclude={"explanation"})
            for own in records.incidents(connection, term, grader)
        ],
        "pauses": results.pauses(connection, term.start, term.end),
        "regrades": results.regrades_by_version(connection, term.start, term.end) if ours else [],
        "appeals": dict(results.appeal_outcomes(connection, term.start, term.end))
        if ours
        else None,
        "growth": growth.measured(steady, rules.min_group_students),
        "caution": NOT_A_CAUSE,
        "unknown": [],
    }
    report["unknown"] = [*_unknown_of_fairness(report, rules), *_unknown_of_growth(report)]
    if others := [name for name in graders if name != grader]:
        report["unknown"].append(
            f"Other graders were at work, and are not covered: {listed(others)}."
        )
    return report


def _rescaled(versions: Sequence[Stretch]) -> list[str]:
    """The versions during which the scale changed. That change would read as growth."""
    return [own["version"] or "" for own in versions if own["fairness"]["design"]["scales"] > 1]


def span(stretch: Stretch) -> str:
    days = " to ".join(dict.fromkeys(map(day, (stretch["first"], stretch["last"]))))
    return f"{days}, version {stretch['version']}" if stretch["version"] else days


def _findings(
    versions: Sequence[Stretch], months: Sequence[Stretch], probes: Sequence[ProbeStatus]
) -> list[findings.WordedFinding]:
    """Each version's; then what only a month shows, as a short gap can vanish in a long term."""
    found = []
    known: set[tuple[object, ...]] = set()
    for stretch in (*versions, *months):
        for finding in findings.of_report(
            stretch["fairness"], f"in the sessions of {span(stretch)}"
        ):
            harm = "under_scored" if finding.kind == "shape" else finding.kind
            about = {
                (stretch["version"], finding.by, harm, name)
                for name in finding.groups or [finding.title]
            }
            if not about <= known:
                known |= about
                found.append(finding)
    sd = versions[-1]["fairness"]["reference_sd"]
    failed = [probe for probe in probes if probe.outcome == "failed" and ":" not in probe.probe]
    found += [
        findings.of_failure(REPEAT)
        if probe.probe == REPEAT
        else findings.of_probe(
            probe.probe, probe.shift.estimate if probe.shift else None, probe.pairs, sd
        )
        for probe in failed
    ]
    return sorted(found, key=lambda finding: finding.rank)


def _unknown_of_fairness(report: TermReport, rules: FairnessSettings) -> Iterator[str]:
    for stretch in report["versions"]:
        own = stretch["fairness"]
        undecided = [
            f"{name} ({by})"
            for by, dimension in own["by"].items()
            for name, group in shown_groups(dimension).items()
            if group["verdict"] == "not_enough_evidence"
        ]
        if undecided:
            yield f"{span(stretch)}: there is not enough evidence on {listed(undecided)}."
        if own["used"] < own["rows"] or not own["by"]:
            yield (
                f"{span(stretch)}: {own['used']:,} of {counted(stretch['sessions'], 'session')} "
                "had both a score and a test. The verdicts say nothing of the rest, nor of "
                "students whose group is not known."
            )
        if own["scale_mismatch"]:
            yield (
                f"{span(stretch)}: scores and tests seem to be on different scales, so no "
                "gap can be believed."
            )
        yield from (f"{span(stretch)}: {note}" for note in own["notes"])
    yield f"Groups of under {rules.min_group_students} students are not named, and have no verdict."
    yield "The test is taken on trust. A grader that shares the test's bias shows no gap."
    if undecided := [
        p.probe for p in report["probes"] if p.outcome == "open" and ":" not in p.probe
    ]:
        yield (
            "These probes have no verdict: "
            f"{listed([name.replace('_', ' ') for name in undecided])}."
        )
    yield (
        "Probes are shown as they stand today. How they stood during the term is not kept."
        if report["probes"]
        else "No probe has run on this grader."
    )
    yield (
        "An incident is kept for each under-scored group. Other alerts, and who was paged, are "
        "not known here; nor is an incident or a pause that ended under Evenhand 0.2.0."
    )


def _unknown_of_growth(report: TermReport) -> Iterator[str]:
    scored, overall = report["growth"]["students_scored"], report["growth"]["overall"]
    rule = (
        f"four scored sessions in a subject, the middle ones {SHORTEST_DAYS} days "
        "apart under one version"
    )
    if overall is None:
        yield f"Growth is not known. Too few students have {rule}."
    elif left := scored - overall["students"]:
        yield (
            f"Growth is not known for {left:,} of {counted(scored, 'student')}, who "
            f"lack {rule}. They may differ from those who stayed."
        )
    if _rescaled(report["versions"]):
        yield "Growth leaves out the scores of a version during which the scale changed."
    if any(stretch["version"] is None for stretch in report["versions"]):
        yield (
            "Some scores name no version. If that grader changed during the term, the "
            "change reads as growth."
        )
    yield "Growth is in the grader's own scores, and its intervals take students to be independent."
