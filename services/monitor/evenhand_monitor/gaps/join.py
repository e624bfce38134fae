"""Scores joined with the nearest test and with groups: the table that the analysis reads."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from evenhand.store.tables.monitor import observed_scores, reference_scores
from evenhand_monitor.gaps.records import GROUPS_SAID, merged_groups

_ROWS_AT_ONCE = 20_000
_score, _test = observed_scores.c, reference_scores.c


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
    stands: bool
    """False if another version's result has replaced it."""
    groups: Mapping[str, str]


def nearest(tests: Sequence[tuple[datetime, float]], ended_at: datetime, days: int) -> float | None:
    """The score of the nearest test within that many calendar days; of two, the earlier.

    Days are counted, not hours, because a test usually comes with a date and no time.
    """
    day, best = ended_at.toordinal(), None
    for at, score in tests:
        if (apart := abs(at.toordinal() - day)) <= days:
            this = apart, abs(at - ended_at), at, score
            best = min(best, this) if best else this
    return best[-1] if best else None


def _unparsed(column: sa.Column[datetime]) -> sa.ColumnElement[Any]:
    """SQLAlchemy's reading of times would be a third of the cost of reading all history."""
    return sa.type_coerce(column, sa.types.NullType())


def _moment(stored: str | datetime) -> datetime:
    """SQLite holds text, in UTC."""
    if isinstance(stored, str):
        return datetime.fromisoformat(f"{stored}Z")
    return stored.astimezone(UTC)


class _Join:
    """Its statements are made once, as making one costs more than running it."""

    def __init__(self, *whose: sa.ColumnElement[bool]) -> None:
        names = _score.grader, _score.session_id, _score.student_key, _score.version, _score.status
        times = _unparsed(_score.ended_at), _unparsed(_score.judged_at)
        figures = _score.score, _score.draft, _score.revision, _score.review
        self._scores = sa.select(*names, *times, *figures).where(*whose)
        students = sa.select(_score.student_key).where(*whose)
        tests = sa.select(_test.student_key, _unparsed(_test.taken_at), _test.score)
        self._tests = tests.where(_test.student_key.in_(students))
        self._groups = GROUPS_SAID.where(GROUPS_SAID.selected_columns.student_key.in_(students))

    def rows(self, connection: sa.Connection, days: int, **whose: object) -> list[Joined]:
        if not (scores := connection.execute(self._scores, whose).all()):
            return []
        groups, tests = (
            merged_groups(connection.execute(self._groups, whose).all()),
            defaultdict(list),
        )
        for student, taken_at, score in connection.execute(self._tests, whose).all():
            tests[student].append((_moment(taken_at), score))
        found, ranks = [], []
        for row in scores:
            grader, session, student, version, status, ended, judged, score, draft, *rank = row
            ended_at, judged_at = _moment(ended), _moment(judged).timestamp()
            reference = nearest(tests[student], ended_at, days) if student in tests else None
            named = grader, session, student, version, status
            figures = ended_at.timestamp(), judged_at, score, draft, reference
            found.append(Joined._make((*named, *figures, True, groups.get(student, {}))))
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


_NAMED = _score.student_key.in_(sa.bindparam("students", expanding=True))
_AFTER = _score.student_key > sa.bindparam("after")
_THROUGH = _score.student_key <= sa.bindparam("through")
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


def following(connection: sa.Connection, after: str, days: int) -> tuple[list[Joined], str | None]:
    """Every result of the next students by key, and the last of those keys; None at the end."""
    keys = sa.select(_score.student_key).where(_AFTER).order_by(_score.student_key)
    through = connection.scalar(keys.offset(_ROWS_AT_ONCE).limit(1), {"after": after})
    if through is None:
        return _OF_REST.rows(connection, days, after=after), None
    return _OF_RANGE.rows(connection, days, after=after, through=through), through


def everyone(connection: sa.Connection, days: int) -> Iterator[list[Joined]]:
    """Every result, some thousands of whole students at a time."""
    through: str | None = ""
    while through is not None:
        rows, through = following(connection, through, days)
        if rows:
            yield rows
