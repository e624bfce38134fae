"""A term's growth: overall, and by subject, group and amount of tutoring."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import numpy as np
import polars as pl
import sqlalchemy as sa
from numpy.typing import NDArray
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
    if not (times := results.filter(grader=OUR_GRADER)["ended_at"].to_list()):
        return {}
    # A second either way, as these times have been through floats.
    start, end = (datetime.fromtimestamp(at, UTC) for at in (min(times) - 1, max(times) + 1))
    return forecasts.evidence(connection, start, end)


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


def measured(results: pl.DataFrame, fewest: int) -> Growth:
    """From the scores that stand. A part with under `fewest` students is left out."""
    rows = results.filter("stands").drop_nulls("score")
    named = rows["subject"].to_list()
    titles = {subject_key(name): subject_name(name) for name in dict.fromkeys(named)}
    keys = {name: subject_key(name) for name in set(named)}
    students, student = _coded(rows["student"])
    subjects, subject = _coded(keys[name] for name in named)
    columns = (
        student,
        subject,
        _coded(rows["version"])[1],
        rows["ended_at"].to_numpy() / _DAY,
        rows["score"].to_numpy(),
    )
    everyone = slopes(*columns)

    def split(parts: Mapping[str, Slopes]) -> Split:
        changes = {name: _change(own, fewest) for name, own in parts.items() if len(own.slope)}
        shown = {name: change for name, change in changes.items() if change}
        return {"shown": shown, "hidden": len(changes) - len(shown)}

    def among(marks: Mapping[str, NDArray[np.bool_]]) -> Split:
        return split({name: everyone.of(marked) for name, marked in marks.items()})

    sessions, a_row_each = np.bincount(student), rows[np.unique(student, return_index=True)[1]]
    dimensions = {
        by: _coded(groups.fill_null(NOT_REPORTED))
        for by, groups in dimensions_of(a_row_each).items()
    }
    return {
        "students_scored": len(students),
        "overall": _change(everyone, fewest),
        "by_subject": split(
            {
                titles[key]: slopes(*(column[subject == code] for column in columns))
                for code, key in enumerate(subjects)
            }
        ),
        "by_tutoring": among(
            {name: (low <= sessions) & (sessions <= high) for name, (low, high) in _AMOUNTS.items()}
        ),
        "by_group": {
            by: among({name: codes == code for code, name in enumerate(names)})
            for by, (names, codes) in dimensions.items()
        },
    }


def _coded(values: Iterable[str]) -> tuple[list[str], Codes]:
    names, codes = np.unique(np.array(list(values), dtype=str), return_inverse=True)
    return names.tolist(), codes


def _change(students: Slopes, fewest: int) -> Change | None:
    found = figure(growth(students)) if len(students.slope) >= fewest else None
    return {"students": len(students.slope), "points_a_month": found} if found else None
