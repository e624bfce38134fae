"""Moments from the records of public data sets: TutorMoments, and Bridge."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from evenhand.errors import InputError
from evenhand.events.inbound import Id, Text
from evenhand.transcript import Role, Turn
from evenhand.validation import explained
from evenhand_studies.replay.moments import KINDS, Kind, Moment, Turns

_ROLES: dict[str, Role] = {"tutor": "tutor", "teacher": "tutor", "student": "student"}
_SPOKEN = re.compile(
    r"^[ \t\xa0]*(?:(?:turn[ \t]*)?\d+[.:)]?[ \t]*)?(tutor|teacher|student)[ \t]*:",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)
_SPELLINGS: dict[str, Kind] = {**{kind: kind for kind in KINDS}, "rigour": "rigor"}
_UNDECIDED = ("", "both", "mixed", "neither", "none", "unclear", "unknown")
# Bridge's kinds of mistake. Its other values are experts' notes that there was none.
_MISTAKES = ("guess", "misinterpret", "careless", "right-idea", "imprecise", "diagnose")


def _role(written: Any) -> Role:
    if (role := _ROLES.get(str(written).strip().casefold())) is None:
        raise ValueError("should be tutor or student")
    return role


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("should be a JSON object")  # noqa: TRY004 (pydantic collects it)
        return {key: value for key, value in given.items() if value is not None}


class _Line(_Record):
    turn_number: int | None = None
    role: Annotated[Role, BeforeValidator(_role)] = Field(
        validation_alias=AliasChoices("role", "user")
    )
    text: Text = ""


def _lines(written: Any) -> Any:
    """Lines such as `Turn 7. TUTOR: ...`. Text that names no speaker is taken as the student's."""
    if not isinstance(written, str):
        return written
    before, *parts = _SPOKEN.split(written)
    spoken = [("student", before), *zip(parts[::2], parts[1::2], strict=True)]
    return [{"role": role, "text": text} for role, text in spoken]


class _Trait(_Record):
    persona: Text = ""


class _Student(_Record):
    reference: Annotated[list[_Line], BeforeValidator(_lines)] = []
    context: Text = ""
    trait: _Trait = _Trait()


class _Rubric(_Record):
    gold: str = ""


class _Provenance(_Record):
    conv_id: Text = ""
    labelled_by: str = ""


class _TutorMoment(_Record):
    id: Id
    context: list[_Line]
    dimension: str = ""
    rubric: _Rubric = _Rubric()
    student: _Student = _Student()
    provenance: _Provenance = _Provenance()


class _Excerpt(_Record):
    c_id: Id
    c_h: list[_Line]
    c_r: list[_Line] = []
    c_r_: list[_Line] = []
    lesson_topic: Text = ""
    e: str = ""


Shape = TypeVar("Shape", bound=_Record)


def kind_of(label: str, where: str) -> Kind | None:
    """None for a label that takes no side, such as `mixed`."""
    label = label.strip().casefold()
    if label not in _SPELLINGS and label not in _UNDECIDED:
        raise InputError(f"{where}: should be scaffolding or rigor")
    return _SPELLINGS.get(label)


def tutor_moment(record: Any) -> Moment:
    read = _validated(_TutorMoment, record)
    labels = {"dimension": read.dimension, "rubric.gold": read.rubric.gold}
    kinds = {kind_of(label, where) for where, label in labels.items() if label.strip()}
    if len(kinds) > 1:
        raise InputError("`dimension` and `rubric.gold` disagree")
    return Moment(
        id=read.id,
        kind=next(iter(kinds), None),
        context=_context(read.context, "context"),
        reference=_turns(read.student.reference),
        background=read.student.context,
        persona=read.student.trait.persona,
        cluster=read.provenance.conv_id or read.id,
        model_labelled=read.provenance.labelled_by == "model",
    )


def is_bridge(record: Any) -> bool:
    return isinstance(record, Mapping) and "c_h" in record


def bridge_moment(record: Any) -> Moment | None:
    """An excerpt is cut at a mistake, so it calls for scaffolding. None if the expert saw none."""
    read = _validated(_Excerpt, record)
    if read.e and read.e.strip() not in _MISTAKES:
        return None
    return Moment(
        id=f"bridge:{read.c_id}",
        kind="scaffolding",
        context=_context(read.c_h, "c_h"),
        reference=_turns(read.c_r),
        expert=_turns(read.c_r_),
        background=re.sub(r"^\d\w*\.\w+\.", "", read.lesson_topic),  # less the standard's code
        cluster=f"bridge:{read.c_id.partition('_')[0]}",
    )


def _validated(shape: type[Shape], record: Any) -> Shape:
    try:
        return shape.model_validate(record)
    except ValidationError as error:
        raise InputError(explained(error)) from None


def _context(lines: list[_Line], where: str) -> Turns:
    if all(line.turn_number is not None for line in lines):  # they may repeat and skip
        lines = sorted(lines, key=lambda line: line.turn_number or 0)
    if not (turns := _turns(lines)):
        raise InputError(f"{where}: should hold at least one turn with text")
    return turns


def _turns(lines: Iterable[_Line]) -> Turns:
    return tuple(Turn(role=line.role, text=text) for line in lines if (text := line.text.strip()))
