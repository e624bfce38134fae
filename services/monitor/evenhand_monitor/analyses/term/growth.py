"""A term's growth: overall, and by subject, group and amount of tutoring."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

import numpy as np
import polars as pl
import sqlalchemy as sa
from typing_extensions import TypedDict

from evenhand.assessment import OUR_GRADER
from evenhand.assessment.pooling import Evidence, Pool, Session
from evenhand.assessment.subjects import subject_key, subject_name
from evenhand.fairness.report import Figure, figure
from evenhand.fairness.sessions import NOT_REPORTED
from evenhand.stats.growth import Codes, Slopes, growth, slopes
from evenhand_monitor.records.joined import dimensions_of
from evenhand_monitor.records.other_services import forecasts

_DAY = 86_400
_AMOUNTS = {
    "4 or 5 sessions": (0, 5),
    "6 to 9 sessions": (6, 9),
    "10 or more sessions": (10, np.inf),
}

Place = tuple[tuple[str, ...], str]
"""A way of dividing the students, and one of its parts."""
_SUBJECT, _TUTORING, _GROUP = ("subject",), ("tutoring",), "group"
_EVERYONE: Place = ((), "")


class Change(TypedDict):
    students: int
    points_a_month: Figure


class Split(TypedDict):
    shown: dict[str, Change]
    hidden: int
    """How many have too few students to be named."""


class Growth(TypedDict):
    students_scored: int
    overall: Change | None
    by_subject: Split
    by_tutoring: Split
    by_group: dict[str, Split]


def evidence_for(connection: sa.Connection, results: pl.DataFrame) -> dict[str, dict[str, Any]]:
    """By session. Only our own grader's results have any."""
    return forecasts.evidence(connection, results.filter(grader=OUR_GRADER)["session_id"].to_list())


def as_ability(results: pl.DataFrame, evidence: Mapping[str, Mapping[str, Any]]) -> pl.DataFrame:
    """With each score replaced by what the session's evidence alone says of ability.

    Our own scores are drawn towards their material, which would hide much of any growth.
    A session whose evidence is not given, by its id, keeps its score.
    """
    pools: dict[tuple[str, ...], dict[str, Session]] = defaultdict(dict)
    named = "session_id", "student", "subject", "version", "ended_at"
    for session, student, subject, version, at in (
        results.filter("stands").sort("ended_at").select(named).iter_rows()
    ):
        if session in evidence:
            pools[student, subject_key(subject), version][session] = Session(
                datetime.fromtimestamp(at, UTC), Evidence.model_validate(evidence[session])
            )
    readings = {
        session: reading
        for own in pools.values()
        if len(own) > 1
        for session, reading in zip(own, Pool(list(own.values())).readings(), strict=True)
    }
    read = pl.Series([readings.get(session) for session in results["session_id"]], dtype=pl.Float64)
    return results.with_columns(score=read.fill_null(results["score"]))


def measured(results: Iterable[pl.DataFrame], fewest: int) -> Growth:
    """From the scores that stand, in parts of whole students.

    A subject, group or amount of tutoring with under `fewest` students is left out.
    """
    followed: dict[Place, list[Slopes]] = defaultdict(list)
    titles: dict[str, str] = {}
    said: set[str] = set()
    scored = 0
    for part in results:
        if len(rows := part.filter("stands").drop_nulls("score").sort("ended_at")):
            scored += rows["student"].n_unique()
            said.update(dimensions_of(rows))
            named = rows["subject"].unique(maintain_order=True)
            titles |= {subject_key(name): subject_name(name) for name in named}
            for place, own in _slopes_by_place(rows):
                followed[place].append(own)

    def change(place: Place) -> Change | None:
        return _change(Slopes.joined(followed[place]), fewest) if followed[place] else None

    def split(by: tuple[str, ...], names: Mapping[str, str]) -> Split:
        present = [key for key in names if any(len(own.slope) for own in followed[by, key])]
        shown = {names[key]: found for key in present if (found := change((by, key)))}
        return {"shown": shown, "hidden": len(present) - len(shown)}

    def groups(by: str) -> dict[str, str]:
        return {name: name for of, name in sorted(followed) if of == (_GROUP, by)}

    return {
        "students_scored": scored,
        "overall": change(_EVERYONE),
        "by_subject": split(_SUBJECT, dict(sorted(titles.items()))),
        "by_tutoring": split(_TUTORING, {name: name for name in _AMOUNTS}),
        "by_group": {by: split((_GROUP, by), groups(by)) for by in sorted(said)},
    }


def _slopes_by_place(rows: pl.DataFrame) -> Iterator[tuple[Place, Slopes]]:
    keys = {name: subject_key(name) for name in rows["subject"].unique()}
    student = _coded(rows["student"])[1]
    subjects, subject = _coded(keys[name] for name in rows["subject"])
    columns = (
        student,
        subject,
        _coded(rows["version"])[1],
        rows["ended_at"].to_numpy() / _DAY,
        rows["score"].to_numpy(),
    )
    yield _EVERYONE, (everyone := slopes(*columns))
    for code, key in enumerate(subjects):
        yield (_SUBJECT, key), slopes(*(column[subject == code] for column in columns))
    sessions, a_row_each = np.bincount(student), rows[np.unique(student, return_index=True)[1]]
    for name, (low, high) in _AMOUNTS.items():
        yield (_TUTORING, name), everyone.of((low <= sessions) & (sessions <= high))
    for by, groups in dimensions_of(a_row_each, even_empty=True).items():
        names, codes = _coded(groups.fill_null(NOT_REPORTED))
        for code, name in enumerate(names):
            yield ((_GROUP, by), name), everyone.of(codes == code)


def _coded(values: Iterable[str]) -> tuple[list[str], Codes]:
    names, codes = np.unique(np.array(list(values), dtype=str), return_inverse=True)
    return names.tolist(), codes


def _change(students: Slopes, fewest: int) -> Change | None:
    found = figure(growth(students)) if len(students.slope) >= fewest else None
    return {"students": len(students.slope), "points_a_month": found} if found else None
