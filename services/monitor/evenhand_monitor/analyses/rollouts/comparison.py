"""A candidate against the grader in force, on the sessions that both have graded.

Whatever a session's two scores share, such as the student's ability and the test's error, drops
out of their difference. So a change is known far sooner than either grader's own figure. Every
interval behind a verdict is a confidence sequence, and stays valid however often one compares.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, Literal, NamedTuple

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel, Field

from evenhand.assessment import Usage
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.settings import FairnessSettings
from evenhand.probes.battery import REPEAT, USUAL_REFERENCE_SD
from evenhand.results.regrades import GradingCost
from evenhand.stats import accuracy, sequences
from evenhand.store.tables.monitor import observed_scores
from evenhand_monitor.analyses.gaps.series import Series
from evenhand_monitor.analyses.rollouts.twins import Readings
from evenhand_monitor.records import joined
from evenhand_monitor.records.candidates import RegisteredCandidate
from evenhand_monitor.records.joined import Joined, frame_of
from evenhand_monitor.records.other_services import rollout_work

_MOST_PAIRS = 10_000
Direction = Literal["better", "worse", "same", "not_enough_evidence"]
# Else a run of identical differences would pass for certainty.
_LEAST_SD_OF_ERRORS, _LEAST_SD_OF_SHARES = 0.05, 0.1


class PairedSession(NamedTuple):
    """`candidate` has the student's test and groups, which are the same for both."""

    candidate: Joined
    score_in_force: float | None
    usage_in_force: Usage
    usage: Usage


def read(
    connection: sa.Connection, candidate: RegisteredCandidate, in_force: str | None, days: int
) -> list[PairedSession]:
    """The latest sessions that both have graded."""
    seen, whose = observed_scores.c, (candidate.name, candidate.version)
    its = sa.select(seen.session_id, seen.revision, seen.student_key)
    its = its.filter_by(grader=candidate.name, version=candidate.version)
    latest = connection.execute(its.order_by(seen.judged_at.desc()).limit(_MOST_PAIRS)).all()
    revisions = {row.session_id: row.revision for row in latest}
    ours = rollout_work.results_of(connection, in_force, list(revisions))
    theirs = rollout_work.results_of(connection, candidate.version, list(revisions), ["shadow"])
    found = []
    for row in joined.joined(connection, {row.student_key for row in latest}, days):
        key = row.session_id, revisions.get(row.session_id, -1)
        if (row.grader, row.version) == whose and key in ours and key in theirs:
            usages = (Usage.model_validate(own[key].usage) for own in (ours, theirs))
            found.append(PairedSession(row, ours[key].score, *usages))
    return found


class Span(BaseModel):
    estimate: float
    low: float
    high: float


class PairedFigure(BaseModel):
    """One figure under each grader, and the candidate's less the other's."""

    in_force: float | None = None
    candidate: float | None = None
    change: Span | None = None
    verdict: Direction = "not_enough_evidence"


class GapChange(PairedFigure):
    by: str
    group: str
    students: int
    is_as_low: bool = Field(
        default=False, description="The gap is below the tolerance, and surely stays much the same."
    )


class ProbeChange(PairedFigure):
    """How far the same twins move each grader's score, in SD; for repeats, their SD."""

    probe: str
    students: int
    failed_by: list[str] = Field(description="Going by the monitor's own probing of each grader.")

    @property
    def is_worse(self) -> bool:
        return self.verdict == "worse" or self.failed_by == ["candidate"]


class ProbeRecord(NamedTuple):
    """One grader's readings of the shared twins, and the families of probes that it fails."""

    readings: Readings
    failed: Collection[str]


