"""Taking what a student says back, and passing it on as events."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, BeforeValidator, Field

from evenhand.bus import confirming, notes
from evenhand.bus.connection import Bus, BusMessage
from evenhand.errors import InputError
from evenhand.events.inbound import Id, Label, Text
from evenhand.events.internal import now
from evenhand.events.reports import Felt, ForecastRated, ResultReported, ReviewRequested
from evenhand.results.appeals import ANSWERS
from evenhand.store import Store, insert_new, upsert
from evenhand.store.tables.reports import appeals, consents, replies
from evenhand_reports import checks, history, standing
from evenhand_reports.fits import Fits
from evenhand_reports.self_description import Consent, Questions

LONGEST_NOTE = 500
_LONGEST_APPEAL = 8 * LONGEST_NOTE
_MOST_WITH_EXTRA_CREDIT = 150
_SHARE = re.compile(r"0?\.\d+")
_OUT_OF = re.compile(r"(\d+(?:\.\d+)?)\s*(?:/|out of|of|de|sobre)\s*(\d+(?:\.\d+)?)", re.IGNORECASE)


class AppealClosedError(InputError):
    def __init__(self) -> None:
        super().__init__("session_id: a person has already answered an appeal on this session.")


def _as_typed(value: object) -> object:
    """`85%`, `85,5`, `17/20` and `0.85` are how people write a mark."""
    if isinstance(value, bool):
        raise ValueError("should be a number")  # noqa: TRY004 (pydantic collects ValueError)
    if not isinstance(value, str | float):
        return value
    typed = str(value).strip().replace(",", ".")
    if _SHARE.fullmatch(typed):
        return round(100 * float(typed), 1)
    typed = typed.strip(" %")
    if (marks := _OUT_OF.fullmatch(typed)) and float(marks[2]):
        return round(100 * float(marks[1]) / float(marks[2]), 1)
    return typed


class Rating(BaseModel):
    kind: Literal["rating"]
    session_id: Id = Field(description="The last session that the forecast counted.")
    felt: Felt
    felt_about: str | None = Field(
        default=None,
        pattern=r"^[0-9]{1,3}-[0-9]{1,3}$",
        description="The range that the student saw, such as `60-85`. Unset, the present one.",
    )


class Result(BaseModel):
    kind: Literal["result"]
    session_id: Id = Field(description="The last session that the forecast counted.")
    result: Annotated[
        float,
        Field(ge=0, le=_MOST_WITH_EXTRA_CREDIT, allow_inf_nan=False),
        BeforeValidator(_as_typed),
    ]


class Appeal(BaseModel):
    kind: Literal["appeal"]
    session_id: Id
    note: Text = Field(default="", max_length=2 * LONGEST_NOTE)


class Description(BaseModel):
    kind: Literal["groups"]
    consent: bool = False
    groups: dict[Label, list[Label]]


class Withdrawal(BaseModel):
    kind: Literal["withdraw_groups"]


Said = Annotated[Rating | Result | Appeal | Description | Withdrawal, Field(discriminator="kind")]


@dataclass(frozen=True)
class Replies:
    """What the page shows a student of their earlier answers."""

    felt: dict[tuple[str, str], str]
    """By session, and the range that was rated."""
    results: dict[str, float]
    appealed: set[str]
    """The sessions that wait for a person."""
    described: bool
    withdrawing: bool = False
    """The monitor may still hold answers that it is about to be told to forget."""


def replies_of(connection: sa.Connection, student_key: str) -> Replies:
    rows = connection.execute(replies.select().filter_by(student_key=student_key)).all()
    consent = connection.execute(consents.select().filter_by(student_key=student_key)).first()
    waiting = sa.select(appeals.c.session_id).filter_by(student_key=student_key, answered=False)
    return Replies(
        appealed=set(connection.scalars(waiting)),
        felt={(row.session_id, row.felt_about): row.felt for row in rows if row.felt},
        results={row.session_id: row.result for row in rows if row.result is not None},
        described=bool(consent and consent.given),
        withdrawing=bool(consent and consent.withdraw_at),
    )


@dataclass(frozen=True)
class FeedbackRecorder:
    """The event goes out before the row is written, so what the page calls saved was sent."""

    store: Store
    bus: Bus
    questions: Questions | None

    async def take(self, student_key: str, said: Said) -> None:
        match said:
            case Withdrawal():
                await Consent(self.store, self.bus).withdraw(student_key)
            case Description():
                await Consent(self.store, self.bus).give(student_key, self._groups(said))
            case _:
                visits = await self.store.read_about(
                    student_key, lambda db: standing.visits(db, student_key)
                )
                if not (found := history.find(visits, said.session_id)):
                    raise InputError("session_id: the student has no such assessed session.")
                course, visit = found
                if isinstance(said, Appeal):
                    await self._appeal(student_key, said, visit)
                else:
                    await self._reply(student_key, said, course, visit)

    async def _reply(
        self, student_key: str, said: Rating | Result, course: history.Course, visit: history.Visit
    ) -> None:
        if visit.status != "graded":
            raise InputError("session_id: no forecast was made after that session.")
        row = {"student_key": student_key, **said.model_dump(exclude={"kind"})}
        then = await self.store.read(lambda db: course.forecast_after(visit, Fits(db)))
        if isinstance(said, Rating):
            message = BusMessage.of(ForecastRated(**row))
            row["felt_about"] = said.felt_about or f"{then.low}-{then.high}"
        else:
            # A forecast stops at full marks, so extra credit is measured as those.
            at_most_full: dict[str, Any] = row | {"result": min(said.result, 100)}
            message = BusMessage.of(ResultReported(**at_most_full, forecast=then))

        def keep(connection: sa.Connection) -> None:
            upsert(connection, replies, [row])
            if isinstance(said, Result):
                checks.check_again(connection, said.session_id)

        await self._send_and_keep(student_key, message, keep)

    async def _appeal(self, student_key: str, said: Appeal, visit: history.Visit) -> None:
        if visit.status == "ineligible" and not visit.is_unreadable:
            raise InputError("session_id: an ineligible session has no transcript to look at.")
        about = {"student_key": student_key, "session_id": said.session_id}
        if await self.store.read(lambda db: _is_closed(db, about, visit)):
            raise AppealClosedError
        note = await notes.from_a_student(self.bus, said.note.strip(), student_key)
        message = BusMessage.of(ReviewRequested.model_validate(about))
        await self._send_and_keep(student_key, message, lambda db: _open(db, about, note))

    async def _send_and_keep(
        self, student_key: str, message: BusMessage, keep: Callable[[sa.Connection], None]
    ) -> None:
        def keep_both(connection: sa.Connection) -> None:
            keep(connection)
            confirming.keep(connection, "reports", [message])

        await self.bus.send(message)
        await self.store.write_about(student_key, keep_both)

    def _groups(self, said: Description) -> dict[str, tuple[str, ...]]:
        if self.questions is None:
            raise InputError("This deployment does not ask students for demographics.")
        if not said.consent:
            raise InputError("consent: demographics are taken only with the student's consent.")
        if not (groups := self.questions.groups(said.groups)):
            raise InputError("groups: no question was answered.")
        return groups


def _is_closed(connection: sa.Connection, about: dict[str, str], visit: history.Visit) -> bool:
    answers = connection.execute(ANSWERS.filter_by(**about, revision=visit.revision))
    return any(not answer.carried for answer in answers)


def _open(connection: sa.Connection, about: dict[str, str], note: str) -> None:
    """A second note on an open appeal is added to the first."""
    opened = {"asked_at": now(), "answered": False, "note": note or None}
    if insert_new(connection, appeals, [about | opened]):
        return
    earlier = connection.execute(appeals.select().filter_by(**about).with_for_update()).one()
    if not earlier.answered:
        if note in (earlier.note or ""):
            return
        if len(both := f"{earlier.note or ''}\n\n{note}".strip()) > _LONGEST_APPEAL:
            raise InputError(
                f"note: an appeal's notes may have {_LONGEST_APPEAL} characters in all."
            )
        opened = {"note": both}
    connection.execute(appeals.update().filter_by(**about).values(**opened, words_arrived_at=now()))
