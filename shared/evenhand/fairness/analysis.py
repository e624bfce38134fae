"""The monitor's analysis of a whole table at once."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from evenhand.errors import InputError
from evenhand.fairness import sessions as groups
from evenhand.fairness.backtest import Replay
from evenhand.fairness.cohort import Cohort
from evenhand.fairness.evidence import SESSIONS_SEEN, GapEvidence, report_on
from evenhand.fairness.report import Explanation, FairnessReport, ShapeAlert
from evenhand.fairness.sentences import every_group
from evenhand.fairness.sessions import Codes, Labels, Sessions
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.shape import FEWEST
from evenhand.fairness.table import ScoreTable
from evenhand.stats.sequences import Floats

_LARGEST = 1e100


def analyse(
    table: ScoreTable, settings: FairnessSettings | None = None, *, backtest: bool = False
) -> FairnessReport:
    """The fairness report.

    Restarts and drift need an order: that of `ended_at`, or with `backtest` that of the rows.
    Without either, the order of the rows changes nothing but the spelling of names.
    """
    settings = settings or FairnessSettings.load()
    given, notes = table.tidied(settings)
    sessions = given = _centred(given)
    if given.ended_at is not None:
        sessions = given.take(_by_time(given))
    ordered = backtest or given.ended_at is not None
    unscored = int(np.isnan(sessions.score).sum())
    unmatched = len(sessions) - unscored - int(sessions.comparable.sum())
    evidence = GapEvidence.of(
        Cohort.of(sessions, ordered=ordered),
        sessions.latest(SESSIONS_SEEN) if ordered else sessions,
        {"missing score": unscored, "missing reference": unmatched},
        ordered=ordered,
    )
    report = report_on(evidence, settings)
    report["notes"][:0] = notes + _unused_settings(table, settings)
    if backtest:
        report["alerts"] = Replay(given, settings).alerts()
        report["shape_alerts"] = _shape_alerts(given, settings)
    return report


def screened(
    table: ScoreTable, settings: FairnessSettings, *, backtest: bool = False
) -> ScoreTable:
    """The table with NaN for each reference, first or second, that `analyse` does not compare."""
    given = table.tidied(settings)[0]
    order = _by_time(given)
    ordered = backtest or given.ended_at is not None
    cohort = Cohort.of(_centred(given).take(order), ordered=ordered)

    def kept(values: Floats, judged: Floats) -> Floats:
        rows, found = order[cohort.rows[np.isfinite(judged)]], np.full(len(values), np.nan)
        found[rows] = values[rows]
        return found

    table = replace(table, reference=kept(given.reference, cohort.sessions.reference))
    second, judged = given.second_reference, cohort.sessions.second_reference
    if second is None or judged is None:
        return table
    return replace(table, second_reference=kept(second, judged))


def explain(
    table: ScoreTable,
    report: FairnessReport,
    columns: Mapping[str, Labels],
    settings: FairnessSettings,
) -> list[Explanation]:
    """One for each group that the table's report finds under-scored."""
    from evenhand.fairness.explaining.explanation import inquire, under_scored

    given = _centred(table.tidied(settings)[0])
    order = _by_time(given)
    sessions, columns = given.take(order), {name: own.take(order) for name, own in columns.items()}
    found = under_scored(report)
    return [inquire(sessions, columns, target, settings).explanation for target, _ in found]


def _shape_alerts(sessions: Sessions, settings: FairnessSettings) -> list[ShapeAlert]:
    """Each look takes a whole report, so there is one whenever the rows have grown by half."""
    found: dict[tuple[str, str, str], ShapeAlert] = {}
    rows, nobody = len(sessions), sessions.take(slice(0))
    while rows >= 2 * FEWEST:  # backwards, so that the earliest look is kept
        cohort = Cohort.of(sessions.take(slice(rows)), ordered=True)
        report = report_on(GapEvidence.of(cohort, nobody, {}, ordered=True), settings)
        for by, name, group in every_group(report):
            for kind in (own["kind"] for own in group["shape"]):
                found[by, name, kind] = {"by": by, "group": name, "kind": kind, "row": rows}
        rows = rows * 2 // 3
    return sorted(found.values(), key=lambda alert: alert["row"])


def _by_time(sessions: Sessions) -> Codes:
    if sessions.ended_at is None:
        return np.arange(len(sessions))
    return np.argsort(np.nan_to_num(sessions.ended_at, nan=-np.inf), kind="stable")


def _centred(sessions: Sessions) -> Sessions:
    """No figure depends on the origin, and sums of squares far from it lose their digits."""
    known = sessions.reference[sessions.comparable]
    if np.abs(np.append(known, sessions.score[sessions.comparable])).max(initial=0) > _LARGEST:
        raise InputError(f"A score or reference is beyond {_LARGEST:.0e}, which cannot be a score.")
    origin = float(np.median(known)) if known.size else 0
    draft, second = sessions.draft, sessions.second_reference
    return replace(
        sessions,
        score=sessions.score - origin,
        reference=sessions.reference - origin,
        draft=None if draft is None else draft - origin,
        second_reference=None if second is None else second - origin,
    )


def _unused_settings(table: ScoreTable, settings: FairnessSettings) -> list[str]:
    known = {groups.fold(by) for by in table.groups}
    known |= {groups.fold(by) for by in groups.crossings(table.groups, settings.intersections)}
    named = [*settings.reference_groups, *(by for bys in settings.intersections for by in bys)]
    return [
        f"A reference group or intersection names {by}, which is not among the dimensions."
        for by in dict.fromkeys(named)
        if groups.fold(by) not in known
    ]
