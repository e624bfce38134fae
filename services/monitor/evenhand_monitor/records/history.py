"""All of one grader's results, read when someone asks for them. Only a part is ever in memory."""

import math
import os
import weakref
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from functools import cached_property, partial
from tempfile import SpooledTemporaryFile

import polars as pl
import sqlalchemy as sa

from evenhand.assessment.subjects import subject_key
from evenhand.errors import UnavailableError
from evenhand_monitor.records import joined
from evenhand_monitor.records.joined import ORDER, dimensions_of, frame_of
from evenhand_monitor.records.other_services import sessions

_DAY = 86_400
ROWS_A_PART = 20_000
_BYTES_IN_MEMORY = 2_000_000
_ROWS_A_CUT = 100
"""One row in this many shows how the sessions are spread over time."""
_IN_TIME = (*ORDER, "judged_at")

Key = tuple[object, ...]


class Spool:
    """Rows set aside under keys, in a temporary file that has no name and goes with this object."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[Key, list[tuple[int, int]]] = defaultdict(list)
        self._no_rows = pl.DataFrame()

    @property
    def keys(self) -> list[Key]:
        return list(self._places)

    def add(self, rows: pl.DataFrame, key: Key = ()) -> None:
        self._no_rows = pl.concat([self._no_rows, rows.clear()], how="diagonal")
        if len(rows):
            try:
                start = self._file.seek(0, os.SEEK_END)
                self._places[key].append((start, self._file.write(joined.packed(rows))))
            except OSError as error:
                message = f"A temporary file cannot be written: {error.strerror}. See TMPDIR."
                raise UnavailableError(message) from error

    def parts(self, key: Key = ()) -> Iterator[pl.DataFrame]:
        """At least one. Each has every column, and nothing that was added together is divided."""
        held = [self._no_rows]
        for start, size in self._places.get(key, ()):
            if sum(map(len, held)) >= ROWS_A_PART:
                yield pl.concat(held, how="diagonal", rechunk=True)
                held = [self._no_rows]
            self._file.seek(start)
            held.append(pl.read_parquet(self._file.read(size)))
        yield pl.concat(held, how="diagonal", rechunk=True)


class History:
    """Results in parts of whole students, in no order. They can be gone through many times."""

    def __init__(self, parts: Callable[[], Iterable[pl.DataFrame]]) -> None:
        self._parts = parts

    @classmethod
    def of(cls, rows: pl.DataFrame) -> "History":
        return cls(lambda: [rows])

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return iter(self._parts())

    def __len__(self) -> int:
        return sum(map(len, self))

    def is_empty(self) -> bool:
        return not any(map(len, self))

    def changed(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "History":
        """With this done to each part."""
        return History(lambda: map(change, self))

    def filter(self, *conditions: pl.Expr | str, **same: object) -> "History":
        return self.changed(lambda part: part.filter(*conditions, **same))

    def gathered(self, summary: Callable[[pl.DataFrame], pl.DataFrame]) -> pl.DataFrame:
        """Every part's summary, in one table."""
        return pl.concat(map(summary, self))

    def total(self, count: pl.Expr) -> int:
        return sum(int(part.select(count).item()) for part in self)

    def distinct(self, column: str) -> pl.Series:
        return self.gathered(lambda part: part.select(column).unique()).to_series().unique()

    @cached_property
    def dimensions(self) -> Counter[str]:
        """How many students have a group in each."""
        found: Counter[str] = Counter()
        for part in self:
            students = dimensions_of(part.unique("student"))
            found.update({by: groups.count() for by, groups in students.items()})
        return found

    @cached_property
    def period(self) -> tuple[datetime, datetime]:
        """When the first and the last session ended. There must be one."""
        at = pl.col("ended_at")
        ends = self.gathered(lambda part: part.select(at.min().append(at.max()))).drop_nulls()
        first, *_, last = sorted(ends["ended_at"])
        return datetime.fromtimestamp(first, UTC), datetime.fromtimestamp(last, UTC)

    def partition_by(self, columns: Sequence[str]) -> list["History"]:
        """One for each combination of values, in the order in which they began."""
        spool = _divided(self, columns)
        found = [History(partial(spool.parts, key)) for key in sorted(spool.keys)]
        return sorted(found, key=lambda own: own.period[0])

    def in_time_order(self) -> Iterator[pl.DataFrame]:
        """Oldest first. These parts do not hold whole students."""
        times = self.gathered(lambda part: part.select("ended_at").gather_every(_ROWS_A_CUT))
        cuts = times["ended_at"].sort().gather_every(2 * ROWS_A_PART // _ROWS_A_CUT)
        placed = (
            own.with_columns(cut=cuts.search_sorted(own["ended_at"], "right")) for own in self
        )
        spool = _divided(placed, ["cut"])
        for key in sorted(spool.keys):
            yield pl.concat(spool.parts(key)).drop("cut").sort(_IN_TIME)


def _divided(parts: Iterable[pl.DataFrame], columns: Sequence[str]) -> Spool:
    spool = Spool()
    for part in parts:
        for key, rows in part.partition_by(columns, as_dict=True).items():
            spool.add(rows, key)
    return spool


def ended_within(first: date | None, last: date | None = None) -> pl.Expr:
    """Whether a session ended on or between these days, in UTC. None leaves that end open."""
    start = datetime.combine(first, time.min, UTC).timestamp() if first else -math.inf
    end = datetime.combine(last, time.min, UTC).timestamp() + _DAY if last else math.inf
    return pl.col("ended_at").is_between(start, end, closed="left")


def read(
    connection: sa.Connection,
    grader: str,
    days: int,
    first: date | None = None,
    last: date | None = None,
) -> History:
    """A row for each version's result of each session.

    `days` is how far from a session its test may lie. `first` and `last` limit the period.
    """
    spool = Spool()
    spool.add(frame_of([], ()).with_columns(subject=pl.lit(None, pl.String)))
    for rows in joined.everyone(connection, days, ROWS_A_PART // 2):
        own = [row for row in rows if row.grader == grader]
        part = frame_of(own, {by for row in own for by in row.groups})
        part = part.filter(ended_within(first, last))
        named = sessions.subjects(connection, grader, part["student"].unique().to_list())
        subjects = pl.Series(map(named.get, part["session_id"].to_list()), dtype=pl.String)
        spool.add(part.with_columns(subject=subjects))
    return History(spool.parts)


def spellings(rows: History) -> dict[str, str]:
    """For each way in which a subject is written, the first way."""

    def firsts(part: pl.DataFrame) -> pl.DataFrame:
        named = part.select("subject", *ORDER).drop_nulls("subject").sort(ORDER)
        return named.unique("subject", keep="first", maintain_order=True)

    first: dict[str, str] = {}
    written = firsts(rows.gathered(firsts))["subject"]
    return {name: first.setdefault(subject_key(name), name) for name in written}
