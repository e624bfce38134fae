"""The term's report, as it is given in JSON. The page says nothing that is not in it."""

from collections.abc import Callable, Collection, Sequence
from datetime import date, datetime
from typing import Any

import polars as pl
import sqlalchemy as sa
from typing_extensions import TypedDict

from evenhand.assessment import OUR_GRADER
from evenhand.auditing import findings, incident_wording
from evenhand.events.internal import now
from evenhand.fairness.sentences import listed, overall_verdict
from evenhand.probes.battery import REPEAT
from evenhand.probes.evidence import ProbeStatus
from evenhand_monitor.analyses.term import records, unknown
from evenhand_monitor.analyses.term.figures import Stretch, TermFigures, figures_of, span
from evenhand_monitor.analyses.term.records import MonitorSettings
from evenhand_monitor.records import candidates, history
from evenhand_monitor.records.incidents import IncidentRecord, corrected, is_outside, of_grader
from evenhand_monitor.records.other_services import results

NOT_A_CAUSE = (
    "This is not proof that tutoring caused the change. There is no comparison group, students "
    "also learn in class, and they choose how often to come."
)


class Accuracy(TypedDict):
    """How close one version's scores are to the same students' tests."""

    version: str | None
    students: int
    r: float | None
    rmse: float | None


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
    unrepaired: list[str]
    """A sentence for each incident that is open."""
    accuracy: list[Accuracy]
    probes: list[ProbeStatus]
    outside: bool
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
    shown: Callable[[history.History, TermFigures], TermFigures] = lambda _, exact: exact,
) -> TermReport:
    """Every sentence is made from the figures that `shown` gives for the exact ones."""
    grader, settings = records.chosen(connection, term, grader), MonitorSettings.read(connection)
    days, ours, outside = settings.gaps.reference_days, grader == OUR_GRADER, is_outside(grader)
    rows = history.read(connection, grader, days, term.first, term.last)
    incidents, corrections = _incidents(connection, term, grader, rows)
    rows = records.labelled(rows, corrections)
    figures = shown(rows, figures_of(connection, rows, grader, settings, incidents))
    probes = records.probes(connection, grader, settings.probe_stale_hours)
    latest = {(own["version"], own["by"], own["group"]): own for own in figures["incidents"]}
    repaired = {key: own for key, own in latest.items() if own["ending"] == "repaired"}
    found = _findings(figures["versions"], figures["months"], probes, repaired.keys())
    unrepaired = [own for own in figures["incidents"] if own["ending"] is None]
    verdict = "repaired" if repaired else _verdict(figures["versions"])
    # A pause for one of the term's incidents may have begun after the term.
    until = max([term.end, *(entry.at for own in incidents for entry in own.log)])
    pauses = [] if outside else results.pauses(connection, term.start, until)
    report: TermReport = {
        "first": term.first,
        "last": term.last,
        "written_at": now(),
        "grader": grader,
        "verdict": "found" if found or unrepaired else verdict,
        "findings": found,
        "repaired": [_about(own) for own in repaired.values()],
        "unrepaired": [_about(own) for own in unrepaired],
        **figures,
        "accuracy": [_accuracy(own) for own in figures["versions"]],
        "probes": probes,
        "outside": outside,
        "pauses": [{"since": own["since"], "until": own["until"]} for own in pauses],
        "regrades": results.regrades_by_version(connection, term.start, term.end) if ours else [],
        "appeals": dict(results.appeal_outcomes(connection, term.start, term.end))
        if ours
        else None,
        "caution": NOT_A_CAUSE,
        "unknown": [],
    }
    report["unknown"] = [
        *unknown.of_fairness(figures, probes, settings.fairness),
        *unknown.of_growth(figures, found),
    ]
    on_trial = {own.name for own in candidates.listed(connection)}  # no student saw their scores
    if others := [
        own for own in records.graders(connection, term) if own not in {grader, *on_trial}
    ]:
        report["unknown"].append(
            f"Other graders were at work, and are not covered: {listed(others)}."
        )
    return report


def _incidents(
    connection: sa.Connection, term: records.Term, grader: str, rows: history.History
) -> tuple[list[IncidentRecord], set[str]]:
    """The term's, oldest first; and the sessions that were corrected for them.

    An outside grader's corrections can leave no score of the incident's version in the term.
    """
    numbers = {own.id for own in records.incidents(connection, term, grader)}
    found, corrections = [], set()
    for own in reversed(of_grader(connection, grader)):
        in_scope = (own.first_day or term.last) <= term.last and (
            own.ended_at or term.end
        ) >= term.start
        mended = corrected(connection, own) if in_scope else []
        touched = mended and not rows.filter(pl.col("session_id").is_in(mended)).is_empty()
        if own.id in numbers or own.follows in numbers or touched:
            found.append(own)
            corrections.update(mended)
    return found, corrections


def _verdict(versions: Sequence[Stretch]) -> str:
    """Where nothing was found."""
    reports = [own["fairness"] for own in versions]
    cleared = all(
        overall_verdict(r) == "within_tolerance" and not r["scale_mismatch"] for r in reports
    )
    return "within_tolerance" if cleared else "not_enough_evidence"


def _accuracy(stretch: Stretch) -> Accuracy:
    own = stretch["fairness"]
    r, rmse = own["agreement"].get("r"), own["agreement"].get("rmse")
    return {"version": stretch["version"], "students": own["students"], "r": r, "rmse": rmse}


def _about(incident: dict[str, Any]) -> str:
    harm = "is scored too low"
    if incident["ending"]:
        harm = "was scored too low, and the affected sessions were given new scores"
    return f"{incident['group']} ({incident['by']}) {harm}. {incident_wording.status(incident)}"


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
    mended = {(version or None, by) for version, by, _ in repaired}
    for stretch in (*versions, *months):
        for finding in findings.of_report(
            stretch["fairness"], f"in the sessions of {span(stretch)}"
        ):
            harm = "under_scored" if finding.kind == "shape" else finding.kind
            about = {
                (stretch["version"], finding.by, harm, name)
                for name in finding.groups or [finding.title]
            }
            is_mirror = harm == "over_scored" and (stretch["version"], finding.by) in mended
            if not (about <= known or is_mirror):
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
