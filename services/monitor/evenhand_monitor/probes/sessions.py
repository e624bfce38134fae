"""Tutoring sessions as material for probes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.events.internal import GradingRequested, now
from evenhand.probes.battery import Probe
from evenhand.probes.phrases import Phrases
from evenhand.probes.requests import trial_requests
from evenhand.probes.shipped import Session, shipped_sessions
from evenhand.store.tables.ingest import sessions
from evenhand.transcript import Turn
from evenhand_monitor.probes.bench import Source, newest_usable

_USABLE = sessions.c.turns.is_not(None) & sessions.c.ineligible.is_(None)


@dataclass(frozen=True)
class SessionBench:
    probes: Sequence[Probe]
    phrases: Phrases
    runs: int
    reference_sd: Callable[[], float]
    grader: str = OUR_GRADER
    candidate: bool = False
    """Whether `grader` names a registered candidate, whose work has a lane of its own."""

    def stored(self, connection: sa.Connection, most: int) -> list[Source]:
        return newest_usable(connection, sessions.c.session_id, _USABLE, most)

    def shipped(self) -> list[Source]:
        return [Source(session.session_id, session.student_key) for session in shipped_sessions()]

    def requests(
        self, connection: sa.Connection, source: Source, probe: str, trial: str
    ) -> list[GradingRequested]:
        if row := latest_revision(connection, source):
            session, arrived_at = session_of(row), row.accepted_at
        elif shipped := [s for s in shipped_sessions() if s.student_key == source.student_key]:
            session, arrived_at = shipped[0], now()
        else:
            return []
        requests = trial_requests(
            probe,
            session,
            self.phrases,
            trial=trial,
            runs=self.runs,
            arrived_at=arrived_at,
        )
        whose = {"grader": self.grader, "candidate": self.candidate}
        return [r.model_copy(update={"work": r.work.model_copy(update=whose)}) for r in requests]


def latest_revision(connection: sa.Connection, source: Source) -> sa.Row[Any] | None:
    """The session as last corrected, unless that is ineligible or its words have expired."""
    revisions = sessions.select().filter_by(session_id=source.id, student_key=source.student_key)
    row = connection.execute(revisions.order_by(sessions.c.revision.desc()).limit(1)).first()
    return row if row and row.turns and not row.ineligible else None


def session_of(row: sa.Row[Any]) -> Session:
    turns = tuple(map(Turn.model_validate, row.turns))
    return Session(row.session_id, row.student_key, turns, row.concept, row.course)
