"""The times that chats and recordings put on their messages, and which way they run."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any

from evenhand.spreadsheets import dates

# For patterns that ignore case. Without the look ahead, `4:10 Amy` would lose her first letters.
DATE = r"(?:\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|[a-z]{3,9}\.? \d{1,2},? \d{4}|\d\d?[ -][a-z]{3,9}[ -]\d{4})"  # noqa: E501
_HALF = r"(?:\s?[ap]\.?\s?m\b\.?)?"
CLOCK = (
    rf"\d{{1,2}}:\d\d(?::\d\d(?:[.,]\d{{1,9}})?)?{_HALF}"
    r"(?: ?(?:z|utc|gmt|[ecmp][sd]?t|[+-]\d\d(?::?\d\d)?)\b)?"
)
DATED = (
    rf"(?:{DATE}(?:t|,?\s{{1,3}}(?:at )?)(?:{CLOCK}|\d\d?\.\d\d(?:\.\d\d)?{_HALF})|{CLOCK}, {DATE})"
)

_DATE = re.compile(DATE, re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d))?\s?(?:([ap])\.?\s?m)?", re.IGNORECASE)
# Two parts with no fraction could be hours and minutes, or minutes and seconds.
_ELAPSED = re.compile(r"(?:(\d{1,2}):)?(\d{1,3}):(\d\d(?(1)(?:[.,]\d+)?|[.,]\d+))")
_IN_A_NAME = re.compile(r"(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)(?:[ _T-](\d\d)\.?(\d\d)\.?(\d\d))?(?!\d)")
_DAY = 86_400
_NOON = 12
_LONGEST_PAUSE = _DAY / 4


def seconds_on(clock: str) -> float | None:
    if (found := _ELAPSED.fullmatch(clock)) is None:
        return None
    return 3600 * int(found[1] or 0) + 60 * int(found[2]) + float(found[3].replace(",", "."))


def moments(stamps: Sequence[str], *, day_first: bool | None = None) -> list[float]:
    """Seconds since 1970, or since midnight for a stamp with no date. NaN if it is no time.

    If nothing says whether the day comes first, the reading that keeps the chat shortest is taken.
    """
    if day_first is None:
        day_first = dates.shown_order(_dates_in(stamps))
    if day_first is None and are_in_doubt(stamps):
        readings = (moments(stamps, day_first=first) for first in (False, True))
        return min(readings, key=lambda read: max(read) - min(read))
    return [_moment(stamp, day_first=bool(day_first)) for stamp in stamps]


def are_in_doubt(stamps: Sequence[str]) -> bool:
    written = _dates_in(stamps)
    return any(map(dates.in_doubt, written)) and dates.shown_order(written) is None


def _dates_in(stamps: Sequence[str]) -> set[str]:
    return {found[0] for stamp in stamps if (found := _DATE.search(stamp))}


def _moment(stamp: str, *, day_first: bool) -> float:
    if whole := dates.read(stamp, day_first=day_first):
        return whole.timestamp()
    date, clock = _DATE.search(stamp), _TIME_OF_DAY.search(_DATE.sub("", stamp))
    day = date and dates.read(date[0], day_first=day_first)
    if not clock or (date and not day):
        return math.nan
    hour = int(clock[1])
    if clock[4]:
        hour = hour % _NOON + _NOON * (clock[4].lower() == "p")
    return (day.timestamp() if day else 0) + 3600 * hour + 60 * int(clock[2]) + int(clock[3] or 0)


def direction(times: Sequence[float]) -> int:
    """The steps forward less the steps back, so below 0 where the newest message comes first.

    A clock with no date that drops by hours has passed noon or midnight, which is a step forward.
    """
    known = (time for time in times if not math.isnan(time))
    return sum(
        1 if after > before or (before < _DAY and before - after > _LONGEST_PAUSE) else -1
        for before, after in pairwise(known)
        if after != before
    )


def span(first: float, last: float, name: str) -> dict[str, Any]:
    """A session's length; and its times too, where the file's name holds a date."""
    length = timedelta(seconds=(last - first) % _DAY)
    if dated := _IN_A_NAME.search(name):
        try:
            start = datetime(*map(int, dated.groups("0")), tzinfo=UTC)  # type: ignore[misc,arg-type]
            return {"started_at": start.isoformat(), "ended_at": (start + length).isoformat()}
        except ValueError:
            pass  # the digits were an id
    return {"minutes": round(length / timedelta(minutes=1), 2)}


def iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat()
