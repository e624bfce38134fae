"""Enough of a long history to explain one group's gap, in a size that does not grow with it.

Students are drawn at random. The group is drawn more densely than the others, and the sessions in
question more densely than the rest, so that a small group or a short-lived version still shows.
"""

from functools import partial

import polars as pl

from evenhand.fairness.explaining.sides import Target, members
from evenhand.fairness.sessions import NOT_REPORTED, POOLED
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.analyses.gaps import series
from evenhand_monitor.records.history import History
from evenhand_monitor.records.joined import ORDER, group_in, sessions_of

_SHARES = {"latest": 0.15, "in question": 0.6, "other": 0.25}
"""Of the rows that are kept."""
_OTHERS_A_MEMBER = 3
_NEARLY_POOLED = 100
"""Groups of up to this many times the smallest size are not thinned, lest they seem small."""
_LOT = pl.col("student").hash().cast(pl.Float64) / 2.0**64
_CELL = ("period", "member")


def around(
    history: History, in_question: pl.Expr, target: Target, settings: FairnessSettings
) -> pl.DataFrame:
    """Oldest first. Its column `stands_for` says how many rows of the history each stands for."""
    if len(history) <= series.SESSIONS_KEPT:
        rows = pl.concat(history).with_columns(stands_for=1.0)
    else:
        cell = {
            "period": _period(history, in_question),
            "member": _member(history, target, settings),
        }
        rows = _drawn(history.changed(lambda part: part.with_columns(**cell)))
    return rows.sort(*ORDER, "judged_at")


def _drawn(history: History) -> pl.DataFrame:
    """The others are thinned alike in every period, or a shift in time would pass for a gap."""
    sizes = history.gathered(lambda part: part.group_by(_CELL).len("rows"))
    sizes = sizes.group_by(_CELL).agg(pl.col("rows").cast(pl.Float64).sum())
    asked = sizes.filter(pl.col("period") != "other")
    own, others = (float(asked.filter(member=side)["rows"].sum()) for side in (True, False))
    room = series.SESSIONS_KEPT * pl.col("period").replace_strict(_SHARES)
    wanted = max(_OTHERS_A_MEMBER * own, series.SESSIONS_KEPT / 2)
    side = pl.when("member").then(1).otherwise(min(1, wanted / max(others, 1)))
    period = (room / (side * pl.col("rows")).sum().over("period")).clip(upper_bound=1)
    sizes = sizes.with_columns(chance=side * period)
    rows = history.gathered(lambda part: part.join(sizes, on=_CELL).filter(pl.col("chance") > _LOT))
    rows = rows.with_columns(stands_for=pl.col("rows") / pl.len().over(_CELL))
    return rows.drop(*_CELL, "rows", "chance")


def _period(history: History, in_question: pl.Expr) -> pl.Expr:
    """It is the same for all the results of a session."""
    count = round(_SHARES["latest"] * series.SESSIONS_KEPT)
    latest = pl.Series(dtype=pl.Float64)
    for part in history.filter(in_question):
        latest = latest.append(part["ended_at"]).top_k(count)
    asked, late = in_question.any().over("session_id"), pl.col("ended_at") > (latest.min() or 0)
    return (
        pl.when(~asked)
        .then(pl.lit("other"))
        .when(late)
        .then(pl.lit("latest"))
        .otherwise(pl.lit("in question"))
    )


def _member(history: History, target: Target, settings: FairnessSettings) -> pl.Expr:
    """Worked out on a few students who have each combination of the answers that matter."""
    if target.group == POOLED:
        smallest = _NEARLY_POOLED * settings.min_group_students
        settings = settings.model_copy(update={"min_group_students": smallest})
    said = [group_in(by).fill_null(NOT_REPORTED) for by in history.dimensions if by in target.by]
    if not said:
        return pl.lit(value=False)
    answers = pl.concat_str(said, separator="\n")
    few = partial(_first_students, answers, settings.min_group_students)
    students = few(history.gathered(few))
    if not (found := members(sessions_of(students, settings), target, settings)):
        return pl.lit(value=False)
    return answers.is_in(students.filter(found[1]).select(answers).to_series().unique().to_list())


def _first_students(answers: pl.Expr, count: int, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.unique("student").filter(pl.int_range(pl.len()).over(answers) < count)
