"""Explaining a finding from the store, and following up its incident."""

from collections.abc import Iterator, Mapping
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple, cast

import numpy as np
import polars as pl
import sqlalchemy as sa
from typing_extensions import TypedDict

from evenhand.auditing.inexact import is_informative
from evenhand.fairness.explaining import slices
from evenhand.fairness.explaining.explanation import day_of, inquire
from evenhand.fairness.explaining.onset import Onset
from evenhand.fairness.explaining.repair import Repair
from evenhand.fairness.explaining.sides import Sides, Target
from evenhand.fairness.report import Change, Explanation, Figure, figure
from evenhand.fairness.sessions import Labels
from evenhand.fairness.settings import FairnessSettings
from evenhand.probes.battery import MATH_ERROR, family_of
from evenhand.stats.sequences import Floats
from evenhand_monitor.analyses.gaps import samples
from evenhand_monitor.analyses.incidents.repairs import Harm, by_correction, by_regrading
from evenhand_monitor.records import history, incidents, session_traits
from evenhand_monitor.records.incidents import IncidentRecord
from evenhand_monitor.records.joined import sessions_of

_MARGIN_SECONDS = 3 * 86_400
_PARTS = {
    "model": "the model",
    "calibration_version": "the calibration",
    "prompt_version": "the prompt",
    "rubric_version": "the rubric",
    "critic_version": "the critic",
}


class MarkGap(TypedDict):
    """A criterion or a skill on which the group is marked lower."""

    name: str
    gap: Figure
    """In marks from 0 to 1, against others of equal ability."""


class ProbeShift(TypedDict):
    """A probe whose change lowers the score, though it should not matter."""

    probe: str
    outcome: str
    shift: Figure


def grader_changes(connection: sa.Connection, rows: pl.DataFrame, began: Onset) -> Iterator[Change]:
    """The versions whose first session lies within days of when the gap may have begun."""
    scored = rows.filter(pl.col("score").is_not_null())
    firsts = scored.unique("version", keep="first", maintain_order=True)
    made = {
        row: final["provenance"] or {} for row, final in session_traits.finals(connection, firsts)
    }
    start = (began.earliest or firsts["ended_at"][0]) - _MARGIN_SECONDS
    for old, new in pairwise(range(len(firsts))):
        if start <= (at := firsts["ended_at"][new]) <= began.latest + _MARGIN_SECONDS:
            pairs = {"the version": [firsts["version"][n] or None for n in (old, new)]}
            if old in made and new in made:
                pairs |= {what: [made[n].get(p) for n in (old, new)] for p, what in _PARTS.items()}
            for what, (before, after) in pairs.items():
                if before != after:
                    yield Change(
                        kind="grader", what=what, before=before, after=after, on=day_of(at)
                    )


def mark_gaps(
    connection: sa.Connection, rows: pl.DataFrame, harmed: Sides
) -> dict[str, list[MarkGap] | None]:
    """The criteria and the skills that are surely marked lower. None if no marks are known."""
    harmed = harmed.take(np.arange(len(harmed.rows)) >= len(harmed.rows) - session_traits.MOST_READ)
    found: dict[str, list[MarkGap] | None] = {}
    for kind, marks in session_traits.marks(connection, rows[harmed.rows]).items():
        gaps = {name: slices.gap(harmed.on(_means(own, harmed))) for name, own in marks.items()}
        known = {name: own for name, gap in gaps.items() if (own := gap.at())}
        sure = [name for name in known if gaps[name].chance()[0] < slices.ALPHA / len(known)]
        sure.sort(key=lambda name: known[name].estimate)
        found[kind] = [MarkGap(name=n, gap=figure(known[n])) for n in sure] if known else None
    return found


def _means(marks: list[tuple[int, float, float]], sides: Sides) -> Floats:
    row, shown, weight = np.transpose(marks)
    total, weights = (
        np.bincount(row.astype(np.int64), own, len(sides.rows)) for own in (shown * weight, weight)
    )
    return np.asarray(total / np.where(weights > 0, weights, np.nan))


def probe_shifts(probes: Mapping[str, Any], tolerance: float) -> list[ProbeShift] | None:
    """From `/v1/probes`: those in which a change that should not matter lowers the score."""
    if not any(own["shift"] for own in probes.values()):
        return None
    families = {family_of(name) for name in probes if family_of(name) != name}
    found = [
        ProbeShift(probe=name, outcome=own["outcome"], shift=shift)
        for name, own in probes.items()
        if name not in (MATH_ERROR, *families) and (shift := own["shift"])
        if shift["high"] < 0 or (shift["estimate"] <= -tolerance and is_informative(shift))
    ]
    return sorted(found, key=lambda own: (own["outcome"] != "failed", own["shift"]["estimate"]))


