"""A session's result as a caller sees it, with its outside graders' scores and its images."""

import base64
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import Field

from evenhand.assessment import OUR_GRADER, Assessment, Record
from evenhand.events.internal import SessionAssessed, Work
from evenhand.results.precedence import FOR_STUDENTS, Precedence
from evenhand.store import pause
from evenhand.store.schema import ARRIVAL
from evenhand.store.scopes import Scored
from evenhand.store.tables.grading import assessments, outside_results
from evenhand.store.tables.ingest import boards, sessions
from evenhand.store.tables.reports import decisions

BOARD_MARK = "[whiteboard]"
BOARD_LINE_END = ";\n"
"""A prompt shows a turn on one line, where `x = 1` and `2y = 4` must not run together."""

SESSIONS = sa.select(*(column for column in sessions.c if column is not sessions.c.turns))
"""Every revision of every session, less its turns."""
_later = sessions.alias().c
IS_HIGHEST_REVISION = ~sa.exists().where(
    _later.session_id == sessions.c.session_id, _later.revision > sessions.c.revision
)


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


def standing_results(
    connection: sa.Connection, session_ids: Collection[str], grader: str = OUR_GRADER
) -> dict[tuple[str, int], SessionAssessed]:
    """The result that stands for each revision of these sessions, of those that no pause hides."""
    made, decided = assessments.c, decisions.c
    gradings = sa.select(made.event).where(
        made.session_id.in_(session_ids), made.purpose.in_(FOR_STUDENTS)
    )
    reviews = sa.select(decided.event).where(
        decided.grader == grader, decided.session_id.in_(session_ids)
    )
    events = [*connection.scalars(gradings), *connection.scalars(reviews)]
    holds = pause.in_force(connection) if events else []
    return {
        (found.work.session_id, found.work.revision): found
        for found in sorted(map(SessionAssessed.model_validate, events), key=Precedence.of)
        # A short answer may have the same id as a session.
        if found.work.grader == grader and not _is_hidden(found, holds)
    }


def latest_assessment(
    connection: sa.Connection, session_id: str, revision: int, grader: str = OUR_GRADER
) -> SessionAssessed | None:
    return standing_results(connection, [session_id], grader).get((session_id, revision))


def _is_hidden(found: SessionAssessed, holds: Sequence[pause.Hold]) -> bool:
    """A pause hides a score that a regrade or a reviewer gave during it, but no withdrawal."""
    if found.final.status != "graded" or (found.work.purpose == "live" and not found.review):
        return False
    score = Scored.of(found.student_key, found.work, found.final)
    return any(found.assessed_at >= hold.since and hold.scope.covers(score) for hold in holds)


def final_of(session: sa.Row[Any], assessed: SessionAssessed | None) -> Assessment | None:
    """The outcome of a row of `sessions`, given the result that stands; None while pending."""
    if session.ineligible and not (assessed and assessed.review):
        return Assessment(status="ineligible", reason=session.ineligible)
    if assessed:
        return assessed.final
    return Assessment(status="unscored", reason=session.set_aside) if session.set_aside else None


def session_result(connection: sa.Connection, session_id: str) -> dict[str, Any] | None:
    """The result for a session's highest revision, or None if no such session has arrived."""
    found = SESSIONS.where(sessions.c.session_id == session_id, IS_HIGHEST_REVISION)
    session = connection.execute(found).first()
    if session is None:
        return None
    about = {name: getattr(session, name) for name in ("student_id", "revision", "ended_at")}
    if session.images:
        about["images"] = session.images
    assessed = latest_assessment(connection, session_id, session.revision)
    final = final_of(session, assessed)
    if assessed is None or final is not assessed.final:
        return result(session_id, final, **about)
    return result(session_id, final, assessed.draft, review=assessed.review, **about)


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


class ImageCounts(Record):
    """What became of the images that a session was sent with."""

    read: int = 0
    unreadable: int = 0
    left_out: int = Field(default=0, description="No model was shown them, and they are not kept.")


class ShownBoard(Record):
    number: int = Field(description="Its place among the session's whiteboards, from 0.")
    turn: int = Field(description="Its transcription; if it has none, the turn that it follows.")
    role: str
    status: Literal["read", "unreadable"]
    image: str | None = Field(description="A `data:` URL, or null if the file was damaged.")
    reading: str = Field(description="The mathematics on it, a line at a time.")
    corrected: bool = Field(description="A reviewer gave the reading.")


def data_url(image: bytes) -> str:
    """Of a stored image, which is a PNG or a JPEG."""
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def shown_boards(connection: sa.Connection, work: Work) -> list[ShownBoard]:
    if work.grader != OUR_GRADER:  # a short answer may have the same id as a session
        return []
    own = boards.select().filter_by(session_id=work.session_id, revision=work.revision)
    own = own.where(boards.c[ARRIVAL].is_not(None), boards.c.turn.is_not(None))
    return [
        ShownBoard(
            number=row.number,
            turn=row.turn,
            role=row.role,
            status=row.status,
            image=row.image and data_url(row.image),
            reading=(row.text or "").replace(BOARD_LINE_END, "\n"),
            corrected=row.review is not None,
        )
        for row in connection.execute(own.order_by(boards.c.number))
    ]
