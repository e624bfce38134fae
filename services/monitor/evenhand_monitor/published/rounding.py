"""Rounding whatever figures a JSON value holds."""

from collections.abc import Mapping
from typing import Any

TOGETHER = 10
"""The fewest students in a step, and the unit of a count."""

_FINE, _ROUGH = 0.01, 0.05
_SETTINGS = frozenset(("limit", "tolerance", "scales"))


def rounded(value: Any, *, rough: bool = False, name: str = "") -> Any:
    """An integer is a count, and goes down to a ten; a count of what is still needed goes up."""
    match value:
        case Mapping():
            return {key: rounded(own, rough=rough, name=key) for key, own in value.items()}
        case list() | tuple():
            return [rounded(own, rough=rough, name=name) for own in value]
        case _ if name in _SETTINGS or isinstance(value, bool):
            return value
        case int():
            return (
                value + -value % TOGETHER if name.endswith("needed") else value - value % TOGETHER
            )
        case float():
            unit = _ROUGH if rough else _FINE
            return float(f"{round(value / unit, 0) * unit:.3g}") + 0.0
    return value
