"""JSON Schemas of events, as the `components` of either document."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema


def schemas_of(
    kinds: Iterable[type[BaseModel]], mode: JsonSchemaMode = "validation"
) -> tuple[dict[type, dict[str, Any]], dict[str, Any]]:
    """A reference to each kind's schema, and the schemas that those refer to."""
    references, found = models_json_schema(
        [(kind, mode) for kind in kinds], ref_template="#/components/schemas/{model}"
    )
    return {kind: reference for (kind, _), reference in references.items()}, found["$defs"]
