"""The term's report, as it is given in JSON. The page says nothing that is not in it."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date, datetime
from typing import Any, Literal

import polars as pl
import sqlalchemy as sa
from typing_extensions import TypedDict

from evenhand.assessment import OUR_GRADER, Usage
from evenhand.auditing import findings
from evenhand.auditing.explanations import dated
from evenhand.events.internal import now
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.sentences import counted, listed, overall_verdict, shown_groups
from evenhand.fairness.sessions import NOT_REPORTED
from evenhand.fairness.settings import FairnessSettings
from evenhand.html.pages import day
from evenhand.probes.battery import REPEAT
from evenhand.probes.evidence import ProbeStatus
from evenhand.stats.growth import SHORTEST_DAYS
from evenhand_monitor.analyses.gaps import subsets
from evenhand_monitor.analyses.term import growth, records
from evenhand_monitor.analyses.term.records import MonitorSettings
from evenhand_monitor.records import candidates, history
from evenhand_monitor.records.incidents import NOTE, IncidentRecord
from evenhand_monitor.records.joined import dimensions_of
from evenhand_monitor.records.other_services import results
from evenhand_monitor.settings import GapSettings

NOT_A_CAUSE = (
    "This is not proof that tutoring caused the change. There is no comparison group, students "
    "also learn in class, and they choose how often to come."
)
BY_VERSION, BY_MONTH = ("version",), ("month", "version")
_OF_SCORES = ("under_scored", "over_scored", "shape")
_FOR_OPERATORS = re.compile(r" ?\([^()]*(?:--[a-z]|EVENHAND_)[^()]*\)|: see EVENHAND_\w+")

Role = Literal["first", "replaced", "regraded"]


class Stretch(TypedDict):
    version: str | None
    role: Role
    """`replaced` if a regrade has replaced some of these scores, `regraded` if it gave some."""
    first: date
    last: date
    sessions: int
    fairness: FairnessReport


class Cost(TypedDict):
    """Of grading and regrading the term's sessions."""

    calls: int
    tokens: int
    usd: float | None
    """Null if a model's price is not known."""


class Accuracy(TypedDict):
    """How close one version's scores are to the same students' tests."""

    version: str | None
    students: int
    r: float | None
    rmse: float | None


class TermFigures(TypedDict):
    """The parts of the report that could give a student away."""

    sessions: int
    students: int
    versions: list[Stretch]
    months: list[Stretch]
    growth: growth.Growth
    cost: Cost | None
    """Null for an outside grader."""
    incidents: list[dict[str, Any]]


class TermReport(TermFigures):
    first: date
    last: date
    written_at: datetime
    grader: str
    verdict: str
    """`found`, `repaired`, `within_tolerance` or `not_enough_evidence`."""
    findings: list[findings.WordedFinding]
    """Those that have not been repaired."""
    repaired: list[str]
    accuracy: list[Accuracy]
    probes: list[ProbeStatus]
    pauses: list[dict[str, Any]]
    regrades: list[dict[str, Any]]
    appeals: dict[str, int] | None
    """By outcome. Null for an outside grader, whose appeals do not come here."""
    caution: str
    unknown: list[str]


def written(
    connection: sa.Connection,
    term: records.Term,
    grader: str | None = None,
    shown: Callable[[pl.DataFrame, TermFigures], TermFigures] = lambda _, exact: exact,
) -> TermReport:
    """Every sentence is made from the figures that `shown` gives for the exact ones."""
    grader, settings = records.chosen(connection, term, grader), MonitorSettings.read(connection)
    ours, incidents = grader == OUR_GRADER, records.incidents(connection, term, grader)
    days = settings.gaps.reference_days
    rows = _labelled(history.read(connection, grader, days, term.first, term.last))
    figures = shown(rows, _figures(connection, rows, grader, settings, incidents))
    probes = records.probes(connection, grader, settings.probe_stale_hours)
    latest = {(own["version"], own["by"], own["group"]): own for own in figures["incidents"]}
    repaired = {key: own for key, own in latest.items() if own["ending"] == "repaired"}
    found = _findings(figures["versions"], figures["months"], probes, repaired.keys())
    # A pause for one of the term's incidents may have begun after the term.
    until = max([term.end, *(entry.at for own in incidents for entry in own.log)])
    report: TermReport = {
        "first": term.first,
        "last": term.last,
        "written_at": now(),
        "grader": grader,
        "verdict": "found" if found else "repaired" if repaired else _verdict(figures["versions"]),
        "findings": found,
        "repaired": [_about_repair(own) for own in repaired.values()],
        **figures,
        "accuracy": [_accuracy(own) for own in figures["versions"]],
        "probes": probes,
        "pauses": [
            {"since": own["since"], "until": own["until"]}
            for own in results.pauses(connection, term.start, until)
        ],
        "regrades": results.regrades_by_version(connection, term.start, term.end) if ours else [],
        "appeals": dict(results.appeal_outcomes(connection, term.start, term.end))
        if ours
        else None,
        "caution": NOT_A_CAUSE,
        "unknown": [],
    }
    report["unknown"] = [
        *_unknown_of_fairness(report, settings.fairness),
        *_unknown_of_growth(report),
    ]
    on_trial = {own.name for own in candidates.listed(connection)}  # no student saw their scores
    if others := [
        own for own in records.graders(connection, term) if own not in {grader, *on_trial}
    ]:
        report["unknown"].append(
            f"Other graders were at work, and are not covered: {listed(others)}."
        )
    return report


