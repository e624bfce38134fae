"""What the store knows of one term."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.probes.battery import REPEAT, ProbeSettings
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.standings import with_families
from evenhand.results.appeals import ANSWERS, outcome_of
from evenhand.store import pause
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.monitor import observed_scores
from evenhand.store.tables.pause import past_pauses
from evenhand.store.tables.reports import appeals, decisions
from evenhand_monitor.records import joined
from evenhand_monitor.records import probes as series
from evenhand_monitor.records.incidents import IncidentRecord, every
from evenhand_monitor.settings import GapSettings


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

    @property
    def sessions(self) -> sa.Select[Any]:
        return sa.select(sessions.c.session_id).where(self.holds(sessions.c.ended_at))


def graders(connection: sa.Connection, term: Term) -> list[str]:
    """Those with a session in the term: ours first, then the busiest."""
    name = observed_scores.c.grader
    found = sa.select(name).where(term.holds(observed_scores.c.ended_at)).group_by(name)
    return list(
        connection.scalars(found.order_by(name != OUR_GRADER, sa.func.count().desc(), name))
    )


def results(
    connection: sa.Connection, term: Term, grader: str, settings: GapSettings
) -> list[joined.Joined]:
    """Every version's, oldest first."""
    start, end = term.start.timestamp(), term.end.timestamp()
    found = (row for part in joined.everyone(connection, settings.reference_days) for row in part)
    own = (row for row in found if row.grader == grader and start <= row.ended_at <= end)
    return sorted(own, key=lambda row: (row.ended_at, row.session_id))


def subjects(connection: sa.Connection, term: Term, grader: str) -> dict[str, str]:
    """By session. The monitor of version 0.2.0 kept none, so ingest's fill in."""
    seen = observed_scores.c
    named = sa.select(seen.session_id, seen.subject).filter_by(grader=grader)
    queries = [named.where(term.holds(seen.ended_at))]
    if grader == OUR_GRADER:
        queries.insert(
            0, term.sessions.add_columns(sessions.c.course).order_by(sessions.c.revision)
        )
    return {key: name for query in queries for key, name in connection.execute(query) if name}


def probes(connection: sa.Connection, grader: str) -> list[ProbeStatus]:
    """As they stand now. A family, such as the identities, stands as its worst part."""
    stale_after = timedelta(hours=ProbeSettings.load().probe_stale_hours)
    board = series.boards(connection, now(), stale_after).get(grader)
    standings = with_families(board.standings.values()) if board else []
    return [
        s for s in standings if s.probe == REPEAT or ":" not in s.probe or s.outcome == "failed"
    ]


def pauses(connection: sa.Connection, term: Term) -> list[dict[str, Any]]:
    ended = past_pauses.select().where(
        past_pauses.c.since <= term.end, past_pauses.c.until >= term.start
    )
    found = [dict(row) for row in connection.execute(ended.order_by("since")).mappings()]
    if (current := pause.current(connection)).paused:
        found.append({"since": current.since, "until": None, "reason": current.reason})
    return found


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


def regrades(connection: sa.Connection, term: Term) -> list[dict[str, Any]]:
    """Of the term's sessions, whenever they were done."""
    made = assessments.c
    found = (
        sa.select(
            made.version,
            sa.func.count(made.session_id.distinct()).label("sessions"),
            sa.func.min(made.assessed_at).label("began"),
        )
        .where(made.purpose == "regrade", made.session_id.in_(term.sessions))
        .group_by(made.version)
    )
    return [dict(row) for row in connection.execute(found.order_by("began")).mappings()]


def appeal_outcomes(connection: sa.Connection, term: Term) -> Counter[str]:
    """Of appeals on the term's sessions. One whose decision was amended counts once."""
    answered = ANSWERS.where(
        decisions.c.session_id.in_(term.sessions), decisions.c.carried.is_not(True)
    )
    standing = {(a.session_id, a.appealed_at): outcome_of(a) for a in connection.execute(answered)}
    waiting = (
        appeals.select().filter_by(answered=False).where(appeals.c.session_id.in_(term.sessions))
    )
    return Counter([*standing.values(), *("waiting" for _ in connection.execute(waiting))])
