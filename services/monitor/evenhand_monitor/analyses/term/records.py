"""What the store knows of one term."""

import hashlib
import math
from calendar import monthrange
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Self

import numpy as np
import polars as pl
import sqlalchemy as sa
from pydantic import TypeAdapter, ValidationError

from evenhand.assessment import OUR_GRADER, Usage, scale
from evenhand.assessment.scale import ScoreScale
from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.fairness.settings import FairnessSettings
from evenhand.probes.battery import REPEAT, ProbeSettings
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.standings import with_families
from evenhand.results.precedence import FOR_STUDENTS
from evenhand.store import upsert
from evenhand.store.tables.monitor import observed_scores, published_figures
from evenhand_monitor.records import probes as series
from evenhand_monitor.records.history import History
from evenhand_monitor.records.incidents import IncidentRecord, every
from evenhand_monitor.records.joined import ORDER
from evenhand_monitor.records.other_services import rollout_work
from evenhand_monitor.settings import GapSettings

_SETTINGS = {"source": "settings", "grader": ""}
_SESSIONS_AT_ONCE = 5000


@dataclass(frozen=True)
class MonitorSettings:
    """The monitor stores these, so that a report written anywhere reaches the same verdicts."""

    fairness: FairnessSettings
    gaps: GapSettings
    probe_stale_hours: float
    scale: ScoreScale

    @classmethod
    def read(cls, connection: sa.Connection) -> Self:
        """Until a monitor has stored any, gives those of the environment."""
        stored = connection.scalar(sa.select(published_figures.c.shown).filter_by(**_SETTINGS))
        with suppress(ValidationError):
            return TypeAdapter(cls).validate_json(stored or "")
        stale_hours = ProbeSettings.load().probe_stale_hours
        return cls(FairnessSettings.load(), GapSettings.load(), stale_hours, scale.current())

    def keep(self, connection: sa.Connection) -> None:
        """Writes only a change, so that a full disk does not stop the monitor from restarting."""
        row = {**_SETTINGS, "settings": self.digest}
        if not connection.execute(published_figures.select().filter_by(**row)).first():
            upsert(connection, published_figures, [row | {"shown": self._as_json()}])

    @property
    def digest(self) -> str:
        return hashlib.sha256(self._as_json().encode()).hexdigest()

    def _as_json(self) -> str:
        return TypeAdapter(type(self)).dump_json(self).decode()


@dataclass(frozen=True)
class Term:
    """Whole days in UTC, both ends included."""

    first: date
    last: date

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise InputError("The period ends before it begins. Check --from and --to.")

    @property
    def start(self) -> datetime:
        return datetime.combine(self.first, time.min, UTC)

    @property
    def end(self) -> datetime:
        return datetime.combine(self.last, time.max, UTC)

    def in_whole_months(self) -> "Term":
        days = monthrange(self.last.year, self.last.month)[1]
        return Term(self.first.replace(day=1), self.last.replace(day=days))

    def holds(self, moment: sa.ColumnElement[datetime]) -> sa.ColumnElement[bool]:
        return moment.between(self.start, self.end)


def graders(connection: sa.Connection, term: Term) -> list[str]:
    """Those with a session in the term: ours first, then the busiest."""
    name = observed_scores.c.grader
    found = sa.select(name).where(term.holds(observed_scores.c.ended_at)).group_by(name)
    return list(
        connection.scalars(found.order_by(name != OUR_GRADER, sa.func.count().desc(), name))
    )


def chosen(connection: sa.Connection, term: Term, grader: str | None) -> str:
    """The grader that was named, or else the first. It must have a session in the term."""
    known, period = graders(connection, term), f"from {term.first} to {term.last}"
    if not known:
        raise InputError(f"The monitor has no session {period}.")
    if grader and grader not in known:
        raise InputError(f"{grader!r} has no session {period}. These have: {', '.join(known)}.")
    return grader or known[0]


def labelled(rows: History, corrected: Collection[str]) -> History:
    """With each result's `month`, and whether it was `regraded`.

    A session that no version judged, such as an ineligible one, goes with the one before it.
    """
    version = pl.col("version")
    was_judged = (version != "") | pl.col("score").is_not_null()
    judged = rows.filter(was_judged).changed(lambda part: part.select(*ORDER, "judged_at", version))
    turns = pl.DataFrame({"ended_at": [-math.inf], "version": [""]})
    if not (judged.is_empty() or rows.filter(~was_judged).is_empty()):
        changes = (
            own.filter(version.ne_missing(version.shift())) for own in judged.in_time_order()
        )
        turns = pl.concat(own.select(turns.columns) for own in changes)

    def label(part: pl.DataFrame) -> pl.DataFrame:
        after = np.searchsorted(turns["ended_at"], part["ended_at"], side="right")
        before = turns["version"].gather(np.maximum(after - 1, 0))
        return part.with_columns(
            version=pl.when(was_judged).then(version).otherwise(before),
            month=pl.from_epoch(pl.col("ended_at").floor().cast(pl.Int64)).dt.truncate("1mo"),
            regraded=pl.col("stands")
            & ((pl.len().over("session_id") > 1) | pl.col("session_id").is_in(list(corrected))),
        )

    return rows.changed(label)


def usage(connection: sa.Connection, rows: History) -> Usage:
    """What it took to grade and regrade these sessions."""
    total = Usage()
    for own in (own for some in rows for own in some.partition_by("version")):
        for part in own.iter_slices(_SESSIONS_AT_ONCE):
            ids, version = part["session_id"].to_list(), part["version"][0]
            results = rollout_work.results_of(connection, version, ids, FOR_STUDENTS).values()
            total = sum((Usage.model_validate(result.usage) for result in results), total)
    return total


def probes(connection: sa.Connection, grader: str, stale_hours: float) -> list[ProbeStatus]:
    """As they stand now. A family, such as the identities, stands as its worst part."""
    stale_after = timedelta(hours=stale_hours)
    board = series.by_grader(connection, now(), stale_after).get(grader)
    standings = with_families(board.standings.values()) if board else []
    return [
        s for s in standings if s.probe == REPEAT or ":" not in s.probe or s.outcome == "failed"
    ]


def incidents(connection: sa.Connection, term: Term, grader: str) -> list[IncidentRecord]:
    """Those that were open during the term, or whose scope holds some of its sessions."""

    def touches(own: IncidentRecord) -> bool:
        if own.found_at <= term.end and (own.ended_at or term.end) >= term.start:
            return True
        scored = sa.select(observed_scores.c.session_id).filter_by(
            grader=grader, version=own.version
        )
        if (first := max(term.first, own.first_day or term.first)) > term.last:
            return False
        within = Term(first, term.last).holds(observed_scores.c.ended_at)
        return connection.scalar(scored.where(within).limit(1)) is not None

    return [own for own in reversed(every(connection)) if own.grader == grader and touches(own)]
