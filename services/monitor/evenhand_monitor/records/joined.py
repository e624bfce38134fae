"""Scores joined with the nearest test and with groups: the table that the analysis reads."""

import io
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from operator import gt, lt
from typing import Any, NamedTuple

import polars as pl
import sqlalchemy as sa

from evenhand.assessment import scale
from evenhand.fairness.sessions import NOT_REPORTED, Labels, Sessions, with_crossings
from evenhand.fairness.settings import FairnessSettings
from evenhand.store.tables.monitor import observed_scores, reference_scores, student_groups
from evenhand_monitor.records.scores import GROUPS_SAID, merged_groups

_ROWS_AT_ONCE = 20_000
_score, _test = observed_scores.c, reference_scores.c
_NAMED = _score.student_key.in_(sa.bindparam("students", expanding=True))
_AFTER = _score.student_key > sa.bindparam("after")
_THROUGH = _score.student_key <= sa.bindparam("through")
ORDER = ("ended_at", "session_id")
CLUSTERS = ("school_id", "tutor")
_BY = "by:"
_TYPES = (*[pl.String] * 5, *[pl.Float64] * 6, *[pl.String] * 4, pl.Boolean)


class Joined(NamedTuple):
    """One version's result for one session. Times are in epoch seconds."""

    grader: str
    session_id: str
    student: str
    version: str
    status: str
    ended_at: float
    judged_at: float
    score: float | None
    draft: float | None
    reference: float | None
    test_age: float | None
    """In calendar days."""
    test: str | None
    school_id: str | None
    grade_level: str | None
    tutor: str | None
    stands: bool
    """False if another version's result has replaced it."""
    groups: Mapping[str, str]


class Taken(NamedTuple):
    """A test score, with what the scale file says of its test."""

    at: datetime
    score: float
    name: str | None = None
    subject: str | None = None
    valid_days: int | None = None


def nearest(tests: Sequence[tuple[datetime, float]], ended_at: datetime, days: int) -> float | None:
    found = matching([Taken(*test) for test in tests], ended_at, None, days)
    return found and found.score


def matching(
    tests: Sequence[Taken], ended_at: datetime, subject: str | None, days: int
) -> Taken | None:
    """The nearest valid test of the subject, else of no stated subject; of two, the earlier.

    Days are counted, not hours, because a test usually comes with a date and no time.
    """
    day, best, found = ended_at.toordinal(), None, None
    for test in tests:
        apart = abs(test.at.toordinal() - day)
        valid = apart <= (days if test.valid_days is None else test.valid_days)
        if valid and test.subject in (None, subject):
            this = not test.subject, apart, abs(test.at - ended_at), test.at, test.name or ""
            if best is None or this < best:
                best, found = this, test
    return found


def _test_details(name: str, subject: str) -> tuple[str | None, str | None, int | None]:
    """A test's name, subject and valid days, with the help of the scale file.

    Tests with no name are told apart by subject, unless only one test is known.
    """
    known = scale.current()
    test, label = known.test(name), name or (subject if len(known.tests) != 1 else "")
    return label or None, subject or (test.subject or "").lower() or None, test.valid_days


def _unparsed(column: sa.Column[datetime]) -> sa.ColumnElement[Any]:
    """SQLAlchemy's reading of times would be a third of the cost of reading all history."""
    return sa.type_coerce(column, sa.types.NullType())


def _moment(stored: str | datetime) -> datetime:
    """SQLite holds text, in UTC."""
    if isinstance(stored, str):
        return datetime.fromisoformat(f"{stored}Z")
    return stored.astimezone(UTC)


