"""The sessions that a candidate and the grader in force have both graded."""

from collections.abc import Collection
from typing import Any, NamedTuple

import sqlalchemy as sa

from evenhand.assessment import Usage
from evenhand.results.costs import USAGE
from evenhand.results.regrades import SCORE
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.monitor import observed_scores
from evenhand_monitor.gaps import join
from evenhand_monitor.gaps.join import Joined
from evenhand_monitor.rollouts.register import RegisteredCandidate

_MOST_PAIRS = 10_000
_NOT_A_CANDIDATES = ("live", "regrade", "repeat")


class PairedSession(NamedTuple):
    """`candidate` has the student's test and groups, which are the same for both."""

    candidate: Joined
    score_in_force: float | None
    usage_in_force: Usage
    usage: Usage


def results_of(
    connection: sa.Connection,
    version: str | None,
    session_ids: Collection[str],
    purposes: Collection[str] = _NOT_A_CANDIDATES,
) -> dict[tuple[str, int], sa.Row[Any]]:
    """The model's own results, by session and revision. A reviewer's would flatter it."""
    made = assessments.c
    found = sa.select(made.session_id, made.revision, SCORE, USAGE).where(
        made.session_id.in_(session_ids), made.purpose.in_(purposes)
    )
    rows = connection.execute(found.filter_by(version=version, run=0).order_by(made.assessed_at))
    return {(row.session_id, row.revision): row for row in rows}


def read(
    connection: sa.Connection, candidate: RegisteredCandidate, in_force: str | None, days: int
) -> list[PairedSession]:
    """The latest of them."""
    seen, whose = observed_scores.c, (candidate.name, candidate.version)
    its = sa.select(seen.session_id, seen.revision, seen.student_key)
    its = its.filter_by(grader=candidate.name, version=candidate.version)
    latest = connection.execute(its.order_by(seen.judged_at.desc()).limit(_MOST_PAIRS)).all()
    revisions = {row.session_id: row.revision for row in latest}
    ours = results_of(connection, in_force, list(revisions))
    theirs = results_of(connection, candidate.version, list(revisions), ["shadow"])
    found = []
    for row in join.joined(connection, {row.student_key for row in latest}, days):
        key = row.session_id, revisions.get(row.session_id, -1)
        if (row.grader, row.version) == whose and key in ours and key in theirs:
            usages = (Usage.model_validate(own[key].usage) for own in (ours, theirs))
            found.append(PairedSession(row, ours[key].score, *usages))
    return found
