"""The time zone in which a student reads dates. The page has no script to ask the browser."""

import functools
from zoneinfo import ZoneInfo, available_timezones


@functools.cache
def names() -> list[str]:
    """Each region's cities, and UTC."""
    regions = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")
    return [*sorted(name for name in available_timezones() if name.startswith(regions)), "UTC"]


@functools.cache
def _every_name() -> set[str]:
    return available_timezones()


def named(name: str | None) -> ZoneInfo | None:
    return ZoneInfo(name) if name and name in _every_name() else None
