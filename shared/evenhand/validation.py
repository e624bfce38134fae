"""What pydantic found wrong, in a user's words: no class, no validator, and none of the value."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

_LONGEST_PLACE = 80
_KEY = "[key]"
# How a place names the choice of a union that was being tried.
_CHOICE = re.compile(
    r"(?:function-\w+|[\w-]*union|list|tuple|dict|set|literal|nullable|lax-or-strict)\[.*\]"
    r"|constrained-\w+|str|int|float|bool|datetime",
    re.DOTALL,
)
_KINDS = {
    "string_type": "text",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "a whole number"),
    **dict.fromkeys(("float_type", "float_parsing"), "a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "true or false"),
    **dict.fromkeys(("list_type", "tuple_type", "set_type", "frozen_set_type"), "a list"),
    **dict.fromkeys(
        ("dict_type", "model_type", "model_attributes_type", "dataclass_type"), "an object"
    ),
    **dict.fromkeys(
        ("date_type", "date_parsing", "date_from_datetime_parsing", "date_from_datetime_inexact"),
        "a date such as 2026-03-04",
    ),
    **dict.fromkeys(
        ("datetime_type", "datetime_parsing", "datetime_from_date_parsing"),
        "a date such as 2026-03-04, or a time such as 2026-03-04T16:10:00Z",
    ),
}
_SENTENCES = {
    "missing": "is required",
    "extra_forbidden": "there is no such field",
    "too_long": "may have {max_length} items at most",
    "too_short": "needs at least {min_length}",
    "string_too_long": "may have {max_length} characters at most",
    "string_too_short": "is too short",
    "string_pattern_mismatch": "is not in the right form",
    "string_unicode": "holds a broken character",
    "int_parsing_size": "is too large a number",
    "union_tag_invalid": "{discriminator} should be one of {expected_tags}",
    "union_tag_not_found": "needs {discriminator}",
    "recursion_loop": "is nested too deep",
}
_PREAMBLE = re.compile(r"^(?:Value error, |Assertion failed, |Input (?=should))")


class Mistake(NamedTuple):
    place: tuple[str | int, ...]
    said: str
    found: Mapping[str, Any]
    """As pydantic has it."""

    def __str__(self) -> str:
        place = ".".join(map(str, self.place))[:_LONGEST_PLACE]
        return f"{place}: {self.said}" if place else self.said


def explained(error: ValidationError, most: int = 1) -> str:
    """Such as `groups.race: may have 20 items at most`."""
    found = mistakes(error.errors(include_url=False, include_input=False))
    return "; ".join(str(mistake) for mistake, _ in zip(found, range(most), strict=False))


def mistakes(errors: Iterable[Mapping[str, Any]]) -> Iterator[Mistake]:
    """One for each value. A union has an error for each choice: that which came closest counts."""
    by_value: dict[tuple[str | int, ...], list[Mapping[str, Any]]] = {}
    for found in errors:
        place = tuple(found["loc"])
        fork = next((n for n, step in enumerate(place) if _is_choice(step)), len(place))
        by_value.setdefault(place[:fork], []).append(found)
    for value, tried in by_value.items():
        near = (e for e in tried if e["type"] not in _KINDS or len(_place(e)) > len(value))
        if found := next(near, {}):
            yield _mistake(found, _sentence(found))
        else:
            kinds = dict.fromkeys(_KINDS[e["type"]] for e in tried)
            yield _mistake(tried[0], f"should be {', or '.join(kinds)}")


def _is_choice(step: str | int) -> bool:
    return bool(_CHOICE.fullmatch(str(step)))


def _place(found: Mapping[str, Any]) -> tuple[str | int, ...]:
    return tuple(step for step in found["loc"] if not _is_choice(step))


def _mistake(found: Mapping[str, Any], said: str) -> Mistake:
    if _KEY in (place := _place(found)):  # the step before it is the key itself
        return Mistake(place[: place.index(_KEY) - 1], f"a name {said}", found)
    return Mistake(place, said, found)


def _sentence(found: Mapping[str, Any]) -> str:
    kind, about = found["type"], found.get("ctx", {})
    if kind in _KINDS:
        return f"should be {_KINDS[kind]}"
    if about.get("min_length") == 1:
        return "should not be empty"
    if kind in _SENTENCES:
        return _SENTENCES[kind].format_map(about)
    return _PREAMBLE.sub("", found["msg"])
