"""Tracing a message on the bus back to the accepted event that caused it."""

import zlib
from datetime import datetime
from typing import Any, Self

import sqlalchemy as sa
from pydantic import BaseModel, ValidationError

from evenhand.assessment import OUR_GRADER, Record
from evenhand.bus.connection import BusMessage
from evenhand.events.internal import Event, Work
from evenhand.store.tables.answers import answers
from evenhand.store.tables.ingest import receipts, sessions

SESSION = "session.ended"
ANSWER = "answer.submitted"
GROUPS = "student.described"
TEST = "test.scored"
OUTSIDE = "score.reported"
# By a subject's third token. Probes, repeats and regrades are nobody's event.
_TYPES = {
    "live": SESSION,
    "backfill": SESSION,
    "answers": ANSWER,
    "answerbackfill": ANSWER,
    "groups": GROUPS,
    "reference": TEST,
    "outside": OUTSIDE,
}


class _Identifiers(BaseModel, from_attributes=True):
    """The fields that name the event, in whichever message they are."""

    student_key: str
    request: Self | None = None
    work: Work | None = None
    session_id: str | None = None
    grader: str | None = None
    taken_at: datetime | None = None
    revision: int = 0
    source: str = "platform"


class Origin(Record):
    """Its fields are columns of `receipts`."""

    type: str
    student_key: str
    revision: int
    name: str | None = None
    """The id of the session or answer."""
    grader: str | None = None
    taken_at: datetime | None = None

    @classmethod
    def of_event(cls, event: Event) -> Self | None:
        return cls._of(event.subject, _Identifiers.model_validate(vars(event)))

    @classmethod
    def of_message(cls, message: BusMessage) -> Self | None:
        try:
            return cls._of(message.subject, _Identifiers.model_validate_json(message.content))
        except (ValidationError, zlib.error):
            return None

    @classmethod
    def _of(cls, subject: str, ids: _Identifiers) -> Self | None:
        if (kind := _TYPES.get(subject.split(".")[2])) is None or ids.source != "platform":
            return None
        fields: dict[str, Any] = {**vars(ids), "name": ids.session_id}
        if work := (ids.request or ids).work:
            fields |= {"name": work.session_id, "revision": work.revision}
            kind = kind if work.grader == OUR_GRADER else ANSWER  # their results share a subject
        return cls(type=kind, **fields)

    @property
    def receipt(self) -> sa.ColumnElement[bool]:
        return sa.and_(*(receipts.c[column] == value for column, value in self))

    def set_aside(self, connection: sa.Connection, reason: str | None) -> None:
        """Say why a session or an answer will get no assessment, or stop saying so."""
        if self.type == SESSION:
            session = sessions.update().filter_by(session_id=self.name, revision=self.revision)
            connection.execute(session.values(set_aside=reason))
        elif self.type == ANSWER:
            answer = answers.update().filter_by(answer_id=self.name, revision=self.revision)
            connection.execute(answer.values(set_aside=reason))