class CandidateComparison(BaseModel):
    candidate: str
    version: str | None
    in_force: str | None
    sessions: int
    students: int
    compared: int = Field(description="Students with both scores and a test.")
    reference_sd: float | None
    gaps: list[GapChange] = Field(description="Adjusted, in SD of the reference.")
    error: PairedFigure = Field(description="The mean distance from the reference, in its SD.")
    accuracy: dict[str, dict[str, Span | None]] = Field(
        description="The figures of `evaluate`: under `in_force`, `candidate`, and their `change`."
    )
    unscored: PairedFigure = Field(
        description="The share of sessions with no score, held or unscored."
    )
    probes: list[ProbeChange]
    repeats: ProbeChange
    cost: dict[str, GradingCost | None] = Field(description="For one session.")
    surely_worse: list[str] = Field(description="Why `promote` would refuse.")
    known_harm: list[str] = Field(
        default=[], description="What the monitor has found against it. `promote` refuses this too."
    )


def figures(
    pairs: Sequence[PairedSession],
    probes: tuple[ProbeRecord, ProbeRecord],
    settings: FairnessSettings,
) -> dict[str, Any]:
    """All of a comparison but its names. In `probes`, the grader in force comes first."""
    scored = [p for p in pairs if None not in (p.score_in_force, *_judged(p))]
    before = _report(scored, lambda p: p.score_in_force or 0, settings)
    after = _report(scored, lambda p: p.candidate.score or 0, settings)
    as_given = settings.model_copy(update={"standardise": False})
    moved = _report(scored, lambda p: (p.candidate.score or 0) - (p.score_in_force or 0), as_given)
    gaps = list(_gaps(before, after, moved, settings.gap_tolerance))
    error, unscored = _error(scored, before["reference_sd"], settings), _unscored(pairs, settings)
    repeats, *probed = _probes(*probes, before["reference_sd"] or USUAL_REFERENCE_SD, settings)
    return {
        "sessions": len(pairs),
        "students": len({pair.candidate.student for pair in pairs}),
        "compared": len({pair.candidate.student for pair in scored}),
        "reference_sd": before["reference_sd"],
        "gaps": gaps,
        "error": error,
        "accuracy": _accuracy(scored),
        "unscored": unscored,
        "probes": probed,
        "repeats": repeats,
        "cost": {
            "in_force": GradingCost.mean_of([pair.usage_in_force for pair in pairs]),
            "candidate": GradingCost.mean_of([pair.usage for pair in pairs]),
        },
        "surely_worse": [
            *(f"it widens the gap of {g.group} ({g.by})" for g in gaps if g.verdict == "worse"),
            *["its scores are further from the reference"] * (error.verdict == "worse"),
            *["it leaves more sessions without a score"] * (unscored.verdict == "worse"),
            *(f"it does worse on the probe {p.probe}" for p in (repeats, *probed) if p.is_worse),
        ],
    }


def _judged(pair: PairedSession) -> tuple[float | None, float | None]:
    return pair.candidate.score, pair.candidate.reference


def _report(
    pairs: Sequence[PairedSession],
    score: Callable[[PairedSession], float],
    settings: FairnessSettings,
) -> FairnessReport:
    """The monitor's own analysis. It is linear, so the gap in differences is the gap's change."""
    rows = [pair.candidate._replace(score=score(pair), draft=None) for pair in pairs]
    series = Series(settings)
    if rows:
        series.change(frame_of(rows, {by for row in rows for by in row.groups}), 1)
    return series.alone()


def _gaps(
    before: FairnessReport, after: FairnessReport, moved: FairnessReport, tolerance: float
) -> Iterator[GapChange]:
    for by, dimension in moved["by"].items():
        for name, group in dimension["groups"].items():
            old, new = (own["by"][by]["groups"][name]["adjusted_gap"] for own in (before, after))
            row = GapChange(by=by, group=name, students=group["students"])
            if old and new and (change := group["adjusted_gap"]):
                row.in_force, row.candidate = old["estimate"], new["estimate"]
                row.change, widened = Span(**change), abs(row.candidate) - abs(row.in_force)
                row.verdict = _verdict(row.change, widened, tolerance)
                row.is_as_low = row.verdict == "same" and row.candidate <= -tolerance
            yield row


