"""The sessions that wait for a blind mark, and the marks."""

from typing import Any

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER, scale
from evenhand.errors import EvenhandError, InputError
from evenhand.events.internal import Work, now
from evenhand.fairness.groups import fold
from evenhand.results.boards import shown_boards
from evenhand.store import upsert
from evenhand.store.database import erased
from evenhand.store.tables.identity import tombstones
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.marks import blind_cases, blind_marks
from evenhand.store.tables.reports import appeals, decisions, standing_results
from evenhand_reports.review.blind.case import BlindCase, BlindMark, NumberedTurn
from evenhand_reports.review.records import NoSuchCaseError

_case, _mark, _session = blind_cases.c, blind_marks.c, sessions.c
_later = sessions.alias().c
_ITS = _mark.session_id == _case.session_id, _mark.revision == _case.revision
_MARKS = sa.select(sa.func.count()).where(*_ITS).scalar_subquery()
_MARKABLE = sa.select(_case.case_id).where(
    _case.scored,
    _session.session_id == _case.session_id,
    _session.revision == _case.revision,
    _session.turns.is_not(None),
    ~sa.exists().where(_later.session_id == _case.session_id, _later.revision > _case.revision),
    ~sa.exists().where(tombstones.c.student_key == _case.student_key),
)
# Its case in another queue shows the model's score, so that case is decided first.
_WAITING = _MARKABLE.where(
    _case.marks_wanted > _MARKS,
    ~sa.exists().where(
        standing_results.c.session_id == _case.session_id,
        standing_results.c.grader == OUR_GRADER,
        standing_results.c.queue.is_not(None),
    ),
    ~sa.exists().where(
        appeals.c.student_key == _case.student_key,
        appeals.c.session_id == _case.session_id,
        appeals.c.answered == sa.false(),
    ),
)


class NotBlindError(EvenhandError):
    def __init__(self) -> None:
        super().__init__("You have reviewed this session with its score, so cannot mark it blind.")


def waiting(
    connection: sa.Connection, marker: str, limit: int, offset: int = 0
) -> tuple[int, list[sa.Row[Any]]]:
    """Less those that this marker has marked or reviewed.

    Second marks come first, and then the newest day's. Within a day the order is random, so what
    the markers never get to is a random part.
    """
    found = _WAITING
    if marker:
        found = found.where(~sa.exists().where(*_ITS, _mark.marker == fold(marker)))
        found = found.where(~_reviewed_by(connection, marker))
    total = connection.execute(sa.select(sa.func.count()).select_from(found.subquery()))
    page = found.add_columns(_MARKS.label("marks")).offset(offset).limit(limit)
    in_order = page.order_by(sa.desc("marks"), _case.drawn_on.desc(), _case.case_id)
    return total.scalar_one(), list(connection.execute(in_order))


def read(connection: sa.Connection, case_id: str) -> BlindCase:
    row = _row(connection, case_id)
    work = Work(session_id=row.session_id, revision=row.revision, ended_at=row.ended_at)
    return BlindCase(
        id=case_id,
        course=row.course,
        concept=row.concept,
        transcript=[NumberedTurn(number=n, **turn) for n, turn in enumerate(row.turns, 1)],
        boards=tuple(shown_boards(connection, work)),
    )


def own_mark(connection: sa.Connection, case_id: str, marker: str) -> sa.Row[Any] | None:
    given = sa.select(_mark.mark).where(*_ITS, _mark.marker == fold(marker))
    return connection.execute(given.where(_case.case_id == case_id)).first()


def record(connection: sa.Connection, case_id: str, given: BlindMark) -> None:
    """A marker's second mark on a session replaces their first."""
    own, row = scale.current(), _row(connection, case_id)
    if given.mark is not None and not own.low <= given.mark <= own.high:
        raise InputError(f"A mark is a number from {own.low:g} to {own.high:g}.")
    if erased(connection, [row.student_key]):
        raise NoSuchCaseError
    reviewed = _reviewed_by(connection, given.reviewer)
    if connection.scalar(sa.select(_case.case_id).where(_case.case_id == case_id, reviewed)):
        raise NotBlindError
    about = {name: getattr(row, name) for name in ("session_id", "revision", "student_key")}
    said = {"marker": fold(given.reviewer), "mark": given.mark, "marked_at": now()}
    upsert(connection, blind_marks, [about | said])


def _row(connection: sa.Connection, case_id: str) -> sa.Row[Any]:
    names = "session_id", "revision", "student_key", "ended_at", "course", "concept", "turns"
    found = _MARKABLE.add_columns(*(_session[name] for name in names))
    if (row := connection.execute(found.where(_case.case_id == case_id)).first()) is None:
        raise NoSuchCaseError
    return row


def _reviewed_by(connection: sa.Connection, marker: str) -> sa.Exists:
    its = decisions.c.grader == OUR_GRADER, decisions.c.session_id == _case.session_id
    names = connection.scalars(sa.select(decisions.c.reviewer).where(*its).distinct())
    spellings = [name for name in names if fold(name) == fold(marker)]
    return sa.exists().where(*its, decisions.c.reviewer.in_(spellings))
