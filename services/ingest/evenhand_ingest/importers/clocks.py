"""Times with no date, as recordings and saved chats have."""

import re
from datetime import UTC, datetime, timedelta
from typing import Any

# Two parts with no fraction could be hours and minutes, or minutes and seconds.
_CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,3}):(\d\d(?(1)(?:[.,]\d+)?|[.,]\d+))")
_IN_A_NAME = re.compile(r"(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)(?:[ _T-](\d\d)\.?(\d\d)\.?(\d\d))?(?!\d)")
_DAY = 86_400


def seconds_on(clock: str) -> float | None:
    if (found := _CLOCK.fullmatch(clock)) is None:
        return None
    return 3600 * int(found[1] or 0) + 60 * int(found[2]) + float(found[3].replace(",", "."))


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
