"""Blind marking. Nothing here can read a score, a group, or the chance that a session had."""

import secrets
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, Self

import sqlalchemy as sa
import yaml
from pydantic import BaseModel, Field, ValidationError

from evenhand.assessment import OUR_GRADER, Record, scale
from evenhand.errors import EvenhandError, InputError, SetupError
from evenhand.events.inbound import ReportedScore
from evenhand.events.internal import Work, now
from evenhand.fairness.sessions import fold
from evenhand.results.stored import ShownBoard, shown_boards
from evenhand.store import Store, upsert
from evenhand.store.database import erased
from evenhand.store.tables.identity import tombstones
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.marks import blind_cases, blind_marks
from evenhand.store.tables.reports import appeals, decisions, standing_results
from evenhand.transcript import Posed, Role
from evenhand.validation import explained
from evenhand_reports.review.decision import Signed
from evenhand_reports.review.records import NoSuchCaseError, an_id
from evenhand_reports.settings import ReportSettings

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
_CHOICE = 10


class BlindWaiting(Record):
    id: str
    queue: Literal["blind"] = "blind"


class NumberedTurn(Record):
    number: int
    role: Role
    text: str
    problems: tuple[Posed, ...] = ()


class BlindCase(BlindWaiting):
    course: str | None
    concept: str | None
    transcript: list[NumberedTurn]
    boards: tuple[ShownBoard, ...]


class BlindMark(Signed):
    mark: ReportedScore | None = Field(
        description="On the scale; null if there is too little to judge."
    )


class Looked(BaseModel):
    meaning: str


class Credit(BaseModel):
    credit: float
    meaning: str


class MarkingGuide(BaseModel):
    criteria: dict[str, Looked]
    levels: list[Credit] = Field(description="The credit that one step earns.")
    typical_scores: dict[int, float] = Field(description="By the grade of the material.")
    typical_mastery: float = Field(description="The share of the credit that earns those.")
    span: float = Field(description="Points between none of the credit and all of it.")
    range: tuple[float, float]

    @classmethod
    def load(cls, rubric_file: Path | None) -> Self:
        file = rubric_file or files("evenhand_reports") / "data/marking.yaml"
        own = scale.current()
        try:
            guide = cls.model_validate(yaml.safe_load(file.read_bytes()) | {"range": own.range})
        except (OSError, yaml.YAMLError, TypeError, ValidationError) as error:
            said = explained(error) if isinstance(error, ValidationError) else str(error)
            why = " ".join(said.split())[:200]
            raise SetupError(f"EVENHAND_RUBRIC_FILE ({file}) is not usable: {why}") from None
        shift, stretch = own.conversion
        typical = {n: own.clamped(shift + stretch * x) for n, x in guide.typical_scores.items()}
        return guide.model_copy(update={"typical_scores": typical, "span": stretch * guide.span})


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


class BlindQueue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.guide = MarkingGuide.load(ReportSettings.load().rubric_file)

    async def waiting(self, marker: str, limit: int, offset: int) -> tuple[int, list[BlindWaiting]]:
        total, rows = await self._store.read(lambda db: waiting(db, marker, limit, offset))
        return total, [BlindWaiting(id=row.case_id) for row in rows]

    async def next(self, marker: str) -> str | None:
        """One of the first few, so that two people at work seldom get the same."""
        _, rows = await self._store.read(lambda db: waiting(db, marker, _CHOICE))
        first = [row.case_id for row in rows if row.marks == rows[0].marks]
        return secrets.choice(first) if first else None

    async def case(self, case_id: str) -> BlindCase:
        return await self._store.read(lambda db: read(db, an_id(case_id)))

    async def own_mark(self, case_id: str, marker: str) -> BlindMark | None:
        if not case_id.isalnum():
            return None
        row = await self._store.read(lambda db: own_mark(db, case_id, marker))
        return BlindMark(mark=row.mark) if row else None

    async def mark(self, case_id: str, given: BlindMark) -> None:
        """It reaches the monitor alone: no result, report or notice changes."""
        await self._store.write(lambda db: record(db, an_id(case_id), given))