class LiveExplanation(Explanation):
    """A list is null where nothing is known, and empty where nothing was found."""

    points_per_sd: float | None
    criteria: list[MarkGap] | None
    skills: list[MarkGap] | None
    probes: list[ProbeShift] | None


class Examined(NamedTuple):
    explanation: LiveExplanation
    first_day: date | None
    subjects: list[str]
    repair: Repair | None


class Examiner:
    """Reads one grader's history once, for all of its findings."""

    def __init__(
        self, connection: sa.Connection, grader: str, settings: FairnessSettings, days: int
    ) -> None:
        self._connection, self._grader, self._settings = connection, grader, settings
        self._history = history.read(connection, grader, days)
        self._spellings = history.spellings(self._history)

    def examine(self, version: str, target: Target) -> Examined:
        sample = samples.around(self._history, pl.col("version") == version, target, self._settings)
        rows = self._up_to(sample, version)
        columns = self._columns(rows)
        inquiry = inquire(sessions_of(rows, self._settings), columns, target, self._settings)
        found, first_day = inquiry.explanation, None
        if inquiry.onset:
            found["changes"][:0] = grader_changes(self._connection, rows, inquiry.onset)
        if found["since"] and found["onset"] and (earliest := found["onset"]["earliest"]):
            first_day = date.fromisoformat(earliest)
        confined = found["confined_to"].get("subject", ())
        subjects = sorted(name for name, usual in self._spellings.items() if usual in confined)
        marks = mark_gaps(self._connection, rows, inquiry.harmed) if inquiry.harmed else {}
        explanation = LiveExplanation(
            **found,
            points_per_sd=inquiry.harmed.points if inquiry.harmed else None,
            criteria=marks.get("criterion"),
            skills=marks.get("skill"),
            probes=None,
        )
        return Examined(explanation, first_day, subjects, None)

    def follow_up(self, incident: IncidentRecord, *, stands: bool) -> Examined:
        """An incident's explanation and scope, and how far its repair has got.

        Once the scores behind it are being corrected, or its finding no longer `stands`, what is
        left would tell another story. So the one on record is kept.
        """
        corrected = incidents.corrected(self._connection, incident)
        returned = incident.follows and not incident.outside
        explained = cast("LiveExplanation", dict(incident.explanation or {}))
        found = Examined(explained, incident.first_day, incident.subjects, None)
        touched = self._history.filter(
            pl.col("session_id").is_in(corrected), _harm(incident, found).scope
        )
        if not explained or (stands and not returned and touched.is_empty()):
            anew = self.examine(incident.version, incident.target)
            found = anew if anew.explanation["gap"] or not explained else found
        harm, settings = _harm(incident, found), self._settings
        in_question = (pl.col("version") == harm.version) | pl.col("session_id").is_in(corrected)
        sample = samples.around(self._history, in_question & harm.scope, harm.target, settings)
        repair: Repair | None
        if incident.outside:
            repair = by_correction(sample, harm, corrected, incident.repair, settings)
        else:
            decided = session_traits.decided(self._connection, self._grader)
            returned_at = incident.found_at if returned else None
            repair = by_regrading(sample, harm, decided, returned_at, settings)
        return found._replace(repair=repair)

    def _up_to(self, sample: pl.DataFrame, version: str) -> pl.DataFrame:
        """The version's results, and the first result of each other session from before it left."""
        its = pl.col("version") == version
        earlier = pl.col("judged_at") <= pl.col("judged_at").filter(its).max()
        wanted = pl.when(its.any().over("session_id")).then(its).otherwise(earlier)
        return sample.filter(wanted).unique("session_id", keep="first", maintain_order=True)

    def _columns(self, rows: pl.DataFrame) -> dict[str, Labels]:
        return {
            "subject": Labels.of(rows["subject"].replace(self._spellings)),
            "version": Labels.of(rows["version"].replace("", "unversioned")),
            "tutor": Labels.of(rows["tutor"]),
            "school": Labels.of(rows["school_id"]),
            "language": session_traits.languages(
                self._connection, self._grader, rows["session_id"]
            ),
            "length": session_traits.lengths(self._connection, self._grader, rows["session_id"]),
        }


def _harm(incident: IncidentRecord, found: Examined) -> Harm:
    onset = found.explanation["onset"] if found.first_day else None
    latest = date.fromisoformat(onset["latest"]) if onset and onset["latest"] else None
    return Harm(incident.version, incident.target, found.first_day, found.subjects, latest)
