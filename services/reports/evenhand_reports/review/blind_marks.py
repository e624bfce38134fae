"""Blind marking. Nothing here can read a score, a group, or the chance that a session had."""

import secrets
from collections import defaultdict
from datetime import datetime
from statistics import fmean
from typing import Any, Literal, Self

import sqlalchemy as sa
from pydantic import Field, model_validator

from evenhand.assessment import OUR_GRADER, Record
from evenhand.errors import EvenhandError, InputError
from evenhand.events.inbound import ReportedScore
from evenhand.events.internal import Work, now
from evenhand.fairness.sessions import fold
from evenhand.results.stored import ImageCounts, ShownBoard, shown_boards
from evenhand.store import Store, insert_new, upsert
from evenhand.store.database import erased
from evenhand.store.tables.identity import tombstones
from evenhand.store.tables.ingest import sessions
from evenhand.store.tables.marks import blind_cases, blind_marks, case_openings
from evenhand.store.tables.reports import appeals, decisions, standing_results
from evenhand.transcript import Posed, Role
from evenhand_reports.review.decision import Signed
from evenhand_reports.review.marking import CREDITS, MarkingGuide, StepMark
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
LABEL_COLUMNS = ("session_id", "turn", "credit")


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
    images: ImageCounts | None


class SavedMark(Signed):
    mark: ReportedScore | None = Field(
        default=None, description="On the scale; null if there is too little to judge."
    )
    steps: dict[int, StepMark] | None = Field(
        default=None, description="By the number of the student's turn."
    )
    grade: int | None = Field(default=None, description="Of the material. Kindergarten is 0.")


class BlindMark(SavedMark):
    """Either `steps` and `grade`, from which the mark is derived, or the `mark` itself."""

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.steps is None and self.grade is None:
            if "mark" not in self.model_fields_set:
                raise ValueError("give `steps` and `grade`, or a `mark`")
        elif not self.steps or self.grade is None or self.mark is not None:
            raise ValueError("give at least one of `steps`, their `grade`, and no `mark`")
        return self


class OwnMark(Record):
    id: str
    course: str | None
    concept: str | None
    mark: float | None
    steps: dict[int, StepMark] | None
    grade: int | None
    marked_at: datetime

    def as_typed(self) -> dict[str, str]:
        """The fields of the form that would give this mark."""
        grade = "" if self.grade is None else str(self.grade or "K")
        return {"grade": grade, **{f"step-{n}": said for n, said in (self.steps or {}).items()}}


class NotBlindError(EvenhandError):
    def __init__(self) -> None:
        super().__init__("You have seen this session with its score, so cannot mark it blind.")


def waiting(
    connection: sa.Connection, marker: str, limit: int, offset: int = 0
) -> tuple[int, list[sa.Row[Any]]]:
    """Less those that this marker has marked, or has seen with its score.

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
        images=row.images,
    )


def _marks_of(marker: str) -> sa.Select[Any]:
    """Those whose transcript is still there, so that they can be changed."""
    given = (_mark[name] for name in ("mark", "steps", "grade", "marked_at"))
    about = _case.case_id.label("id"), _session.course, _session.concept
    return _MARKABLE.add_columns(*about, *given).where(*_ITS, _mark.marker == fold(marker))


def own_marks(
    connection: sa.Connection, marker: str, limit: int, offset: int
) -> tuple[int, list[OwnMark]]:
    found = _marks_of(marker)
    total = connection.execute(sa.select(sa.func.count()).select_from(found.subquery()))
    page = found.order_by(_mark.marked_at.desc(), _case.case_id).offset(offset).limit(limit)
    return total.scalar_one(), [OwnMark(**row) for row in connection.execute(page).mappings()]


def own_mark(connection: sa.Connection, case_id: str, marker: str) -> OwnMark | None:
    found = _marks_of(marker).where(_case.case_id == case_id)
    row = connection.execute(found).mappings().first()
    return OwnMark(**row) if row else None


def record(connection: sa.Connection, case_id: str, given: SavedMark) -> None:
    """A marker's second mark on a session replaces their first."""
    row = _row(connection, case_id)
    students = {n for n, turn in enumerate(row.turns, 1) if turn["role"] == "student"}
    if stray := set(given.steps or ()) - students:
        raise InputError(f"Turn {min(stray)} is not one of the student's.")
    if erased(connection, [row.student_key]):
        raise NoSuchCaseError
    reviewed = _reviewed_by(connection, given.reviewer)
    if connection.scalar(sa.select(_case.case_id).where(_case.case_id == case_id, reviewed)):
        raise NotBlindError
    about = {name: getattr(row, name) for name in ("session_id", "revision", "student_key")}
    said = given.model_dump(mode="json", include={"mark", "steps", "grade"})
    by = {"marker": fold(given.reviewer), "marked_at": now()}
    upsert(connection, blind_marks, [about | said | by])


