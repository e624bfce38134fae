"""Joined rows as columns, and the latest of them."""

import math
from collections.abc import Collection, Sequence

import polars as pl

from evenhand.fairness.groups import NOT_REPORTED
from evenhand.fairness.sessions import Labels, Sessions, with_crossings
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.gaps.join import Joined

ORDER = ("ended_at", "session_id")
CLUSTERS = ("school_id", "tutor")
_BY = "by:"
_TYPES = (*[pl.String] * 5, *[pl.Float64] * 6, *[pl.String] * 4, pl.Boolean)


def frame_of(rows: Sequence[Joined], dimensions: Collection[str]) -> pl.DataFrame:
    *values, said = zip(*rows, strict=True) if rows else [()] * len(Joined._fields)
    columns = map(pl.Series, Joined._fields, values, _TYPES)
    groups = [pl.Series(_BY + by, [own.get(by) for own in said], pl.String) for by in dimensions]
    return pl.DataFrame([*columns, *groups])


def dimensions_of(frame: pl.DataFrame) -> dict[str, pl.Series]:
    """Those that someone in it was asked about."""
    return {
        name.removeprefix(_BY): frame[name]
        for name in sorted(frame.columns)
        if name.startswith(_BY) and frame[name].count()
    }


def sessions_of(frame: pl.DataFrame, settings: FairnessSettings) -> Sessions:
    groups = {by: Labels.of(c.fill_null(NOT_REPORTED)) for by, c in dimensions_of(frame).items()}
    given = {c: Labels.of(frame[c]) for c in (*CLUSTERS, "grade_level", "test") if frame[c].count()}
    return Sessions(
        student=Labels.of(frame["student"]).codes,
        score=frame["score"].to_numpy(),
        reference=frame["reference"].to_numpy(),
        groups=with_crossings(groups, settings.intersections),
        status=Labels.of(frame["status"]),
        draft=frame["draft"].to_numpy(),
        ended_at=frame["ended_at"].to_numpy(),
        within=given.get("grade_level"),
        clusters={name: given[name] for name in CLUSTERS if name in given},
        test=given.get("test"),
        test_age=frame["test_age"].to_numpy(),
    )


class Tail:
    """The latest rows by time, with some to spare for those that erasures and corrections take."""

    def __init__(self, size: int) -> None:
        self._size = size
        self.rows = frame_of([], ())
        self._floor: tuple[float, str] | None = None

    def remove(self, rows: pl.DataFrame) -> None:
        """Takes out every row of these rows' students."""
        if len(rows):
            self.rows = self.rows.join(rows.select("student"), on="student", how="anti")

    def add(self, rows: pl.DataFrame) -> None:
        if self._floor:
            at, session = (pl.col(name) for name in ORDER)
            floor_at, floor_session = self._floor
            late = rows.filter((at > floor_at) | ((at == floor_at) & (session >= floor_session)))
            rows = _copied(late) if len(late) < len(rows) else late
        self.rows = pl.concat([self.rows, rows], how="diagonal", rechunk=True)
        if len(self.rows) > 2 * self._size:
            self.rows = _copied(self.rows.sort(ORDER).tail(3 * self._size // 2))
            self._floor = self.rows.select(ORDER).row(0)

    @property
    def trimmed(self) -> bool:
        return self._floor is not None

    def resume(self, rows: pl.DataFrame, *, trimmed: bool) -> None:
        """From another's rows. Its floor is not kept, as it may name a session since erased."""
        self.rows = rows.rechunk()
        if trimmed:
            earliest = rows.filter(pl.col("ended_at") == pl.col("ended_at").min())
            self._floor = min(earliest.select(ORDER).rows(), default=(math.inf, ""))

    @property
    def worn_out(self) -> bool:
        """Rows that were let go would now be among the latest."""
        return self._floor is not None and len(self.rows) < self._size

    def latest(self) -> pl.DataFrame:
        return self.rows.sort(ORDER).tail(self._size)


def _copied(rows: pl.DataFrame) -> pl.DataFrame:
    """By way of lists, as a few strings would keep alive the buffers of all that came with them."""
    return pl.DataFrame(rows.to_dict(as_series=False), rows.schema)