def _labelled(rows: pl.DataFrame) -> pl.DataFrame:
    """A session that no version judged, such as an ineligible one, goes with the one before it."""
    was_judged = (pl.col("version") != "") | pl.col("score").is_not_null()
    return rows.with_columns(
        version=pl.when(was_judged).then("version").forward_fill().backward_fill().fill_null(""),
        month=pl.from_epoch(pl.col("ended_at").floor().cast(pl.Int64)).dt.truncate("1mo"),
        regraded=pl.col("stands") & (pl.len().over("session_id") > 1),
    )


def _figures(
    connection: sa.Connection,
    rows: pl.DataFrame,
    grader: str,
    settings: MonitorSettings,
    incidents: Sequence[IncidentRecord],
) -> TermFigures:
    versions, months = _stretches(rows, grader, settings.fairness, settings.gaps)
    steady = _unharmed(rows, [*versions, *months], incidents)
    steady = steady.filter(~pl.col("version").is_in(_rescaled(versions)))
    abilities = growth.as_ability(steady, growth.evidence_for(connection, steady))
    return {
        "sessions": len(rows.filter("stands")),
        "students": rows["student"].n_unique(),
        "versions": versions,
        "months": months,
        "growth": growth.measured(abilities, settings.fairness.min_group_students),
        "cost": _cost(records.usage(connection, rows)) if grader == OUR_GRADER else None,
        "incidents": [_without_notes(own) for own in incidents],
    }


def _stretches(
    rows: pl.DataFrame, grader: str, fairness: FairnessSettings, settings: GapSettings
) -> tuple[list[Stretch], list[Stretch]]:
    """The term by version, and by month and version.

    Scores that a regrade has replaced still count against the version that gave them. The months
    share one error rate, or a long term would turn up a false finding by chance.
    """

    def judged(part: pl.DataFrame, rules: FairnessSettings) -> Stretch:
        first, last = subsets.period(part)
        report = subsets.report(part, grader, rules, settings)
        report["notes"] = [_FOR_OPERATORS.sub("", note) for note in report["notes"]]
        return {
            "version": part["version"][0] or None,
            "role": _role(part),
            "first": first.date(),
            "last": last.date(),
            "sessions": len(part),
            "fairness": report,
        }

    versions, months = rows.partition_by(BY_VERSION), rows.partition_by(BY_MONTH)
    stricter = fairness.model_copy(update={"gap_alpha": fairness.gap_alpha / len(months)})
    return [judged(own, fairness) for own in versions], [judged(own, stricter) for own in months]


def _unharmed(
    rows: pl.DataFrame, stretches: Sequence[Stretch], incidents: Sequence[IncidentRecord]
) -> pl.DataFrame:
    """Without a version's scores of each group that it wrongs, as a gap would read as a decline."""
    endings = {(own.version, own.by, own.group): own.ending for own in incidents}
    wronged = {key for key, ending in endings.items() if ending is None}
    for stretch in stretches:
        for finding in findings.of_report(stretch["fairness"]):
            if finding.by and finding.kind in _OF_SCORES:
                wronged |= {(stretch["version"] or "", finding.by, own) for own in finding.groups}
    dimensions, kept = dimensions_of(rows), pl.repeat(value=True, n=len(rows), eager=True)
    for version, by, group in wronged:
        if endings.get((version, by, group)) != "repaired":
            members = dimensions[by].fill_null(NOT_REPORTED) == group if by in dimensions else None
            # A crossed or pooled group has no column, so all of the version's scores go.
            touched = rows["version"] == version
            kept &= ~(touched & members if members is not None and members.any() else touched)
    return rows.filter(kept)