def note_opened(connection: sa.Connection, work_id: str, reviewer: str) -> None:
    about = standing_results.c.session_id, standing_results.c.student_key
    row = connection.execute(sa.select(*about).filter_by(work_id=work_id)).mappings().first()
    if row and not erased(connection, [row["student_key"]]):
        insert_new(connection, case_openings, [{**row, "reviewer": fold(reviewer)}])


def step_labels(connection: sa.Connection) -> list[tuple[str, int, float]]:
    """Each marked step of a session's latest revision, with its markers' mean credit."""
    is_revised = sa.exists().where(
        _later.session_id == _mark.session_id, _later.revision > _mark.revision
    )
    is_erased = sa.exists().where(tombstones.c.student_key == _mark.student_key)
    found = sa.select(_mark.session_id, _mark.steps).where(~is_revised, ~is_erased)
    by_step: defaultdict[tuple[str, int], list[float]] = defaultdict(list)
    for session_id, steps in connection.execute(found):
        for turn, said in (steps or {}).items():
            by_step[session_id, int(turn)].append(CREDITS[said])
    return [(*step, fmean(given)) for step, given in sorted(by_step.items())]


def _row(connection: sa.Connection, case_id: str) -> sa.Row[Any]:
    names = "session_id", "revision", "student_key", "ended_at", "course", "concept", "turns"
    found = _MARKABLE.add_columns(*(_session[name] for name in names), _session.images)
    if (row := connection.execute(found.where(_case.case_id == case_id)).first()) is None:
        raise NoSuchCaseError
    return row


def _reviewed_by(connection: sa.Connection, marker: str) -> sa.ColumnElement[bool]:
    its = decisions.c.grader == OUR_GRADER, decisions.c.session_id == _case.session_id
    names = connection.scalars(sa.select(decisions.c.reviewer).where(*its).distinct())
    spellings = [name for name in names if fold(name) == fold(marker)]
    opened = (
        case_openings.c.session_id == _case.session_id,
        case_openings.c.reviewer == fold(marker),
    )
    return sa.exists().where(*its, decisions.c.reviewer.in_(spellings)) | sa.exists().where(*opened)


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

    async def own_mark(self, case_id: str, marker: str) -> OwnMark | None:
        if not case_id.isalnum():
            return None
        return await self._store.read(lambda db: own_mark(db, case_id, marker))

    async def own_marks(self, marker: str, limit: int, offset: int) -> tuple[int, list[OwnMark]]:
        return await self._store.read(lambda db: own_marks(db, marker, limit, offset))

    async def mark(self, case_id: str, given: BlindMark) -> SavedMark:
        """It reaches the monitor alone: no result, report or notice changes."""
        saved = SavedMark.model_construct(**dict(given))
        if given.steps and given.grade is not None:
            saved.mark = self.guide.mark(given.steps.values(), given.grade)
        elif given.mark is not None:
            self.guide.check(given.mark)
        await self._store.write(lambda db: record(db, an_id(case_id), saved))
        return saved
