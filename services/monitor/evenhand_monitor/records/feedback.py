"""Keeping students' feedback, and what is measured from each kind of it."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from evenhand.events.reports import Feedback, ForecastRated, ResultReported
from evenhand.store import upsert
from evenhand.store.database import erased
from evenhand.store.tables.monitor import forecast_feedback
from evenhand_monitor.records.measures import StudentRows, share
from evenhand_monitor.records.other_services import receipts

_given = forecast_feedback.c
_NUMBERS: dict[str, dict[str, sa.ColumnElement[Any]]] = {
    "rating": {
        "felt_wrong": share(_given.felt != "right"),
        "felt_too_low": share(_given.felt == "too_low"),
    },
    "result": {
        "forecast_error": sa.func.coalesce(sa.func.avg(_given.error), 0),
        "coverage": share(_given.covered),
    },
    "appeal": {},
}
FEEDBACK_BY_KIND = {
    kind: StudentRows(_given.student_key, _given.given_at, _given.kind == kind, numbers)
    for kind, numbers in _NUMBERS.items()
}


def keep(connection: sa.Connection, events: Sequence[Feedback]) -> None:
    gone = erased(connection, {event.student_key for event in events})
    # The latest of each, as PostgreSQL refuses to change one row twice in a statement.
    latest = {
        (event.student_key, event.session_id, event.topic): _row(event)
        for event in sorted(events, key=lambda event: event.given_at)
        if event.student_key not in gone
    }
    upsert(connection, forecast_feedback, list(latest.values()), newer=["given_at"])


def _row(event: Feedback) -> dict[str, object]:
    row = event.model_dump(include={"student_key", "session_id", "given_at"})
    row |= {"kind": event.topic.partition(".")[2], "felt": None, "error": None, "covered": None}
    match event:
        case ForecastRated():
            row["felt"] = event.felt
        case ResultReported(forecast=forecast, result=result):
            row["error"] = forecast.middle - result
            row["covered"] = forecast.low <= result <= forecast.high
    return row


def has_any(connection: sa.Connection, student_key: str) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(_given.student_key == student_key))))


def erased_with_feedback(connection: sa.Connection) -> set[str]:
    """Those whom the figures already leave out, though their rows have not yet gone."""
    return receipts.erased_but_in(connection, forecast_feedback)
