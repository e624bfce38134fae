"""All of one grader's results, read when someone asks for them or exports them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

import polars as pl
import sqlalchemy as sa

from evenhand.assessment.subjects import subject_key
from evenhand.errors import InputError
from evenhand.fairness.sessions import fold
from evenhand.store.tables.monitor import observed_scores
from evenhand_monitor.records import joined, scores
from evenhand_monitor.records.joined import ORDER, dimensions_of, frame_of
from evenhand_monitor.records.other_services import sessions

_DAY = 86_400
COLUMNS = ("session_id", "student", "ended_at", "status", "version", "score", "draft", "reference")
_FLAGS = {
    "grade_level": "--within",
    "school_id": "--cluster",
    "tutor": "--cluster",
    "test": "--test",
    "test_age": "--test-age",
}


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
) -> pl.DataFrame:
    """A row for each version's result of each session, oldest first.

    `days` is how far from a session its test may lie. `first` and `last` limit the period.
    """
    parts = [frame_of([], ())]
    for rows in joined.everyone(connection, days):
        own = [row for row in rows if row.grader == grader]
        part = frame_of(own, {by for row in own for by in row.groups})
        parts.append(part.filter(ended_within(first, last)))
    named = pl.DataFrame(
        list(sessions.subjects(connection, grader).items()),
        {"session_id": pl.String, "subject": pl.String},
        orient="row",
    )
    frame = pl.concat(parts, how="diagonal").join(named, on="session_id", how="left")
    return frame.sort(*ORDER, "judged_at")


def spellings(frame: pl.DataFrame) -> dict[str, str]:
    """For each way in which a subject is written, the first way."""
    first: dict[str, str] = {}
    written = frame["subject"].drop_nulls().unique(maintain_order=True)
    return {name: first.setdefault(subject_key(name), name) for name in written}


@dataclass(frozen=True)
class Export:
    """One row a session, oldest first. A student is named by their pseudonym."""

    frame: pl.DataFrame

    @classmethod
    def of(
        cls, connection: sa.Connection, grader: str, days: int, *, all_versions: bool = False
    ) -> "Export":
        if (frame := read(connection, grader, days)).is_empty():
            graders = sorted(connection.scalars(sa.select(observed_scores.c.grader).distinct()))
            known = f" It has scores from: {', '.join(graders)}." if graders else ""
            raise InputError(f"The monitor has no score from the grader {grader!r}.{known}")
        present = set(frame["version"].unique())
        versions = [v.version for v in scores.versions(connection).get(grader, [])]
        versions = [version for version in versions if version in present]
        if versions and not all_versions:
            lost = pl.col("stands") & pl.col("score").is_null()
            frame = frame.filter((pl.col("version") == versions[-1]) | lost)
        return cls(frame)

    @property
    def design(self) -> dict[str, str]:
        """The further columns that hold anything, each with the flag that `audit` takes it by."""
        return {name: flag for name, flag in _FLAGS.items() if self.frame[name].count()}

    @property
    def dimensions(self) -> list[str]:
        taken = {*COLUMNS, *self.design, "subject"}
        return [f"{by} (group)" if fold(by) in taken else by for by in dimensions_of(self.frame)]

    @property
    def columns(self) -> list[str]:
        return [*COLUMNS, *self.dimensions, *self.design, "subject"]

    def rows(self) -> Iterator[tuple[object, ...]]:
        groups = dimensions_of(self.frame).values()
        subject = self.frame["subject"].replace(spellings(self.frame))
        table = self.frame.select(*COLUMNS, *groups, *self.design, subject)
        for session, student, ended_at, *rest in table.iter_rows():
            yield session, student, datetime.fromtimestamp(ended_at, UTC), *rest
