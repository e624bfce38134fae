"""Versioned data files: prompts, rubrics and lists that ship with Evenhand and can be replaced."""

import hashlib
import logging
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, ClassVar, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from evenhand.errors import SetupError
from evenhand.validation import explained

log = logging.getLogger(__name__)


class Part(BaseModel):
    """A piece of such a file. A misspelt key is an error, as ignoring it would change scores."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Versioned(Part):
    version: str = Field(min_length=1, coerce_numbers_to_str=True)

    retired: ClassVar[tuple[str, ...]] = ()
    """Keys that an earlier release read. A file that has them still loads, with a note."""

    @model_validator(mode="before")
    @classmethod
    def _without_retired(cls, content: Any) -> Any:
        if not isinstance(content, dict) or not (old := [k for k in cls.retired if k in content]):
            return content
        log.warning(
            "The file of version %r was written for an earlier release. These keys have no "
            "effect now, and can be removed: %s.",
            content.get("version"),
            ", ".join(old),
        )
        return {key: value for key, value in content.items() if key not in old}

    @classmethod
    def read(cls, file: Traversable) -> Self:
        try:
            return cls.model_validate(yaml.safe_load(file.read_bytes()))
        except OSError as error:
            raise SetupError(f"Cannot read {file}: {error.strerror}.") from None
        except yaml.YAMLError as error:
            raise SetupError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from None
        except ValidationError as error:
            raise SetupError(f"{file} is not usable: {explained(error)}.") from None

    @classmethod
    def chosen(cls, replacement: Path | None, shipped: Traversable) -> Self:
        """The replacement if there is one, else the shipped file."""
        return cls.read(shipped) if replacement is None else cls.read(replacement).fingerprinted()

    def fingerprinted(self) -> Self:
        """With a digest in its version, so that an edit cannot hide under an old version."""
        version = f"{self.version}.{digest(self.model_dump_json())}"
        return self.model_copy(update={"version": version})


def digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:6]
