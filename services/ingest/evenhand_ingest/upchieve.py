"""A session as UPchieve's platform writes it, restated as a `session.ended` event."""

import re
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from evenhand.events.inbound import Id, Label, OptionalMoment, Text
from evenhand_ingest.clocks import direction
from evenhand_ingest.eligibility import discipline_of

_RECORDING = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_PEOPLE = ("student", "volunteer")
_NAME_FIELDS = ("firstName", "firstname", "lastName", "lastname")


class _Exported(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _Message(_Exported):
    user: Id
    contents: Text | None
    type: Label | None = None
    transcript: Text | None = None
    created_at: OptionalMoment = None

    @property
    def content(self) -> str | list[dict[str, str]] | None:
        """A voice message's `contents` is the id of its recording, and not what was said."""
        if self.type == "voice" or _RECORDING.fullmatch(self.contents or ""):
            return self.transcript or [{"type": "audio"}]
        return self.contents


class _Session(_Exported):
    id: Id = Field(validation_alias=AliasChoices("id", "_id"))
    student_id: Id = Field(
        validation_alias=AliasChoices(
            "studentId", AliasPath("student", "id"), AliasPath("student", "_id"), "student"
        )
    )
    subject: Label | None = Field(
        default=None, validation_alias=AliasChoices("subject", "subTopic", "subjectName")
    )
    topic: Label | None = Field(default=None, validation_alias=AliasChoices("topic", "topicName"))
    type: Label | None = None
    created_at: OptionalMoment = None
    ended_at: OptionalMoment = None
    messages: list[_Message] = Field(fail_fast=True)


def is_upchieve(item: dict[str, Any]) -> bool:
    theirs = "studentId" in item or ("student" in item and ("id" in item or "_id" in item))
    return theirs and "student_id" not in item and "messages" in item


def ids_in(item: dict[str, Any]) -> tuple[Any, Any]:
    """The student's and the session's, unchecked."""
    student = item.get("studentId", item.get("student"))
    if isinstance(student, dict):
        student = student.get("id", student.get("_id"))
    return student, item.get("id", item.get("_id"))


def restated(item: dict[str, Any]) -> dict[str, Any]:
    """There, the `topic` or `type` is the discipline and the `subject` the course (algebraOne)."""
    session = _Session.model_validate(item)
    messages = session.messages
    if all(message.created_at for message in messages):
        times = [message.created_at.timestamp() for message in messages if message.created_at]
        oldest_first = messages[::-1] if direction(times) < 0 else messages  # ties keep this order
        messages = sorted(oldest_first, key=lambda message: message.created_at or 0)
    topic = session.topic or (None if "." in (session.type or "") else session.type)
    # A course such as satMath is math under another topic.
    is_math = discipline_of(f"{topic} {session.subject}") == "math"
    said = []
    for message in messages:
        role, content = (
            "student" if message.user == session.student_id else "tutor",
            message.content,
        )
        said.append({"role": role, "content" if isinstance(content, list) else "text": content})
    return {
        "type": "session.ended",
        "session_id": session.id,
        "student_id": session.student_id,
        "revision": item.get("revision", 0),
        "names": _names(item) or None,
        "started_at": session.created_at,
        "ended_at": session.ended_at,
        "discipline": "math" if is_math else topic or session.subject,
        "subject": session.subject,
        "messages": said,
    }


def _names(item: dict[str, Any]) -> list[Any]:
    listed = item.get("names") or []
    names = list(listed) if isinstance(listed, list) else [listed]
    for who in _PEOPLE:
        person = item[who] if isinstance(item.get(who), dict) else {}
        names += [person.get(field) for field in _NAME_FIELDS]
        names += [item.get(f"{who}{part}Name") for part in ("First", "Last")]
    return list(filter(None, names))