def _role(rows: pl.DataFrame) -> Role:
    if not rows["stands"].all():
        return "replaced"
    return "regraded" if rows["regraded"].any() else "first"


def _verdict(versions: Sequence[Stretch]) -> str:
    """Where nothing was found."""
    reports = [own["fairness"] for own in versions]
    cleared = all(
        overall_verdict(r) == "within_tolerance" and not r["scale_mismatch"] for r in reports
    )
    return "within_tolerance" if cleared else "not_enough_evidence"


def _cost(usage: Usage) -> Cost:
    return {
        "calls": usage.calls,
        "tokens": usage.prompt_tokens + usage.completion_tokens,
        "usd": None if usage.unpriced_calls else float(usage.cost_usd),
    }


def _accuracy(stretch: Stretch) -> Accuracy:
    own = stretch["fairness"]
    r, rmse = own["agreement"].get("r"), own["agreement"].get("rmse")
    return {"version": stretch["version"], "students": own["students"], "r": r, "rmse": rmse}


def _without_notes(incident: IncidentRecord) -> dict[str, Any]:
    """What people on call typed, and their names, are not for a board."""
    when_and_what = {"at", "kind"}
    own = incident.model_dump(mode="json", exclude={"explanation", "acknowledged", "log"})
    taken = incident.acknowledged
    own["acknowledged"] = taken and taken.model_dump(mode="json", include=when_and_what)
    own["log"] = [
        entry.model_dump(mode="json", include=when_and_what)
        for entry in incident.log
        if entry.kind != NOTE
    ]
    return own


def _about_repair(incident: dict[str, Any]) -> str:
    return (
        f"{incident['group']} ({incident['by']}) was scored too low. The affected sessions were "
        f"graded again, and the repair was complete on {dated(incident['ended_at'])}."
    )


def _rescaled(versions: Sequence[Stretch]) -> list[str]:
    """The versions during which the scale changed. That change would read as growth."""
    return [own["version"] or "" for own in versions if own["fairness"]["design"]["scales"] > 1]


def span(stretch: Stretch) -> str:
    days = " to ".join(dict.fromkeys(map(day, (stretch["first"], stretch["last"]))))
    return f"{days}, version {stretch['version']}" if stretch["version"] else days


def _findings(
    versions: Sequence[Stretch],
    months: Sequence[Stretch],
    probes: Sequence[ProbeStatus],
    repaired: Collection[tuple[str, str, str]],
) -> list[findings.WordedFinding]:
    """Each version's; then what only a month shows, as a short gap can vanish in a long term.

    `repaired` holds the version, dimension and group of each gap that no longer stands.
    """
    found = []
    known: set[tuple[object, ...]] = {
        (version or None, by, "under_scored", group) for version, by, group in repaired
    }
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
                f"{span(stretch)}: about {own['used']:,} of {stretch['sessions']:,} sessions "
                "had both a score and a test. The verdicts say nothing of the rest, nor of "
                "students whose group is not known."
            )
        if own["scale_mismatch"]:
            yield (
                f"{span(stretch)}: scores and tests seem to be on different scales, so no "
                "gap can be believed."
            )
        yield from (f"{span(stretch)}: {note}" for note in own["notes"])
    yield (
        "Counts of students and sessions are rounded down to a ten, and a figure can be up to nine "
        "students out of date, so that no one student can be picked out."
    )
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
    if any(own.kind in _OF_SCORES for own in report["findings"]) or any(
        own["ending"] is None for own in report["incidents"]
    ):
        yield "Growth leaves out the scores of groups that were scored unfairly, until a repair."
    if _rescaled(report["versions"]):
        yield "Growth leaves out the scores of a version during which the scale changed."
    if any(stretch["version"] is None for stretch in report["versions"]):
        yield (
            "Some scores name no version. If that grader changed during the term, the "
            "change reads as growth."
        )
    yield "Growth is in the grader's own scores, and its intervals take students to be independent."
