"""A JSON column that is stored compressed. To Python it is JSON like any other.

PostgreSQL compresses only rows over 2 kB, and weakly; SQLite not at all. A packed value is still
a JSON object, `{"z": DEFLATED}`, so that no upgrade has to rewrite a large table: a row from
an earlier version is read as it is. What SQL must reach is kept in the clear beside it.
"""

import base64
import zlib
from functools import reduce
from importlib.resources import files
from typing import Any

import pydantic_core
import sqlalchemy as sa
from pydantic import BaseModel
from typing_extensions import override

_DEFLATED, _LENGTH = "z", "n"
_NO_HEADER = -zlib.MAX_WBITS
# Field names and defaults, which are most of a short value. Stored rows need these exact bytes:
# to change them, add a file and a second key beside `_DEFLATED`.
DICTIONARY = files(__package__).joinpath("data/packing-1.txt").read_bytes().strip()


class Packed(sa.TypeDecorator[Any]):
    """`clear` holds the paths that queries may use, such as `("final", "score")`.

    A model that is kept there leaves out its defaults.
    """

    impl = sa.JSON(none_as_null=True)
    cache_ok = True

    def __init__(self, clear: tuple[tuple[str, ...], ...] = ()) -> None:
        super().__init__()
        self.clear = clear

    class Paths(sa.TypeDecorator.Comparator[Any], sa.JSON.Comparator[Any]):
        @override
        def __getitem__(self, index: Any) -> Any:
            """SQL would find any other path in old rows alone, and read null from the rest."""
            if index not in self.expr.type.clear:  # type: ignore[attr-defined]
                raise LookupError(f"{index} is not kept in the clear")
            return super().__getitem__(index)  # type: ignore[no-untyped-call]

    comparator_factory = Paths

    @override
    def coerce_compared_value(self, op: Any, value: Any) -> Any:
        return self.impl.coerce_compared_value(op, value)

    @override
    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> dict[str, Any] | None:
        if value is None:
            return None
        packer = zlib.compressobj(wbits=_NO_HEADER, zdict=DICTIONARY)
        deflated = packer.compress(pydantic_core.to_json(value)) + packer.flush()
        stored: dict[str, Any] = {_LENGTH: len(value)} if isinstance(value, list | tuple) else {}
        for *way, name in self.clear:
            if (found := reduce(_field, (*way, name), value)) is not None:
                brief = _without_defaults(found)
                reduce(lambda held, step: held.setdefault(step, {}), way, stored)[name] = brief
        return stored | {_DEFLATED: base64.b85encode(deflated).decode()}

    @override
    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        if not (isinstance(value, dict) and _DEFLATED in value):
            return value
        unpacker = zlib.decompressobj(wbits=_NO_HEADER, zdict=DICTIONARY)
        return pydantic_core.from_json(unpacker.decompress(base64.b85decode(value[_DEFLATED])))


def length_of(column: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    """The number of items in a packed list, without reading them."""
    stored = sa.type_coerce(column, sa.JSON)
    return sa.func.coalesce(stored[_LENGTH].as_integer(), sa.func.json_array_length(stored))


def _without_defaults(value: Any) -> Any:
    return value.model_dump(exclude_defaults=True) if isinstance(value, BaseModel) else value


def _field(held: Any, name: str) -> Any:
    return held.get(name) if isinstance(held, dict) else getattr(held, name, None)
