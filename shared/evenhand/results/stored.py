"""A session's result as a caller sees it, with its outside graders' scores and its images."""

import base64
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import Field

from evenhand.assessment import OUR_GRADER, Assessment, Record
from evenhand.events.internal import SessionAssessed, Work
from evenhand.store import pause
from evenhand.store.scopes import Scored
from evenhand.store.tables.grading import assessments, outside_results
from evenhand.store.tables.ingest import boards, sessions
from evenhand.store.tables.reports import decisions


def result(
    session_id: str,
    final: Assessment | None,
    draft: Assessment | None = None,
    **about: str | int | datetime | dict[str, int] | None,
) -> dict[str, Any]:
    """The JSON of a session result. With no assessment yet, it is `pending`."""
    known = {k: v.isoformat() if isinstance(v, datetime) else v for k, v in about.items()}
    if final is None:
        return {
            "session_id": session_id,
            "status": "pending",
            "score": None,
            "reason": None,
            **known,
        }
    # A draft that was held has a number that nobody stands behind, so it is not shown.
    shown = _shown(draft) if draft and final.status == "graded" else None
    simulated = bool(final.provenance and final.provenance.simulated)
    outcome = {**_shown(final), "simulated": simulated}
    return {"session_id": session_id, **outcome, **known, "draft": shown}


def _shown(assessment: Assessment) -> dict[str, Any]:
    shown = assessment.model_dump(mode="json")
    if assessment.usage.unpriced_calls:
        shown["usage"]["cost_usd"] = None
    return shown


def latest_decision(
    connection: sa.Connection, grader: str, session_id: str, revision: int
) -> SessionAssessed | None:
    """A reviewer's last word, unless it came during a pause that still holds."""
    found = (
        sa.select(decisions.c.event)
        .filter_by(grader=grader, session_id=session_id, revision=revision)
        .order_by(decisions.c.review.desc())
    )
    for event in connection.scalars(found).all():
        if not _held_back(connection, decided := SessionAssessed.model_validate(event)):
            return decided
    return None


def latest_assessment(
    connection: sa.Connection, session_id: str, revision: int
) -> SessionAssessed | None:
    """A reviewer's decision; else the live assessment, or the newest regrade that replaced it."""
    if decided := latest_decision(connection, OUR_GRADER, session_id, revision):
        return decided
    found = (
        sa.select(assessments.c.event)
        .where(assessments.c.session_id == session_id, assessments.c.revision == revision)
        .where(assessments.c.purpose.in_(("live", "regrade")))
        .order_by(assessments.c.assessed_at.desc())
    )
    stored = map(SessionAssessed.model_validate, connection.scalars(found).all())
    # A short answer may have the same id as a session.
    ours = (assessed for assessed in stored if assessed.work.grader == OUR_GRADER)
    return next(
        (a for a in ours if a.work.purpose == "live" or not _held_back(connection, a)), None
    )


def _held_back(connection: sa.Connection, decided: SessionAssessed) -> bool:
    """Taking a score away is never held back."""
    score = Scored.of(decided.student_key, decided.work, decided.final)
    return decided.final.status == "graded" and any(
        decided.assessed_at >= hold.since and hold.scope.covers(score)
        for hold in pause.in_force(connection)
    )


def session_result(connection: sa.Connection, session_id: str) -> dict[str, Any] | None:
    """The result for a session's highest revision, or None if no such session has arrived."""
    session = connection.execute(
        sa.select(*(column for column in sessions.c if column is not sessions.c.turns))
        .where(sessions.c.session_id == session_id)
        .order_by(sessions.c.revision.desc())
        .limit(1)
    ).first()
    if session is None:
        return None
    about = {name: getattr(session, name) for name in ("student_id", "revision", "ended_at")}
    if session.images:
        about["images"] = session.images
    if session.ineligible:
        return result(
            session_id, Assessment(status="ineligible", reason=session.ineligible), **about
        )
    if (assessed := latest_assessment(connection, session_id, session.revision)) is None:
        given_up = session.set_aside and Assessment(status="unscored", reason=session.set_aside)
        return result(session_id, given_up or None, **about)
    return result(session_id, assessed.final, assessed.draft, review=assessed.review, **about)


def outside_scores(
    connection: sa.Connection, session_id: str, revision: int
) -> dict[str, dict[str, Any]]:
    """By grader. One that has not yet answered is left out."""
    found = outside_results.select().filter_by(session_id=session_id, revision=revision)
    return {
        row.grader: {
            "status": "unscored" if row.score is None else "graded",
            "score": row.score,
            "reason": row.reason,
            "version": row.version,
        }
        for row in connection.execute(found.order_by(outside_results.c.grader))
    }


class ShownBoard(Record):
    turn: int = Field(description="Its transcription; if it has none, the turn that it follows.")
    role: str
    status: Literal["read", "unreadable"]
    image: str = Field(description="A `data:` URL.")


def data_url(image: bytes) -> str:
    """Of a stored image, which is a PNG or a JPEG."""
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def shown_boards(connection: sa.Connection, work: Work) -> list[ShownBoard]:
    if work.grader != OUR_GRADER:  # a short answer may have the same id as a session
        return []
    own = boards.select().filter_by(session_id=work.session_id, revision=work.revision)
    own = own.where(boards.c.image.is_not(None), boards.c.turn.is_not(None))
    return [
        ShownBoard(turn=row.turn, role=row.role, status=row.status, image=data_url(row.image))
        for row in connection.execute(own.order_by(boards.c.number))
    ]
