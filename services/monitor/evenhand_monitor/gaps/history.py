"""All of one grader's results, with each session's subject, read when someone asks for them."""

import polars as pl
import sqlalchemy as sa

from evenhand.assessment.subjects import subject_key
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.monitor import observed_scores
from evenhand_monitor.gaps import join
from evenhand_monitor.gaps.frames import ORDER, frame_of

_seen = observed_scores.c
ITS_SESSION = sa.and_(
    sessions.c.session_id == _seen.session_id,
    sessions.c.revision == _seen.revision,
    sessions.c.student_key == _seen.student_key,
)


def read(connection: sa.Connection, grader: str, days: int) -> pl.DataFrame:
    """A row for each version's result of each session, oldest first."""
    parts = [frame_of([], ())]
    for rows in join.everyone(connection, days):
        own = [row for row in rows if row.grader == grader]
        parts.append(frame_of(own, {by for row in own for by in row.groups}))
    named = pl.DataFrame(
        list(subjects(connection, grader).items()),
        {"session_id": pl.String, "subject": pl.String},
        orient="row",
    )
    frame = pl.concat(parts, how="diagonal").join(named, on="session_id", how="left")
    return frame.sort(*ORDER, "judged_at")


def subjects(connection: sa.Connection, grader: str) -> dict[str, str]:
    """By session, as they were spelt. Ingest has those of the sessions that came through it."""
    named = sa.select(_seen.session_id, sa.func.coalesce(_seen.subject, sessions.c.course))
    found = named.outerjoin_from(observed_scores, sessions, ITS_SESSION)
    rows = connection.execute(found.where(_seen.grader == grader))
    return {session: subject for session, subject in rows if subject}


def spellings(frame: pl.DataFrame) -> dict[str, str]:
    """For each way in which a subject is written, the first way."""
    first: dict[str, str] = {}
    written = frame["subject"].drop_nulls().unique(maintain_order=True)
    return {name: first.setdefault(subject_key(name), name) for name in written}
