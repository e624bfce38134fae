"""What all tables share: one owner, named readers, portable types, and words that expire."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from typing_extensions import override

metadata = sa.MetaData(naming_convention={"ix": "ix_%(table_name)s_%(column_0_N_name)s"})
EVERYONE = ("ingest", "grader", "critic", "monitor", "reports")
ARRIVAL = "words_arrived_at"
# What a student wrote, and the free text of a model that may repeat it.
_WORDED = frozenset(
    ("answer", "claim", "detail", "evidence", "explanation", "quote", "rationale", "text")
)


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


@dataclass(frozen=True)
class Words:
    clear: tuple[str, ...]
    blank: tuple[str, ...]


def student_words(*, clear: tuple[str, ...] = (), blank: tuple[str, ...] = ()) -> sa.Column[Any]:
    """The column that says when a row's words arrived; it is null once they have expired.

    At expiry the columns in `clear` become null, and the JSON columns in `blank` lose their
    words and keep their figures. With neither, the row is deleted. A row that is written after
    the words arrived should set the column, to `work.accepted_at`.
    """
    return sa.Column(
        ARRIVAL,
        Moment,
        index=True,
        default=lambda: datetime.now(UTC),
        info={"words": Words(clear, blank)},
    )


def blanked(value: Any) -> Any:
    """The same JSON, with each quote and each piece of free text emptied."""
    if isinstance(value, list):
        return [blanked(item) for item in value]
    if isinstance(value, dict):
        # A problem's `kind` is a model's own words; a finding's is one of a fixed list.
        worded = _WORDED | {"kind"} if "evidence" in value else _WORDED
        return {
            name: "" if name in worded and isinstance(item, str) else blanked(item)
            for name, item in value.items()
        }
    return value
