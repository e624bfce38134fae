"""A session as UPchieve's platform exports it, restated as a `session.ended` event."""

import re
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from evenhand.events.inbound import Id, Label, OptionalMoment, Text

_MATH = re.compile("math|algebra|geometry|calculus|trig|statistics", re.IGNORECASE)


class _Exported(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)


class _Message(_Exported):
    user: Id
    contents: Text | None
    created_at: OptionalMoment = None


class _Session(_Exported):
    id: Id
    student_id: Id
    subject: Label | None = None
    topic: Label | None = None
    created_at: OptionalMoment = None
    ended_at: OptionalMoment = None
    messages: list[_Message] = Field(fail_fast=True)


def is_upchieve(item: dict[str, Any]) -> bool:
    return "studentId" in item and "student_id" not in item and "messages" in item


def restated(item: dict[str, Any]) -> dict[str, Any]:
    """There, the `topic` is the discipline (math) and the `subject` the course (algebraOne)."""
    session = _Session.model_validate(item)
    messages = session.messages
    if all(message.created_at for message in messages):
        messages = sorted(messages, key=lambda message: message.created_at or 0)
    is_math = _MATH.search(f"{session.topic} {session.subject}")
    return {
        **{name: item[name] for name in ("names", "revision") if name in item},
        "type": "session.ended",
        "session_id": session.id,
        "student_id": session.student_id,
        "started_at": session.created_at,
        "ended_at": session.ended_at,
        "discipline": "math" if is_math else session.topic or session.subject,
        "subject": session.subject,
        "messages": [
            {"role": "student" if m.user == session.student_id else "tutor", "text": m.contents}
            for m in messages
        ],
    }
