"""The file that declares outside graders. Their addresses come from it, and from nowhere else."""

import hashlib
import os
import re
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self

import jmespath
import yaml
from jmespath.exceptions import JMESPathError
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from evenhand.assessment import OUR_GRADER
from evenhand.errors import InputError, SetupError
from evenhand.settings import Environment
from evenhand.validation import mistakes

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
PLACEHOLDERS = ("messages", "transcript", "session_id", "subject", "concept", "problems")

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_MAY_HOLD_SECRETS = ("url", "headers", "body", "api_base")


class OutsideGraderSettings(Environment):
    graders_file: Path | None = Field(
        default=None, description="A YAML file of outside graders to call, probe and watch."
    )


def _rising(span: tuple[float, float]) -> tuple[float, float]:
    if span[0] >= span[1]:
        raise ValueError("is written as [lowest, highest]")
    return span


ScoreRange = Annotated[tuple[float, float], AfterValidator(_rising)]


class DeclaredGrader(BaseModel):
    """Behind a `url`, or else a `prompt` that is put to a `model`."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    url: str | None = Field(default=None, repr=False)
    headers: dict[str, str] = Field(default={}, repr=False)
    body: dict[str, Any] | list[Any] | None = Field(default=None, repr=False)
    timeout: float = Field(default=120, gt=0)
    usd_per_call: float | None = Field(default=None, ge=0)

    prompt: str | None = None
    model: str | None = None
    api_base: str | None = Field(default=None, repr=False)
    temperature: float = Field(default=0, ge=0, le=2)

    score: str = "score"
    scale: ScoreRange | None = None
    onto: ScoreRange | None = None
    """The points of the platform's scale that the ends of `scale` stand for."""
    version: str | None = Field(default=None, max_length=200)
    live: bool = True
    concurrency: int = Field(default=4, ge=1, le=256)
    calls_per_day: int | None = Field(default=None, ge=1)

    @field_validator("version", mode="before")
    @classmethod
    def _may_be_a_date(cls, version: Any) -> Any:
        return version.isoformat() if isinstance(version, date) else version

    @field_validator("score")
    @classmethod
    def _is_a_path(cls, path: str) -> str:
        try:
            jmespath.compile(path)
        except JMESPathError:
            raise ValueError("is not a JMESPath, such as result.score") from None
        return path

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if bool(self.url) == bool(self.prompt) or bool(self.prompt) != bool(self.model):
            raise ValueError("needs either `url`, or `prompt` and `model`")
        foreign = ("api_base", "temperature") if self.url else ("headers", "body", "usd_per_call")
        if stray := self.model_fields_set.intersection(foreign):
            raise ValueError(f"`{min(stray)}` does not go with `{'url' if self.url else 'prompt'}`")
        if self.onto and not self.scale:
            raise ValueError("`onto` needs `scale`")
        named = set(PLACEHOLDER.findall(self.prompt or str(self.body)))
        if unknown := named.difference(PLACEHOLDERS):
            raise ValueError(f"{{{{{min(unknown)}}}}} is not one of {', '.join(PLACEHOLDERS)}")
        if self.body is not None and named.isdisjoint(("messages", "transcript")):
            raise ValueError('`body` needs "{{messages}}" or "{{transcript}}", in quotes')
        return self

    @property
    def series(self) -> str:
        """The version that its results carry. A prompt's own follows its words and its model."""
        if self.version or not self.prompt:
            return self.version or ""
        digest = hashlib.sha256(f"{self.prompt} {self.temperature}".encode()).hexdigest()
        return f"{self.model}/{digest[:8]}"

    def with_secrets(self, name: str) -> Self:
        """Only the process that makes the calls needs these variables."""
        filled = {field: _expanded(getattr(self, field), name) for field in _MAY_HOLD_SECRETS}
        return self.model_copy(update=filled)


def declared_graders() -> dict[str, DeclaredGrader]:
    if (path := OutsideGraderSettings.load().graders_file) is None:
        return {}
    try:
        return _graders(yaml.safe_load(path.read_bytes()))
    except OSError as error:
        why = error.strerror
    except yaml.YAMLError as error:  # its own message would quote the line, which may hold a key
        mark = getattr(error, "problem_mark", None)
        why = f"line {mark.line + 1} is not YAML" if mark else "it is not YAML in UTF-8"
        why += "; indent with spaces, and put any {{placeholder}} or ${NAME} in quotes"
    except ValueError as error:
        why = str(error)
    except RecursionError:
        why = "it is nested too deep, or holds itself"
    raise SetupError(f"EVENHAND_GRADERS_FILE ({path}) is not usable: {why}.")


def declared_grader(name: str) -> DeclaredGrader:
    if name in (graders := declared_graders()):
        return graders[name]
    known = f"It has: {', '.join(graders)}." if graders else "Set it to a file that declares one."
    raise InputError(f"There is no grader {name!r} in EVENHAND_GRADERS_FILE. {known}")


def _graders(content: object) -> dict[str, DeclaredGrader]:
    if not isinstance(content, dict) or not all(isinstance(v, dict) for v in content.values()):
        raise ValueError("it should give each grader's name, with its `url` and `score` under it")
    graders = {str(name): _grader(str(name), fields) for name, fields in content.items()}
    if len({name.replace(".", "_") for name in graders}) < len(graders):
        raise ValueError("two names differ only in `.` and `_`")
    return graders


def _grader(name: str, fields: dict[str, Any]) -> DeclaredGrader:
    if not _NAME.fullmatch(name):
        raise ValueError(f"the name {name!r} should be up to 64 letters, digits, `-`, `_` and `.`")
    if name in (OUR_GRADER, f"{OUR_GRADER}-answers", f"{OUR_GRADER}-shadow"):
        raise ValueError(f"the name {name!r} is kept for Evenhand's own grader")
    given = ((key, value) for key, value in fields.items() if value is not None)
    filled = {k: v if k in _MAY_HOLD_SECRETS else _expanded(v, name) for k, v in given}
    try:
        return DeclaredGrader.model_validate(filled)
    except ValidationError as error:
        first = next(mistakes(error.errors()))
        said = first.said
        if first.found["type"] == "extra_forbidden":
            said = f"is not one of {', '.join(DeclaredGrader.model_fields)}"
        raise ValueError(f"{'.'.join(map(str, (name, *first.place[:1])))}: {said}") from None


def _expanded(value: Any, grader: str) -> Any:
    def variable(found: re.Match[str]) -> str:
        if not (given := os.environ.get(found[1], "").strip()):
            raise SetupError(f"The grader {grader!r} needs {found[1]}, which is not set.")
        return given

    return with_each_text(value, lambda text: _VARIABLE.sub(variable, text))


def with_each_text(value: Any, change: Callable[[str], Any]) -> Any:
    """A copy of some JSON, in which every string but a key is changed."""
    if isinstance(value, dict):
        return {key: with_each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
