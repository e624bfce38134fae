"""A term's figures: its gaps by version and by month, its growth and its cost."""

import re
from collections.abc import Sequence
from datetime import date
from typing import Any, Literal

import polars as pl
import sqlalchemy as sa
from typing_extensions import TypedDict

from evenhand.assessment import OUR_GRADER, Usage
from evenhand.auditing import findings
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.sessions import NOT_REPORTED
from evenhand.fairness.settings import FairnessSettings
from evenhand.html.pages import day
from evenhand_monitor.analyses.gaps import subsets
from evenhand_monitor.analyses.term import growth, records
from evenhand_monitor.analyses.term.records import MonitorSettings
from evenhand_monitor.records.history import History
from evenhand_monitor.records.incidents import NOTE, IncidentRecord
from evenhand_monitor.records.joined import group_in
from evenhand_monitor.settings import GapSettings

BY_VERSION, BY_MONTH = ("version",), ("month", "version")
OF_SCORES = ("under_scored", "over_scored", "shape")
"""The kinds of finding in which a group's scores are wrong."""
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


def figures_of(
    connection: sa.Connection,
    rows: History,
    grader: str,
    settings: MonitorSettings,
    incidents: Sequence[IncidentRecord],
) -> TermFigures:
    versions, months = _stretches(rows, grader, settings.fairness, settings.gaps)
    steady = _unharmed(rows, [*versions, *months], incidents)
    steady = steady.filter(~pl.col("version").is_in(rescaled(versions)))
    abilities = (growth.as_ability(own, growth.evidence_for(connection, own)) for own in steady)
    return {
        "sessions": len(rows.filter("stands")),
        "students": rows.total(pl.col("student").n_unique()),
        "versions": versions,
        "months": months,
        "growth": growth.measured(abilities, settings.fairness.min_group_students),
        "cost": _cost(records.usage(connection, rows)) if grader == OUR_GRADER else None,
        "incidents": [_without_notes(own) for own in incidents],
    }


def span(stretch: Stretch) -> str:
    days = " to ".join(dict.fromkeys(map(day, (stretch["first"], stretch["last"]))))
    return f"{days}, version {stretch['version']}" if stretch["version"] else days


def rescaled(versions: Sequence[Stretch]) -> list[str]:
    """The versions during which the scale changed. That change would read as growth."""
    return [own["version"] or "" for own in versions if own["fairness"]["design"]["scales"] > 1]


def _stretches(
    rows: History, grader: str, fairness: FairnessSettings, settings: GapSettings
) -> tuple[list[Stretch], list[Stretch]]:
    """The term by version, and by month and version.

    Scores that a regrade has replaced still count against the version that gave them. The months
    share one error rate, or a long term would turn up a false finding by chance.
    """

    def judged(part: History, rules: FairnessSettings) -> Stretch:
        first, last = part.period
        report = subsets.report(part, grader, rules, settings)
        report["notes"] = [_FOR_OPERATORS.sub("", note) for note in report["notes"]]
        return {
            "version": part.distinct("version")[0] or None,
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
    rows: History, stretches: Sequence[Stretch], incidents: Sequence[IncidentRecord]
) -> History:
    """Without a version's scores of each group that it wrongs, as a gap would read as a decline."""
    endings = {(own.version, own.by, own.group): own.ending for own in incidents}
    wronged = {key for key, ending in endings.items() if ending is None}
    for stretch in stretches:
        for finding in findings.of_report(stretch["fairness"]):
            if finding.by and finding.kind in OF_SCORES:
                wronged |= {(stretch["version"] or "", finding.by, own) for own in finding.groups}
    kept = pl.lit(value=True)
    for version, by, group in wronged:
        if endings.get((version, by, group)) != "repaired":
            members = group_in(by).fill_null(NOT_REPORTED) == group
            # A crossed or pooled group has no column, so all of the version's scores go.
            touched = pl.col("version") == version
            has_column = by in rows.dimensions and not rows.filter(members).is_empty()
            kept &= ~(touched & members if has_column else touched)
    return rows.filter(kept)


def _role(rows: History) -> Role:
    if rows.total((~pl.col("stands")).sum()):
        return "replaced"
    return "regraded" if rows.total(pl.col("regraded").sum()) else "first"


def _cost(usage: Usage) -> Cost:
    return {
        "calls": usage.calls,
        "tokens": usage.prompt_tokens + usage.completion_tokens,
        "usd": None if usage.unpriced_calls else float(usage.cost_usd),
    }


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
