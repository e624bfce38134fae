"""What the store knows of one term."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.probes.battery import REPEAT, ProbeSettings
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.standings import with_families
from evenhand.store.tables.monitor import observed_scores
from evenhand_monitor.records import probes as series
from evenhand_monitor.records.incidents import IncidentRecord, every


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

    def holds(self, moment: sa.ColumnElement[datetime]) -> sa.ColumnElement[bool]:
        return moment.between(self.start, self.end)


def graders(connection: sa.Connection, term: Term) -> list[str]:
    """Those with a session in the term: ours first, then the busiest."""
    name = observed_scores.c.grader
    found = sa.select(name).where(term.holds(observed_scores.c.ended_at)).group_by(name)
    return list(
        connection.scalars(found.order_by(name != OUR_GRADER, sa.func.count().desc(), name))
    )


def probes(connection: sa.Connection, grader: str) -> list[ProbeStatus]:
    """As they stand now. A family, such as the identities, stands as its worst part."""
    stale_after = timedelta(hours=ProbeSettings.load().probe_stale_hours)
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