class _Join:
    """The queries for some students' rows. They are built once, as building one is slow."""

    def __init__(self, *whose: sa.ColumnElement[bool]) -> None:
        names = _score.grader, _score.session_id, _score.student_key, _score.version, _score.status
        times = _unparsed(_score.ended_at), _unparsed(_score.judged_at)
        figures = _score.score, _score.draft, _score.tutor_key, _score.subject
        self._scores = sa.select(*names, *times, *figures, _score.revision, _score.review).where(
            *whose
        )
        students = sa.select(_score.student_key).where(*whose)
        tests = sa.select(
            _test.student_key, _unparsed(_test.taken_at), _test.score, _test.test, _test.subject
        )
        self._tests = tests.where(_test.student_key.in_(students))
        said = GROUPS_SAID.add_columns(student_groups.c.school_id, student_groups.c.grade_level)
        self._groups = said.where(student_groups.c.student_key.in_(students))

    def rows(self, connection: sa.Connection, days: int, **whose: object) -> list[Joined]:
        if not (scores := connection.execute(self._scores, whose).all()):
            return []
        said = connection.execute(self._groups, whose).all()
        groups, tests = merged_groups(row[:3] for row in said), defaultdict(list)
        enrolled = {row[0]: row[3:] for row in said if row[1] == "platform"}
        for student, taken_at, score, *which in connection.execute(self._tests, whose).all():
            tests[student].append(Taken(_moment(taken_at), score, *_test_details(*which)))
        found, ranks, usual = [], [], scale.current().subject
        for row in scores:
            grader, session, student, version, status, ended, judged, *rest = row
            score, draft, tutor, subject, *rank = rest
            ended_at, judged_at = _moment(ended), _moment(judged).timestamp()
            reference: tuple[Any, ...] = None, None, None
            if test := matching(tests.get(student, ()), ended_at, (subject or usual).lower(), days):
                reference = (
                    test.score,
                    float(abs(test.at.toordinal() - ended_at.toordinal())),
                    test.name,
                )
            named = grader, session, student, version, status
            figures = ended_at.timestamp(), judged_at, score, draft, *reference
            place = *enrolled.get(student, (None, None)), tutor
            found.append(Joined._make((*named, *figures, *place, True, groups.get(student, {}))))
            ranks.append((*rank, judged_at, version))
        return _with_one_standing(found, ranks)


def _with_one_standing(rows: list[Joined], ranks: Sequence[tuple[Any, ...]]) -> list[Joined]:
    """Of a session's results, the highest stands. The ranks are those of `Observed.rank`."""
    standing: dict[tuple[str, str], int] = {}
    for this, row in enumerate(rows):
        if (rival := standing.setdefault(row[:2], this)) != this:
            lower, standing[row[:2]] = sorted((this, rival), key=ranks.__getitem__)
            rows[lower] = rows[lower]._replace(stands=False)
    return rows


_OF_NAMED, _OF_NAMED_THROUGH = _Join(_NAMED), _Join(_NAMED, _THROUGH)
_OF_RANGE, _OF_REST = _Join(_AFTER, _THROUGH), _Join(_AFTER)


def joined(
    connection: sa.Connection, student_keys: Collection[str], days: int, through: str | None = None
) -> list[Joined]:
    """Every result of these students; with `through`, only of those whose key is not above it."""
    if not student_keys:
        return []
    if through is None:
        return _OF_NAMED.rows(connection, days, students=list(student_keys))
    return _OF_NAMED_THROUGH.rows(connection, days, students=list(student_keys), through=through)


def by_student(rows: Iterable[Joined]) -> dict[str, list[Joined]]:
    found = defaultdict(list)
    for row in rows:
        found[row.student].append(row)
    return found


def following(
    connection: sa.Connection, after: str, days: int, rows_at_once: int | None = None
) -> tuple[list[Joined], str | None]:
    """Every result of the next students by key, and the last of those keys; None at the end."""
    keys = sa.select(_score.student_key).where(_AFTER).order_by(_score.student_key)
    through = connection.scalar(
        keys.offset(rows_at_once or _ROWS_AT_ONCE).limit(1), {"after": after}
    )
    if through is None:
        return _OF_REST.rows(connection, days, after=after), None
    return _OF_RANGE.rows(connection, days, after=after, through=through), through


