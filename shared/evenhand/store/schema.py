"""What all tables have in common: one owner, named readers, and portable column types."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from typing_extensions import override

metadata = sa.MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})

EVERYONE = ("ingest", "grader", "critic", "monitor", "reports")


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite would otherwise drop the offset."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    @override
    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    @override
    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def table(name: str, *parts: Any, owner: str, readers: tuple[str, ...] = ()) -> sa.Table:
    """A table that only `owner` writes, and that only it and `readers` read."""
    defined = sa.Table(name, metadata, *parts)
    if "student_key" in defined.c:  # the monitor answers a request for all of a student's data
        readers = (*readers, "monitor")
    defined.info.update(owner=owner, readers=tuple(sorted(set(readers) - {owner})))
    return defined


def student_key(*, primary_key: bool = False) -> sa.Column[str]:
    """The column by which a student's rows are found when they are erased or exported."""
    return sa.Column(
        "student_key", sa.String(64), primary_key=primary_key, nullable=False, index=not primary_key
    )
