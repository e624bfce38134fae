"""Figures that must not read as more exact than they are."""

from collections.abc import Mapping
from typing import Any

from evenhand.stats.sequences import Estimate, informative

_COUNTS = frozenset(
    ("students", "students_seen", "students_scored", "sessions", "regraded", "used", "calls")
)


class RoundedDown(int):
    """A count that was rounded down to a ten, and says so wherever it is formatted."""

    def __format__(self, form: str) -> str:
        return f"at least {int(self):{form}}" if self else "fewer than 10"


def as_rounded(figures: Any, name: str = "") -> Any:
    """The same published figures, with each count in them a `RoundedDown`."""
    match figures:
        case Mapping():
            return {key: as_rounded(own, key) for key, own in figures.items()}
        case list():
            return [as_rounded(own, name) for own in figures]
        case int() if name in _COUNTS:
            return RoundedDown(figures)
    return figures


def is_informative(interval: Mapping[str, Any]) -> bool:
    """Whether an interval in SD, as JSON, rules anything out."""
    return bool(informative(Estimate(*(interval[bound] for bound in Estimate._fields))))
