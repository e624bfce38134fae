"""The events that a platform sends. Only ingest ever holds one: they carry ids and raw text."""

import re
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationInfo,
    field_validator,
    model_validator,
)

from evenhand.assessment import OUR_GRADER, scale

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_MORE_THAN_AN_ID = re.compile(r"[\s+*=<>^√×÷?]|\d[-/]\d+$|[^\x00-\u024f]")
_EXACT_UP_TO = 2**53
_EARLIEST_EPOCH = 10**8
_OFFSET = re.compile(r"(?<=\d:\d\d)([.,]\d+)? ?(?:(UTC|GMT|Z)|([+-]\d\d)(?::?(\d\d))?)$")


def _storable(value: Any) -> Any:
    """PostgreSQL refuses a NUL, and UTF-8 a lone surrogate."""
    may_hold_one = isinstance(value, str) and not value.isprintable()
    return _UNSTORABLE.sub("\ufffd", value) if may_hold_one else value


def _identifier(value: Any) -> Any:
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise ValueError("holds a NUL or a broken character")
    if isinstance(value, float):  # a spreadsheet's 1042.0
        if not value.is_integer() or abs(value) >= _EXACT_UP_TO:
            raise ValueError("should be text or a whole number")
        value = int(value)
    return str(value) if type(value) is int else value


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")  # noqa: TRY004 (pydantic collects ValueError)
    return value


def _readable_time(value: Any) -> Any:
    """Also `16:10:00 UTC`, `16:10:00 -0500` and PostgreSQL's `16:10:00+00`."""
    if isinstance(value, str):
        value = value.strip()[:64]
        if not (value.isascii() and value.isdigit()):
            return _OFFSET.sub(lambda m: f"{m[1] or ''}{m[3] or '+00'}:{m[4] or '00'}", value)
        value = int(value)
    if isinstance(value, int | float) and value < _EARLIEST_EPOCH:  # 20260304 would be in 1970
        raise ValueError("should be a date such as 2026-03-04, or epoch seconds or milliseconds")
    return value


def _blank_is_missing(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _in_utc(moment: datetime) -> datetime:
    if not date(1900, 1, 1) < moment.date() < date(3000, 1, 1):
        raise ValueError("is not a plausible date")
    return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)


def _on_the_scale(score: float, own: tuple[float, float] | None = None) -> float:
    low, high = own or scale.current().range
    if not low <= score <= high:
        raise ValueError(f"should be from {low:g} to {high:g}; EVENHAND_SCALE_FILE sets the range")
    return score


Text = Annotated[str, BeforeValidator(_storable)]
Label = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=200), BeforeValidator(_storable)
]
Id = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    BeforeValidator(_identifier),
]
Moment = Annotated[datetime, BeforeValidator(_readable_time), AfterValidator(_in_utc)]
"""A time with no offset is in UTC. A number is epoch seconds or milliseconds."""
OptionalMoment = Annotated[Moment | None, BeforeValidator(_blank_is_missing)]
People = Annotated[list[Label], Field(max_length=100), BeforeValidator(_as_list)]
OptionalId = Annotated[Id | None, BeforeValidator(_blank_is_missing)]
ReportedScore = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_a_flag)]


class Inbound(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", coerce_numbers_to_str=True)

    type: str
    student_id: Id
    revision: int = Field(default=0, ge=0, lt=2**31, description="The highest wins.")

    @property
    def key(self) -> tuple[str, ...]:
        """What makes two events the same event."""
        return (self.type, self.student_id)


class Part(BaseModel):
    """One piece of a message's `content`. A piece that is not text keeps its own fields."""

    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True)

    type: Text = "text"
    text: Text | None = None


def _as_parts(value: Any) -> Any:
    if isinstance(value, list):
        return [{"text": part} if isinstance(part, str) else part for part in value]
    return [value] if isinstance(value, dict) else value


