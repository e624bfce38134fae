"""Keeping students' feedback, and reading it back with their groups."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from evenhand.events.reports import Feedback, ForecastRated, ResultReported
from evenhand.store import upsert
from evenhand.store.database import erased
from evenhand.store.tables.feedback import forecast_feedback
from evenhand.store.tables.identity import tombstones
from evenhand_monitor.feedback.figures import Said
from evenhand_monitor.gaps.records import groups_of

_KEYS_AT_ONCE = 5000


def keep(connection: sa.Connection, events: Sequence[Feedback]) -> None:
    gone = erased(connection, {event.student_key for event in events})
    for event in events:
        if event.student_key not in gone:
            upsert(connection, forecast_feedback, [_row(event)], newer=["given_at"])


def _row(event: Feedback) -> dict[str, object]:
    row = event.model_dump(include={"student_key", "session_id", "given_at"})
    row["kind"] = event.topic.partition(".")[2]
    match event:
        case ForecastRated():
            row["felt"] = event.felt
        case ResultReported(forecast=forecast, result=result):
            row["error"] = forecast.middle - result
            row["covered"] = forecast.low <= result <= forecast.high
    return row


def has_any(connection: sa.Connection, student_key: str) -> bool:
    theirs = sa.exists().where(forecast_feedback.c.student_key == student_key)
    return bool(connection.scalar(sa.select(theirs)))


def said_since(connection: sa.Connection, since: datetime) -> list[Said]:
    given = forecast_feedback.c
    means = {
        "forecast_error": sa.func.avg(given.error),
        "coverage": _share(given.covered),
        "felt_wrong": _share(given.felt != "right"),
        "felt_too_low": _share(given.felt == "too_low"),
    }
    rows = connection.execute(
        sa.select(given.student_key, given.kind, *means.values())
        .where(given.given_at >= since)
        .where(~sa.exists().where(tombstones.c.student_key == given.student_key))
        .group_by(given.student_key, given.kind)
    ).all()
    keys = list({row.student_key for row in rows})
    groups: dict[str, dict[str, str]] = {}
    for start in range(0, len(keys), _KEYS_AT_ONCE):
        groups |= groups_of(connection, keys[start : start + _KEYS_AT_ONCE])
    return [
        Said(kind, {n: float(v or 0) for n, v in zip(means, row, strict=True)}, groups.get(key, {}))
        for key, kind, *row in rows
    ]


def _share(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[float]:
    return sa.func.avg(sa.case((condition, 1.0), else_=0.0))
