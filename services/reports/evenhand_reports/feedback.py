"""Taking what a student says back, and passing it on as events."""

from dataclasses import dataclass
from typing import Annotated, Literal

import sqlalchemy as sa
from pydantic import BaseModel, BeforeValidator, Field

from evenhand.bus.connection import Bus
from evenhand.errors import InputError
from evenhand.events.inbound import Id, Label, Text
from evenhand.events.internal import GroupsRecorded, now
from evenhand.events.reports import Felt, ForecastRated, Percent, ResultReported, ReviewRequested
from evenhand.store import Store, insert_new, upsert
from evenhand.store.tables.reports import appeals, consents, replies
from evenhand_reports import history, standing
from evenhand_reports.questions import Questions

LONGEST_NOTE = 500


def _as_typed(value: object) -> object:
    """`85%` and `85,5` are how people write a mark."""
    if isinstance(value, bool):
        raise ValueError("should be a number")  # noqa: TRY004 (pydantic collects ValueError)
    return value.strip(" %").replace(",", ".") if isinstance(value, str) else value


class Rating(BaseModel):
    kind: Literal["rating"]
    session_id: Id = Field(description="The last session that the forecast counted.")
    felt: Felt


class Result(BaseModel):
    kind: Literal["result"]
    session_id: Id = Field(description="The last session that the forecast counted.")
    result: Annotated[Percent, BeforeValidator(_as_typed)]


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

    felt: dict[str, str]
    results: dict[str, float]
    described: bool


def replies_of(connection: sa.Connection, student_key: str) -> Replies:
    rows = connection.execute(replies.select().filter_by(student_key=student_key)).all()
    given = connection.scalar(sa.select(consents.c.given).filter_by(student_key=student_key))
    return Replies(
        felt={row.session_id: row.felt for row in rows if row.felt},
        results={row.session_id: row.result for row in rows if row.result is not None},
        described=bool(given),
    )


@dataclass(frozen=True)
class Desk:
    """The event goes out before the row is written, so what the page calls saved was sent."""

    store: Store
    bus: Bus
    questions: Questions | None

    async def take(self, student_key: str, said: Said) -> None:
        match said:
            case Withdrawal():
                await self._describe(student_key, {})
            case Description():
                await self._describe(student_key, self._groups(said))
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
                    await self._reply(student_key, said, course.up_to(visit))

    async def _reply(self, student_key: str, said: Rating | Result, then: history.Course) -> None:
        if then.visits[-1].status != "graded" or then.forecast is None:
            raise InputError("session_id: no forecast was made after that session.")
        row = {"student_key": student_key, **said.model_dump(exclude={"kind"})}
        await self.bus.publish(
            ForecastRated(**row)
            if isinstance(said, Rating)
            else ResultReported(**row, forecast=then.forecast)
        )
        await self.store.write_about(student_key, lambda db: upsert(db, replies, [row]))

    async def _appeal(self, student_key: str, said: Appeal, visit: history.Visit) -> None:
        if visit.status == "ineligible":
            raise InputError("session_id: an ineligible session has no transcript to look at.")
        about = {"student_key": student_key, "session_id": said.session_id}
        await self.bus.publish(ReviewRequested.model_validate(about))
        row = {**about, "asked_at": now(), "answered": False, "note": said.note.strip() or None}
        await self.store.write_about(student_key, lambda db: insert_new(db, appeals, [row]))

    def _groups(self, said: Description) -> dict[str, tuple[str, ...]]:
        if self.questions is None:
            raise InputError("This deployment does not ask students for demographics.")
        if not said.consent:
            raise InputError("consent: demographics are taken only with the student's consent.")
        if not (groups := self.questions.groups(said.groups)):
            raise InputError("groups: no question was answered.")
        return groups

    async def _describe(self, student_key: str, groups: dict[str, tuple[str, ...]]) -> None:
        theirs = consents.update().filter_by(student_key=student_key)

        def next_revision(connection: sa.Connection) -> int:
            first = {"student_key": student_key, "revision": 0, "given": False, "changed_at": now()}
            insert_new(connection, consents, [first])
            counted = theirs.values(revision=consents.c.revision + 1)
            return int(connection.execute(counted.returning(consents.c.revision)).scalar_one())

        revision = await self.store.write_about(student_key, next_revision)
        await self.bus.publish(
            GroupsRecorded(
                student_key=student_key, groups=groups, revision=revision, source="student"
            )
        )
        noted = theirs.filter_by(revision=revision).values(given=bool(groups), changed_at=now())
        await self.store.write_about(student_key, lambda db: db.execute(noted))