class ChatMessage(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    role: Text
    text: Text | None = None
    content: Annotated[
        Text | Annotated[list[Part], Field(fail_fast=True)] | None, BeforeValidator(_as_parts)
    ] = None

    @model_validator(mode="before")
    @classmethod
    def _says_something(cls, given: Any) -> Any:
        """Else words under another field's name would be read as silence."""
        if not isinstance(given, dict) or "text" in given or "content" in given:
            return given
        if given.keys().isdisjoint(("parts", "tool_calls", "function_call")):
            raise ValueError("a message needs `text` or `content`")
        return {**given, "content": given.get("parts")}


def reads_as_problem(value: Any) -> bool:
    """A field called `problem` may hold an id, such as `17` or `alg-2b`, and no problem."""
    return isinstance(value, str) and bool(_MORE_THAN_AN_ID.search(value.strip()))


class GivenProblem(BaseModel):
    """What was worked on, where the chat does not show it."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    text: Text = Field(max_length=20_000, pattern=r"\S")
    answer: Annotated[Text, Field(max_length=20_000)] | None = Field(
        default=None, description="The right answer."
    )
    turn: int | None = Field(
        default=None, ge=1, description="The message at which it begins, counted from 1 as sent."
    )


def _as_problems(value: Any) -> Any:
    listed = [value] if isinstance(value, str | dict) else value
    if not isinstance(listed, list):
        return listed
    return [{"text": each} if isinstance(each, str) else each for each in listed]


class SessionEnded(Inbound):
    type: Literal["session.ended"] = "session.ended"
    session_id: Id
    started_at: OptionalMoment = None
    ended_at: OptionalMoment = None
    minutes: float | None = Field(
        default=None, ge=0, allow_inf_nan=False, description="Its length, if it has no times."
    )
    discipline: Label | None = None
    subject: Label | None = None
    concept: Label | None = None
    tutor_id: OptionalId = None
    names: People | None = None
    messages: Annotated[list[ChatMessage], Field(fail_fast=True)] | None = None
    transcript: Text | None = None
    problems: Annotated[
        Annotated[list[GivenProblem], Field(max_length=200, fail_fast=True)] | None,
        BeforeValidator(_as_problems),
    ] = None
    speaker: Label | None = Field(
        default=None, description="In a group lesson, this student's label, such as `Student B`."
    )

    @model_validator(mode="before")
    @classmethod
    def _one_problem(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("problems") is not None:
            return given
        one = given.get("problem")
        is_problem = reads_as_problem(one.get("text") if isinstance(one, dict) else one)
        return {**given, "problems": [one]} if is_problem else given

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.messages is None and self.transcript is None:
            raise ValueError("a session needs `messages` or `transcript`")
        if self.started_at and self.ended_at and self.ended_at < self.started_at:
            raise ValueError("`ended_at` is before `started_at`")
        return self

    @property
    def key(self) -> tuple[str, ...]:
        return (self.type, self.session_id)


class StudentDescribed(Inbound):
    type: Literal["student.described"] = "student.described"
    groups: dict[Label, Annotated[list[Label], Field(max_length=20)] | Label | bool | None] = Field(
        max_length=50
    )
    names: People | None = Field(
        default=None, description="To remove from this student's work. Kept only as keyed hashes."
    )
    school_id: OptionalId = None
    grade_level: OptionalId = Field(default=None, description="The grade they are enrolled in.")


class TestScored(Inbound):
    __test__ = False  # not a test case, whatever pytest makes of the name

    type: Literal["test.scored"] = "test.scored"
    test: OptionalId = Field(default=None, description="Its name in the scale file.")
    subject: OptionalId = None
    score: ReportedScore
    taken_at: Moment

    @field_validator("score")
    @classmethod
    def _is_possible(cls, score: float, about: ValidationInfo) -> float:
        return _on_the_scale(score, scale.current().test(about.data.get("test")).range)

    @property
    def key(self) -> tuple[str, ...]:
        which = (self.test or "", self.subject or "") if self.test or self.subject else ()
        return (self.type, self.student_id, self.taken_at.isoformat(), *map(str.lower, which))


class ScoreReported(Inbound):
    type: Literal["score.reported"] = "score.reported"
    session_id: Id
    grader: Id
    score: Annotated[ReportedScore, AfterValidator(_on_the_scale)] | None = Field(
        description="Null where that grader failed."
    )
    ended_at: OptionalMoment = None
    tutor_id: OptionalId = None
    subject: OptionalId = Field(default=None, description="Only a test of it is compared.")
    version: Id | None = Field(default=None, description="A new one starts a new series.")

    @model_validator(mode="after")
    def _is_not_ours(self) -> Self:
        if self.grader in (OUR_GRADER, f"{OUR_GRADER}-answers"):
            raise ValueError(f"the grader name {self.grader!r} is kept for Evenhand's own grader")
        return self

    @property
    def key(self) -> tuple[str, ...]:
        return (self.type, self.session_id, self.grader)


class AnswerSubmitted(Inbound):
    type: Literal["answer.submitted"] = "answer.submitted"
    answer_id: Id
    question_id: Id
    answer: Text = Field(max_length=20_000)
    submitted_at: OptionalMoment = None
    names: People | None = None

    @property
    def key(self) -> tuple[str, ...]:
        return (self.type, self.answer_id)


EVENT_TYPES: dict[str, type[Inbound]] = {
    kind.model_fields["type"].default: kind
    for kind in (SessionEnded, StudentDescribed, TestScored, ScoreReported, AnswerSubmitted)
}
