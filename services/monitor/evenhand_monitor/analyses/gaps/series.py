"""The compared sessions of one version, in a size that does not grow with them."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenhand.fairness.cohort import Cohort
from evenhand.fairness.evidence import GapEvidence, report_on
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.screen import Screen
from evenhand.fairness.sessions import Sessions
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.totals import Totals
from evenhand_monitor.records.joined import CLUSTERS, ORDER, Tail, frame_of, sessions_of

SESSIONS_KEPT = 50_000
"""A longer series' gaps come from sums. Shape and the screening of tests need a sample of rows."""
_LATEST_SHARE = 0.6
"""Of that many, the latest are kept too. The oldest restart needs 24,576."""


class Series:
    """Rows while they are few; then sums, a random sample of the students, and the latest rows."""

    def __init__(self, settings: FairnessSettings, screen: Screen | None = None) -> None:
        """Without a `screen`, one is learned from the rows that come before the sums begin."""
        self._settings, self._screen = settings, screen
        self.totals: Totals | None = None
        # Keys are hashes, so the students with the lowest are a random sample.
        self.sample = Tail(SESSIONS_KEPT, ("student", "session_id"), reverse=True)
        self.tail = Tail(round(_LATEST_SHARE * SESSIONS_KEPT))
        self._alone: FairnessReport | None = None
        self._checked: tuple[Screen | None] | None = None
        self._kept: tuple[Sessions, NDArray[np.bool_]] | None = None

    def change(self, rows: pl.DataFrame, sign: int) -> None:
        """Add or take away all the compared rows of some students."""
        self._alone = self._checked = self._kept = None
        summed = rows
        if not self.totals and sign > 0 and len(self.sample.rows) + len(rows) > SESSIONS_KEPT:
            summed = pl.concat([self.sample.rows, rows], how="diagonal")
            screen = self._screen or _screen_of(self._sessions(summed.sort(ORDER)))
            self.totals = Totals(CLUSTERS, screen)
        if self.totals:
            self.totals.add(self._sessions(summed), sign)
            (self.tail.add if sign > 0 else self.tail.remove)(summed)
        (self.sample.add if sign > 0 else self.sample.remove)(rows)

    @property
    def worn_out(self) -> bool:
        return self.sample.worn_out or self.tail.worn_out

    def better_screen(self) -> Screen | None:
        """One that the sums must be made again with, as after a change of scale."""
        if self._checked is None and (totals := self._sums_in_use()):
            better = _screen_of(kept := self._in_memory()[0])
            stands = totals.screen.can_stand_for(better, kept, kept.ended_at)
            self._checked = (None if stands else better,)
        return self._checked[0] if self._checked else None

    def report(self, seen: pl.DataFrame, dropped: dict[str, int]) -> FairnessReport:
        others = self._sessions(seen)
        if totals := self._sums_in_use():
            evidence = GapEvidence.from_totals(totals, *self._in_memory(), others, dropped)
            self._kept = None
        else:
            cohort = Cohort.of(self._sessions(self.sample.rows.sort(ORDER)), ordered=True)
            evidence = GapEvidence.of(cohort, others, dropped, ordered=True)
        return report_on(evidence, self._settings)

    def alone(self) -> FairnessReport:
        """Its gaps, for when it is no longer the current version."""
        self._alone = self._alone or self.report(frame_of([], ()), {})
        return self._alone

    def _sums_in_use(self) -> Totals | None:
        """Erasures may have made it short again."""
        return self.totals if self.sample.trimmed or len(self.sample.rows) > SESSIONS_KEPT else None

    def _in_memory(self) -> tuple[Sessions, NDArray[np.bool_]]:
        """Oldest first, and which are of the sample. It is made once for the screen and report."""
        if self._kept is None:
            sample = self.sample.latest()
            others = self.tail.latest().join(sample.select("session_id"), "session_id", "anti")
            both = sample.with_columns(sampled=True), others.with_columns(sampled=False)
            rows = pl.concat(both, how="diagonal").sort(ORDER)
            self._kept = self._sessions(rows), rows["sampled"].to_numpy()
        return self._kept

    def _sessions(self, rows: pl.DataFrame) -> Sessions:
        return sessions_of(rows, self._settings)


def _screen_of(sessions: Sessions) -> Screen:
    return Screen.of(sessions, sessions.ended_at)
