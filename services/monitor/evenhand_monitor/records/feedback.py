"""Keeping students' feedback, and reading it back with their groups."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from evenhand.events.reports import Feedback, ForecastRated, ResultReported
from evenhand.store import upsert
from evenhand.store.database import erased
from evenhand.store.tables.identity import tombstones
from evenhand.store.tables.monitor import forecast_feedback, student_groups
from evenhand_monitor.analyses.feedback import MEASURES, Said
from evenhand_monitor.records.scores import groups_from, groups_of

_KEYS_AT_ONCE = 5000
_given = forecast_feedback.c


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


def groups(connection: sa.Connection, student_keys: Sequence[str]) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for first in range(0, len(student_keys), _KEYS_AT_ONCE):
        found |= groups_of(connection, student_keys[first : first + _KEYS_AT_ONCE])
    return found


def erased_with_feedback(connection: sa.Connection) -> set[str]:
    """Those whom `said_since` already leaves out, though their rows have not yet gone."""
    return set(connection.scalars(_ERASED))


def said_since(connection: sa.Connection, since: datetime) -> list[Said]:
    """One for each kind and combination of groups, so that memory does not grow with students."""
    found = []
    for kind, platform, own, students, *row in connection.execute(_ALIKE, {"since": since}):
        means, squares = (dict(zip(MEASURES, map(float, row[i::2]), strict=True)) for i in (0, 1))
        found.append(Said(kind, means, groups_from(platform, own), students, squares))
    return found


def _share(condition: sa.ColumnElement[bool]) -> sa.ColumnElement[float]:
    return sa.func.avg(sa.case((condition, 1.0), else_=0.0))


def _groups(source: str) -> sa.Label[str]:
    said = sa.select(sa.cast(student_groups.c.groups, sa.Text)).filter_by(source=source)
    return said.where(student_groups.c.student_key == _given.student_key).label(source)


def _alike() -> sa.Executable:
    means = {
        "forecast_error": sa.func.coalesce(sa.func.avg(_given.error), 0),
        "coverage": _share(_given.covered),
        "felt_wrong": _share(_given.felt != "right"),
        "felt_too_low": _share(_given.felt == "too_low"),
    }
    each = (
        sa.select(_given.kind, _groups("platform"), _groups("student"))
        .add_columns(*(mean.label(name) for name, mean in means.items()))
        .where(_given.given_at >= sa.bindparam("since"))
        .where(~sa.exists().where(tombstones.c.student_key == _given.student_key))
        .group_by(_given.student_key, _given.kind)
        .subquery()
    ).c
    alike = each.kind, each.platform, each.student
    powers = [power for name in MEASURES for power in (each[name], each[name] * each[name])]
    return sa.select(*alike, sa.func.count(), *map(sa.func.avg, powers)).group_by(*alike)


_ALIKE = _alike()
_ERASED = sa.select(tombstones.c.student_key).where(
    sa.exists().where(_given.student_key == tombstones.c.student_key)
)
