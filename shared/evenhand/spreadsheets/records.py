"""Files whose rows name their own fields: JSON Lines, a JSON array, Parquet.

A nested field becomes a column such as `groups.race`, and a list becomes `Black; White`.
"""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from evenhand.errors import InputError
from evenhand.spreadsheets.delimited import as_grid

_LIST_SEPARATOR = "; "
_BETWEEN_RECORDS = re.compile(r"(?:[\s\ufeff,]+|(?:#|//)[^\n]*)*+")
# Numbers stay as they were written, so that a long id loses no digits.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def from_json(text: str, name: str) -> tuple[list[str], pl.DataFrame]:
    """The column names and the cells."""
    places: dict[str, int] = {}

    def rows() -> Iterator[list[str | None]]:
        for number, record in enumerate(_records(text, name), 1):
            if not isinstance(record, dict):
                raise InputError(f"{name}, row {number} is not a JSON object.")
            cells = dict(_fields(record))
            for key in cells:
                places.setdefault(key, len(places))
            yield [cells.get(key) for key in places]

    grid = as_grid(rows())
    if not places:
        raise InputError(f"{name} is empty.")
    return list(places), grid


def from_parquet(data: bytes, name: str) -> tuple[list[str], pl.DataFrame]:
    """The column names and the cells. Numbers and times keep their types."""
    try:
        return from_frame(pl.read_parquet(io.BytesIO(data)))
    except (pl.exceptions.PolarsError, OSError) as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from error


def from_frame(frame: pl.DataFrame) -> tuple[list[str], pl.DataFrame]:
    columns = [flat for column in frame for flat in _flattened(column)]
    cells = pl.DataFrame([column.alias(str(i)) for i, column in enumerate(columns)])
    return [column.name for column in columns], cells


def _records(text: str, name: str) -> Iterator[Any]:
    position = 0
    while (gap := _BETWEEN_RECORDS.match(text, position)) and gap.end() < len(text):
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise InputError(f"{name}, line {error.lineno} is not JSON: {error.msg}.") from error
        except RecursionError as error:
            raise InputError(f"{name} is nested too deeply to be a table.") from error
        yield from value if isinstance(value, list) else [value]


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield prefix + key, _LIST_SEPARATOR.join(_text(v) for v in value if v is not None)
        else:
            yield prefix + key, None if value is None else _text(value)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        return json.dumps(value)
    # JSON can spell half of a surrogate pair, which UTF-8 cannot hold.
    return value if value.isascii() else value.encode(errors="replace").decode()


def _flattened(column: pl.Series) -> Iterator[pl.Series]:
    kind = column.dtype
    if isinstance(kind, pl.Struct):
        for field in column.struct.unnest():
            yield from _flattened(field.alias(f"{column.name}.{field.name}"))
    elif isinstance(kind, pl.List | pl.Array) and not kind.inner.is_nested():
        yield column.cast(pl.List(pl.String)).list.join(_LIST_SEPARATOR)
    elif kind.is_numeric() or isinstance(kind, pl.Date | pl.Datetime):
        yield column
    elif kind.is_nested() or isinstance(kind, pl.Duration | pl.Binary):
        shown = [None if value is None else str(value) for value in column.to_list()]
        yield pl.Series(column.name, shown, dtype=pl.String)
    else:
        yield column.cast(pl.String)
