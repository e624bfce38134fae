"""JSON Schemas for replies, in the plain subset that every provider accepts."""

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
WHOLE: Schema = {"type": "integer"}
NUMBER: Schema = {"type": "number"}


def one_of(choices: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}


def record(**fields: Schema) -> Schema:
    required = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields, **required}


def many(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def is_closed(schema: Schema) -> bool:
    """Whether every object requires all its fields and allows no other, as `strict` demands."""
    if schema.get("type") == "array":
        return is_closed(schema.get("items", {}))
    if schema.get("type") != "object":
        return "type" in schema
    fields = schema.get("properties", {})
    return (
        schema.get("additionalProperties") is False
        and set(schema.get("required", ())) == set(fields)
        and all(map(is_closed, fields.values()))
    )
