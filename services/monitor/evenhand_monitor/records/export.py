"""One grader's results as the table that `evenhand audit` reads."""

from collections.abc import Iterator
from datetime import UTC, datetime

import polars as pl
import sqlalchemy as sa

from evenhand.errors import InputError
from evenhand.fairness.sessions import fold
from evenhand.store.tables.monitor import observed_scores
from evenhand_monitor.records import history, scores
from evenhand_monitor.records.history import History
from evenhand_monitor.records.joined import group_in

COLUMNS = ("session_id", "student", "ended_at", "status", "version", "score", "draft", "reference")
_FLAGS = {
    "grade_level": "--within",
    "school_id": "--cluster",
    "tutor": "--cluster",
    "test": "--test",
    "test_age": "--test-age",
}


class Export:
    """One row a session, oldest first. A student is named by their pseudonym."""

    def __init__(self, results: History) -> None:
        self._results, self._by = results, sorted(results.dimensions)
        counts = results.gathered(lambda part: part.count()).sum().row(0, named=True)
        self.sessions: int = counts["session_id"]
        self.has_subjects = bool(counts["subject"])
        self.design = {name: flag for name, flag in _FLAGS.items() if counts[name]}
        """The further columns that hold anything, each with the flag that `audit` takes it by."""
        taken = {*COLUMNS, *self.design, "subject"}
        self.dimensions = [f"{by} (group)" if fold(by) in taken else by for by in self._by]
        self.columns = [*COLUMNS, *self.dimensions, *self.design, "subject"]

    @classmethod
    def of(
        cls, connection: sa.Connection, grader: str, days: int, *, all_versions: bool = False
    ) -> "Export":
        results = history.read(connection, grader, days)
        if not (present := set(results.distinct("version"))):
            graders = sorted(connection.scalars(sa.select(observed_scores.c.grader).distinct()))
            known = f" It has scores from: {', '.join(graders)}." if graders else ""
            raise InputError(f"The monitor has no score from the grader {grader!r}.{known}")
        versions = [v.version for v in scores.versions(connection).get(grader, [])]
        versions = [version for version in versions if version in present]
        if versions and not all_versions:
            lost = pl.col("stands") & pl.col("score").is_null()
            results = results.filter((pl.col("version") == versions[-1]) | lost)
        return cls(results)

    def rows(self) -> Iterator[tuple[object, ...]]:
        subject = pl.col("subject").replace(history.spellings(self._results))
        for part in self._results.in_time_order():
            table = part.select(*COLUMNS, *map(group_in, self._by), *self.design, subject)
            for session, student, ended_at, *rest in table.iter_rows():
                yield session, student, datetime.fromtimestamp(ended_at, UTC), *rest