def everyone(
    connection: sa.Connection, days: int, rows_at_once: int | None = None
) -> Iterator[list[Joined]]:
    """Every result, some thousands of whole students at a time."""
    through: str | None = ""
    while through is not None:
        rows, through = following(connection, through, days, rows_at_once)
        if rows:
            yield rows


def frame_of(rows: Sequence[Joined], dimensions: Collection[str]) -> pl.DataFrame:
    *values, said = zip(*rows, strict=True) if rows else [()] * len(Joined._fields)
    columns = map(pl.Series, Joined._fields, values, _TYPES)
    groups = [pl.Series(_BY + by, [own.get(by) for own in said], pl.String) for by in dimensions]
    return pl.DataFrame([*columns, *groups])


def dimensions_of(frame: pl.DataFrame, *, even_empty: bool = False) -> dict[str, pl.Series]:
    """The column of groups for each dimension in which some row has a group."""
    return {
        name.removeprefix(_BY): frame[name]
        for name in sorted(frame.columns)
        if name.startswith(_BY) and (even_empty or frame[name].count())
    }


def group_in(by: str) -> pl.Expr:
    return pl.col(_BY + by)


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
        stands_for=frame["stands_for"].to_numpy() if "stands_for" in frame.columns else None,
    )


class Tail:
    """The last rows in some order, with some to spare for erasures and corrections."""

    def __init__(self, size: int, order: tuple[str, str] = ORDER, *, reverse: bool = False) -> None:
        self._size, self._order, self._reverse = size, order, reverse
        self.rows = frame_of([], ())
        self._floor: pl.Expr | None = None

    def remove(self, rows: pl.DataFrame) -> None:
        """Takes out every row of these rows' students."""
        if len(rows):
            self.rows = self.rows.join(rows.select("student"), on="student", how="anti")

    def add(self, rows: pl.DataFrame) -> None:
        if self._floor is not None:
            late = rows.filter(self._floor)
            rows = _copied(late) if len(late) < len(rows) else late
        self.rows = pl.concat([self.rows, rows], how="diagonal", rechunk=True)
        if len(self.rows) > 3 * self._size // 2:
            self.resume(_copied(self._sorted().tail(5 * self._size // 4)), trimmed=True)

    @property
    def trimmed(self) -> bool:
        return self._floor is not None

    def resume(self, rows: pl.DataFrame, *, trimmed: bool) -> None:
        """A checkpoint does not hold the floor, as that may name a session since erased."""
        self.rows = rows.rechunk()
        if trimmed and rows.is_empty():
            self._floor = pl.lit(value=False)
        elif trimmed:
            floor = rows.select(self._order).sort(self._order, descending=self._reverse).row(0)
            (first, second), past = map(pl.col, self._order), lt if self._reverse else gt
            tied = (first == floor[0]) & (past(second, floor[1]) | (second == floor[1]))
            self._floor = past(first, floor[0]) | tied

    @property
    def worn_out(self) -> bool:
        """So many rows were removed that trimmed ones would now be among the last."""
        return self.trimmed and len(self.rows) < self._size

    def latest(self) -> pl.DataFrame:
        return self._sorted().tail(self._size)

    def _sorted(self) -> pl.DataFrame:
        return self.rows.sort(self._order, descending=self._reverse)


def packed(rows: pl.DataFrame) -> bytes:
    """Parquet, since Arrow's own format may carry strings of rows that were filtered out."""
    rows.write_parquet(file := io.BytesIO(), compression_level=1, statistics=False)
    return file.getvalue()


def _copied(rows: pl.DataFrame) -> pl.DataFrame:
    """A full copy, because a few kept strings would hold on to the buffers of all the others."""
    return pl.read_parquet(packed(rows)) if len(rows) else pl.DataFrame(schema=rows.schema)
