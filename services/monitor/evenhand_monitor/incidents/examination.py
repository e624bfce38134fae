"""Explaining a finding from the store, and weighing what has been regraded since."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
import sqlalchemy as sa

from evenhand.fairness.explaining.explanation import inquire
from evenhand.fairness.explaining.repair import Repair, paired
from evenhand.fairness.explaining.sides import Sides, Target
from evenhand.fairness.report import Explanation
from evenhand.fairness.sessions import Labels
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.gaps import history
from evenhand_monitor.gaps.filters import midnight
from evenhand_monitor.gaps.frames import sessions_of
from evenhand_monitor.incidents import causes, traits


class LiveExplanation(Explanation):
    """A list is null where nothing is known, and empty where nothing was found."""

    points_per_sd: float | None
    criteria: list[causes.Carrier] | None
    skills: list[causes.Carrier] | None
    probes: list[causes.Leaning] | None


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
        self._series: dict[str, tuple[pl.DataFrame, dict[str, Labels]]] = {}

    def examine(self, version: str, target: Target) -> Examined:
        if version not in self._series:
            rows = self._up_to(version)
            self._series[version] = rows, self._columns(rows)
        rows, columns = self._series[version]
        inquiry = inquire(sessions_of(rows, self._settings), columns, target, self._settings)
        found, first_day = inquiry.explanation, None
        if inquiry.onset:
            found["changes"][:0] = causes.grader_changes(self._connection, rows, inquiry.onset)
        if found["since"] and found["onset"] and (earliest := found["onset"]["earliest"]):
            first_day = date.fromisoformat(earliest)
        confined = found["confined_to"].get("subject", ())
        subjects = sorted(name for name, usual in self._spellings.items() if usual in confined)
        marks = causes.carriers(self._connection, rows, inquiry.harmed) if inquiry.harmed else {}
        explanation = LiveExplanation(
            **found,
            points_per_sd=inquiry.harmed.points if inquiry.harmed else None,
            criteria=marks.get("criterion"),
            skills=marks.get("skill"),
            probes=None,
        )
        repair = self._repair(version, target, first_day, subjects)
        return Examined(explanation, first_day, subjects, repair)

    def _up_to(self, version: str) -> pl.DataFrame:
        """The version's results, and the first result of each other session from before it left."""
        its = pl.col("version") == version
        earlier = pl.col("judged_at") <= pl.col("judged_at").filter(its).max()
        wanted = pl.when(its.any().over("session_id")).then(its).otherwise(earlier)
        return self._history.filter(wanted).unique("session_id", keep="first", maintain_order=True)

    def _columns(self, rows: pl.DataFrame) -> dict[str, Labels]:
        return {
            "subject": Labels.of(rows["subject"].replace(self._spellings)),
            "version": Labels.of(rows["version"].replace("", "unversioned")),
            "tutor": Labels.of(rows["tutor"]),
            "school": Labels.of(rows["school_id"]),
            "language": traits.languages(self._connection, self._grader, rows["session_id"]),
            "length": traits.lengths(self._connection, self._grader, rows["session_id"]),
        }

    def _repair(
        self, version: str, target: Target, first_day: date | None, subjects: Sequence[str]
    ) -> Repair | None:
        old = self._history.filter(pl.col("score").is_not_null(), version=version)
        others = self._history.filter(pl.col("version") != version).sort("judged_at")
        new = others.unique("session_id", keep="last").select("session_id", "score", "judged_at")
        both = old.join(new, on="session_id", how="left", suffix="_new", maintain_order="left")
        if not (sides := Sides.of(sessions_of(old, self._settings), target, self._settings)):
            return None
        scope = ~old["session_id"].is_in(traits.decided(self._connection, self._grader)).to_numpy()
        if first_day:
            scope &= old["ended_at"].to_numpy() >= midnight(first_day)
        if subjects:
            scope &= old["subject"].is_in(subjects).fill_null(value=False).to_numpy()
        regraded = (both["judged_at_new"] > both["judged_at"]).fill_null(value=False).to_numpy()
        change = np.where(regraded, (both["score_new"] - both["score"]).to_numpy(), np.nan)
        return paired(sides, scope, regraded, change, self._settings)
