"""The term's report and a month's gaps as they are shown: whole months, in steps of ten."""

from datetime import date
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from evenhand.auditing.inexact import as_rounded
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.settings import FairnessSettings
from evenhand.store import Store
from evenhand_monitor.analyses.gaps import subsets
from evenhand_monitor.analyses.term import records
from evenhand_monitor.analyses.term.figures import BY_MONTH, BY_VERSION, Stretch, TermFigures
from evenhand_monitor.analyses.term.records import MonitorSettings, Term
from evenhand_monitor.analyses.term.report import TermReport, written
from evenhand_monitor.publishing.periods import EVERYONE, ShownPeriods, findings_in, sketches
from evenhand_monitor.publishing.steps import rounded
from evenhand_monitor.records import history

_DAY = TypeAdapter(date)
_OF_AN_INCIDENT = ("evidence", "repair")


def report(store: Store, asked: Term, grader: str | None = None) -> TermReport:
    term = asked.in_whole_months()
    with store.transaction() as connection:
        settings, grader = (
            MonitorSettings.read(connection),
            records.chosen(connection, term, grader),
        )
        shown = ShownPeriods(connection, grader, settings.digest)
        found = written(connection, term, grader, partial(_in_steps, shown, settings.fairness))
    _save(store, shown)
    return found


def month(store: Store, grader: str, day: date) -> FairnessReport:
    """Of the scores that stand, in the month that holds this day."""
    term = Term(day, day).in_whole_months()
    with store.transaction() as connection:
        settings = MonitorSettings.read(connection)
        shown = ShownPeriods(connection, grader, settings.digest)
        rows = history.read(connection, grader, settings.gaps.reference_days, term.first, term.last)
    rows = rows.filter("stands")
    exact = subsets.report(rows, grader, settings.fairness, settings.gaps)
    if rows.is_empty():
        return exact
    found = shown.gaps(rows, exact, settings.fairness)
    _save(store, shown)
    return found


def _save(store: Store, shown: ShownPeriods) -> None:
    if shown.unsaved:
        with store.transaction(writes=True) as connection:
            shown.save(connection)


def _in_steps(
    shown: ShownPeriods, settings: FairnessSettings, rows: history.History, exact: TermFigures
) -> TermFigures:
    splits = exact["growth"]["by_group"].items()
    places = {(by, name) for by, split in splits for name in split["shown"]}
    places |= {(own["by"], own["group"]) for own in exact["incidents"]}
    students = sketches(rows, places, settings)

    verdicts = [f"{own['version']} {own['role']}" for own in exact["versions"]]
    for stretch in (*exact["versions"], *exact["months"]):
        verdicts += findings_in(stretch["fairness"], settings)

    def stretches(own: list[Stretch], parts: tuple[str, ...]) -> list[Any]:
        return [
            rounded(stretch) | {"fairness": shown.gaps(part, stretch["fairness"], settings)}
            for stretch, part in zip(own, rows.partition_by(parts), strict=True)
        ]

    def step(**_: bool) -> Any:
        figures = rounded(exact | {"incidents": []})
        figures["versions"] = stretches(exact["versions"], BY_VERSION)
        figures["months"] = stretches(exact["months"], BY_MONTH)
        for by, split in splits:
            for name, change in split["shown"].items():
                own = shown.held(
                    f"growth {by} {name}", students[by, name], partial(rounded, change), verdicts
                )
                figures["growth"]["by_group"][by]["shown"][name] = own
        return figures

    found: TermFigures = as_rounded(shown.held("term", students[EVERYONE], step, verdicts))
    for stretch in (*found["versions"], *found["months"]):
        stretch["first"] = _DAY.validate_python(stretch["first"])
        stretch["last"] = _DAY.validate_python(stretch["last"])
    for own in exact["incidents"]:
        figures = rounded({name: own[name] for name in _OF_AN_INCIDENT}, rough=True)
        stage = f"{own['ending']}; {own['repair'] and own['repair']['waiting_for']}"
        group = students[own["by"], own["group"]]
        held = shown.held(f"incident {own['id']}", group, partial(rounded, figures), [stage])
        found["incidents"].append(own | held | {"rounded": True})
    return found
