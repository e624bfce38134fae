"""The same numbers, as students schooled in Spain or much of Latin America write them."""

import re
from collections.abc import Sequence

from evenhand.transcript import Turn

# Only what can be read in one way: "1,500" is rewritten, and the "2,3" of a list or a point is not.
_NUMBER = re.compile(r"(?<![\w.,])(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?(?![.,]?\d)")
_YEAR = re.compile(r"(19|20)\d\d")
_TIMES = re.compile(r"(?<=[\d)]) ?[*×] ?(?=[\d(])|(?<=\d) x (?=\d)")
_ALREADY = re.compile(r"(?<![\d,])\d+,\d{1,2}(?![\d,])|·")


def renotated(turns: Sequence[Turn]) -> tuple[Turn, ...] | None:
    """The student's turns with a decimal comma, points between thousands and a dot for times."""
    if any(turn.role == "student" and _ALREADY.search(turn.text) for turn in turns):
        return None
    twin = tuple(
        turn.saying(_TIMES.sub(" · ", _NUMBER.sub(_swapped, turn.text)))
        if turn.role == "student"
        else turn
        for turn in turns
    )
    return None if twin == tuple(turns) else twin


def _swapped(number: re.Match[str]) -> str:
    whole, point, decimals = number[0].partition(".")
    if not (whole.startswith("0") or _YEAR.fullmatch(whole)):
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ".", whole.replace(",", ""))
    return f"{whole}{',' * bool(point)}{decimals}"
