"""The optional questions by which students describe themselves. Only the monitor keeps the answers.

A broker that hangs may still store a message that it never confirmed. So a withdrawal is set
down before the answers go out, and is called off only once they are known to have arrived: what
the page called a failure never stays with the monitor.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic import field_validator

from evenhand.bus import confirming
from evenhand.bus.connection import Bus, BusMessage
from evenhand.errors import InputError, StudentErasedError, UnavailableError
from evenhand.events.internal import GroupsRecorded, now
from evenhand.store import Store, insert_new
from evenhand.store.tables.deliveries import unconfirmed
from evenhand.store.tables.reports import consents
from evenhand.versioned import Part, Versioned
from evenhand_reports.messages import DEFAULT_LANGUAGE

Groups = dict[str, tuple[str, ...]]
_LONGER_THAN_A_SEND = timedelta(minutes=1)
_BATCH = 200
_COPIES = unconfirmed["reports"].delete().filter_by(route="people")


class Translated(Part):
    label: dict[str, str]

    @field_validator("label")
    @classmethod
    def _has_the_default(cls, label: dict[str, str]) -> dict[str, str]:
        if DEFAULT_LANGUAGE not in label:
            raise ValueError(f"needs a wording for `{DEFAULT_LANGUAGE}`")
        return label

    def worded(self, language: str) -> str:
        return self.label.get(language) or self.label[DEFAULT_LANGUAGE]


class Choice(Translated):
    group: str


class Question(Translated):
    by: str
    several: bool = False
    choices: tuple[Choice, ...]


class Questions(Versioned):
    questions: tuple[Question, ...]

    @classmethod
    def load(cls, replacement: Path | None) -> "Questions":
        return cls.chosen(replacement, files(__package__) / "data/questions.yaml")

    def groups(self, answers: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
        """Only the offered choices pass: free text would end up as a label on a dashboard."""
        offered = {question.by: question for question in self.questions}
        groups = {}
        for by, said in answers.items():
            if by not in offered:
                raise InputError(f"groups: the questions are {', '.join(offered)}.")
            choices = [choice.group for choice in offered[by].choices]
            ticked = set(filter(None, said))
            if not ticked <= set(choices) or (len(ticked) > 1 and not offered[by].several):
                how_many = "any" if offered[by].several else "one"
                raise InputError(f"groups: {by} takes {how_many} of {', '.join(choices)}.")
            if ticked:
                groups[by] = tuple(choice for choice in choices if choice in ticked)
        return groups


@dataclass(frozen=True)
class Consent:
    store: Store
    bus: Bus

    async def give(self, student_key: str, groups: Groups) -> None:
        revision = await self._begin(student_key, now() + _LONGER_THAN_A_SEND)
        try:
            await self._send(student_key, revision, groups)
        except UnavailableError:
            await self._begin(student_key, now())
            raise

    async def withdraw(self, student_key: str) -> None:
        """It holds from now, even if the broker is away: `flush` then sends it later."""
        revision = await self._begin(student_key, now())
        with suppress(UnavailableError):
            await self._send(student_key, revision, {})

    async def flush(self) -> None:
        due = sa.select(consents.c.student_key, consents.c.revision).where(
            consents.c.withdraw_at <= now()
        )
        for key, revision in await self.store.read(lambda db: db.execute(due.limit(_BATCH)).all()):
            with suppress(StudentErasedError):
                # One higher than the answers that it takes back, and than any sent before it.
                if later := await self._begin(key, now(), after=revision):
                    await self._send(key, later, {})

    async def _begin(
        self, student_key: str, withdraw_at: datetime, after: int | None = None
    ) -> int:
        """The next revision; or 0 if the student has spoken since the revision `after`."""
        theirs = consents.update().filter_by(student_key=student_key)
        theirs = theirs if after is None else theirs.filter_by(revision=after)

        def next_revision(connection: sa.Connection) -> int:
            first = {"student_key": student_key, "revision": 0, "given": False, "changed_at": now()}
            insert_new(connection, consents, [first])
            changed = theirs.values(revision=consents.c.revision + 1, withdraw_at=withdraw_at)
            return (
                connection.scalar(changed.values(given=False).returning(consents.c.revision)) or 0
            )

        return await self.store.write_about(student_key, next_revision)

    async def _send(self, student_key: str, revision: int, groups: Groups) -> None:
        about: dict[str, Any] = {"student_key": student_key, "revision": revision}
        message = BusMessage.of(GroupsRecorded(**about, groups=groups, source="student"))
        await self.bus.send(message)
        sent = consents.update().filter_by(**about)
        noted = sent.values(given=bool(groups), changed_at=now(), withdraw_at=None)

        def note(connection: sa.Connection) -> None:
            connection.execute(noted)
            connection.execute(_COPIES.filter_by(student_key=student_key))  # of earlier answers
            confirming.keep(connection, "reports", [message])

        await self.store.write_about(student_key, note)
