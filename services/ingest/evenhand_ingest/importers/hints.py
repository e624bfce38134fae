"""What a user says about a file, and what is found in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict

from evenhand import yaml_files
from evenhand.errors import InputError
from evenhand.spreadsheets.encodings import decode

_LARGEST_MAPPING = 2**20
Several = Annotated[
    list[str], BeforeValidator(lambda said: said if isinstance(said, list) else [said or ""])
]


class Hints(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    columns: dict[str, Several] = {}
    """For each field, its headers. An empty header says that no column holds the field."""
    groups: Several = []
    students: Several = []
    tutors: Several = []
    test: str | None = None
    day_first: bool | None = None
    json_may_be_table: bool = True
    """False where the caller reads records of its own kind."""

    @classmethod
    def gathered(
        cls, saved: Path | None, columns: Sequence[str] | None, save_to: Path | None, **given: Any
    ) -> Self:
        """Options go before the saved mapping."""
        start = cls._read(saved) if saved else cls()
        named: dict[str, list[str]] = {}
        for pair in columns or ():
            field, equals, header = pair.partition("=")
            if not (equals and field.strip()):
                raise InputError(f"--column {pair}: write FIELD=HEADER, as in student_id=PupilNo.")
            named.setdefault(field.strip(), []).append(header.strip())
        said = {name: value for name, value in given.items() if value not in (None, [], ())}
        hints = cls(**{**dict(start), **said, "columns": start.columns | named})
        if save_to:
            text = yaml.safe_dump(hints.model_dump(exclude_defaults=True), allow_unicode=True)
            save_to.write_text(text, encoding="utf-8")
        return hints

    @classmethod
    def _read(cls, path: Path) -> Self:
        if path.stat().st_size > _LARGEST_MAPPING:
            raise InputError(f"--mapping {path} is over 1 MiB, so it is not a mapping.")
        with yaml_files.reading(f"--mapping {path}", InputError, "--save-mapping writes one."):
            return cls.model_validate(yaml.safe_load(decode(path.read_bytes())))


NO_HINTS = Hints()


@dataclass(frozen=True)
class Understanding:
    """What each column of a table was read as; None for one that is not sent."""

    table: str
    fields: Mapping[str, str | None]


@dataclass(frozen=True)
class Found:
    where: str
    item: Any
    """An event as `POST /v1/events` takes it, or the `InputError` that stands in its place."""
    understanding: Understanding | None = field(default=None, compare=False)
