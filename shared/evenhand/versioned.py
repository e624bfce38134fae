"""Versioned data files: prompts, rubrics and lists that ship with Evenhand and can be replaced."""

import hashlib
from collections.abc import Mapping
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field

from evenhand import yaml_files


class Part(BaseModel):
    """A piece of such a file. A misspelt key is an error, as ignoring it would change scores."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Versioned(Part):
    version: str = Field(min_length=1, coerce_numbers_to_str=True)

    @classmethod
    def read(cls, file: Traversable, defaults: Mapping[str, Any] | None = None) -> Self:
        with yaml_files.reading(str(file)):
            content = yaml.safe_load(file.read_bytes())
            is_partial = defaults and isinstance(content, dict)
            return cls.model_validate({**(defaults or {}), **content} if is_partial else content)

    @classmethod
    def chosen(cls, replacement: Path | None, shipped: Traversable) -> Self:
        """The shipped file, or its replacement, which need hold only the keys that it changes.

        Examples and paraphrases are optional, and are never borrowed: they belong to a wording.
        """
        ours = cls.read(shipped)
        if replacement is None:
            return ours
        needed = {name: value for name, value in ours if cls.model_fields[name].is_required()}
        del needed["version"]
        return cls.read(replacement, needed).fingerprinted()

    def fingerprinted(self) -> Self:
        """With a digest in its version, so that an edit cannot hide under an old version."""
        version = f"{self.version}.{digest(self.model_dump_json())}"
        return self.model_copy(update={"version": version})


def digest(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:6]
