"""Dates and times as people, spreadsheets and databases write them. No zone means UTC."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(
    r"(?:,?\s+(?:at\s+)?|T)(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?:Z|UTC|GMT)?\s*"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$",
    re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_SERIAL_DAYS = (20_000, 80_000)
_EPOCH_SECONDS = (1e8, 1e10)
_CENTURY_TURN = 69
_NOON = 12


def shown_order(cells: Iterable[str]) -> bool | None:
    """Whether the day comes first, if these cells prove it one way and not the other."""
    shown = set()
    for cell in cells:
        if date := _YEAR_LAST.match(cell):
            if int(date[3]) > len(_MONTHS) >= int(date[1]):
                shown.add("month")
            elif int(date[1]) > len(_MONTHS) or date[2] == ".":
                shown.add("day")
    return "day" in shown if len(shown) == 1 else None


def in_doubt(cell: str) -> bool:
    """Whether this is one date with the day first and another with the month first."""
    date = _YEAR_LAST.match(cell)
    if date is None:
        return False
    first, second = int(date[1]), int(date[3])
    return first != second and max(first, second) <= len(_MONTHS)


def read(cell: str, *, day_first: bool = False) -> datetime | None:
    """The moment in UTC, or None if the cell is not one."""
    with suppress(ValueError, OverflowError):
        if _NUMBER.fullmatch(cell) and (counted := _counted(float(cell.replace(",", ".")))):
            return counted
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        clock = _CLOCK.search(cell)
        day = _day(_WEEKDAY.sub("", cell[: clock.start()] if clock else cell), day_first=day_first)
        return day + _since_midnight(clock) if clock else day
    return None


def _counted(number: float) -> datetime | None:
    """A spreadsheet's count of days, or seconds since 1970 in whole or in thousandths."""
    if _SERIAL_DAYS[0] <= number < _SERIAL_DAYS[1]:
        return _SERIAL_ZERO + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if _EPOCH_SECONDS[0] <= number / per_second < _EPOCH_SECONDS[1]:
            return datetime.fromtimestamp(number / per_second, UTC)
    return None


def _day(text: str, *, day_first: bool) -> datetime:
    if date := _YEAR_FIRST.fullmatch(text):
        year, month, day = map(int, date.groups())
    elif date := _YEAR_LAST.fullmatch(text):
        month, day, year = int(date[1]), int(date[3]), int(date[4])
        if month > len(_MONTHS) or (day_first and day <= len(_MONTHS)):
            month, day = day, month
    else:
        (word,) = re.findall(r"[a-z]{3,}", text.lower())
        month = _MONTHS.index(word[:3]) + 1
        day, year = map(int, re.findall(r"\d+", text))
        if text[:4].isdigit():
            day, year = year, day
    if year < 100:  # noqa: PLR2004
        year += 2000 if year < _CENTURY_TURN else 1900
    return datetime(year, month, day, tzinfo=UTC)


def _since_midnight(clock: re.Match[str]) -> timedelta:
    hour, minute = int(clock["hour"]), int(clock["minute"])
    if clock["half"]:
        hour = hour % _NOON + _NOON * (clock["half"].lower() == "p")
    if hour > 2 * _NOON or minute >= 60:  # noqa: PLR2004
        raise ValueError(clock[0])
    offset = timedelta(hours=int(clock["hours"] or 0), minutes=int(clock["minutes"] or 0))
    seconds = float((clock["second"] or "0").replace(",", "."))
    local = timedelta(hours=hour, minutes=minute, seconds=seconds)
    return local + offset if clock["sign"] == "-" else local - offset