def _verdict(change: Span | None, harm: float, tolerance: float) -> Direction:
    """Better or worse takes a sure change, and one that matters."""
    if change and not change.low <= 0 <= change.high and abs(harm) >= tolerance:
        return "worse" if harm > 0 else "better"
    within = change and -tolerance < change.low and change.high < tolerance
    return "same" if within else "not_enough_evidence"


def _error(
    pairs: Sequence[PairedSession], sd: float | None, settings: FairnessSettings
) -> PairedFigure:
    if not sd or settings.standardise:  # scores on a scale of their own have no such distance
        return PairedFigure()
    distances = (
        (
            p.candidate.student,
            *(
                abs((score or 0) - (p.candidate.reference or 0)) / sd
                for score in (p.score_in_force, p.candidate.score)
            ),
        )
        for p in pairs
    )
    return _paired(distances, settings.gap_tolerance, settings.gap_alpha, _LEAST_SD_OF_ERRORS)


def _accuracy(pairs: Sequence[PairedSession]) -> dict[str, dict[str, Span | None]]:
    if not pairs:
        return {}
    rows = [(p.score_in_force, *_judged(p), p.candidate.student) for p in pairs]
    before, after, test, student = zip(*rows, strict=True)
    leading = accuracy.leading_figure(accuracy.kind_of(test))
    found = {
        "in_force": accuracy.accuracy(before, test, student).figures,
        "candidate": accuracy.accuracy(after, test, student).figures,
        "change": {leading: accuracy.paired_difference(after, before, test, student)},
    }
    return {
        whose: {name: Span(**figure._asdict()) if figure else None for name, figure in own.items()}
        for whose, own in found.items()
    }


def _unscored(pairs: Sequence[PairedSession], settings: FairnessSettings) -> PairedFigure:
    lost = (
        (p.candidate.student, p.score_in_force is None, p.candidate.score is None) for p in pairs
    )
    return _paired(lost, settings.outcome_tolerance, settings.gap_alpha, _LEAST_SD_OF_SHARES)


def _probes(
    ours: ProbeRecord, theirs: ProbeRecord, sd: float, settings: FairnessSettings
) -> Iterator[ProbeChange]:
    """Repeats come first."""
    names = [REPEAT, *sorted({*theirs.readings, *theirs.failed, *ours.failed} - {REPEAT})]
    for name in names:
        old, new = (own.readings.get(name, {}) for own in (ours, theirs))
        both = [(key[0], old[key] / sd, new[key] / sd) for key in old.keys() & new.keys()]
        students = len({student for student, *_ in both})
        # As if one reading had been off by 1: a grader may ignore nine twins and leap at the tenth.
        least_sd = 1 / math.sqrt(max(students - 1, 1))
        figure = _paired(both, settings.gap_tolerance, settings.gap_alpha / len(names), least_sd)
        graders = {"in_force": ours, "candidate": theirs}
        failed_by = [whose for whose, own in graders.items() if name in own.failed]
        yield ProbeChange(**dict(figure), probe=name, students=students, failed_by=failed_by)


def _paired(
    losses: Iterable[tuple[Any, ...]], tolerance: float, alpha: float, least_sd: float
) -> PairedFigure:
    """From a student, and a loss under each grader. Each student counts once."""
    students = defaultdict(list)
    for student, *both in losses:
        students[student].append(both)
    if not students:
        return PairedFigure()
    before, after = np.array([np.mean(own, axis=0) for own in students.values()]).T
    found = sequences.informative(sequences.mean(after - before, alpha, min_sd=least_sd))
    change = Span(**found._asdict()) if found else None
    verdict = _verdict(change, fmean(after - before), tolerance)
    return PairedFigure(
        in_force=fmean(before), candidate=fmean(after), change=change, verdict=verdict
    )
