"""Reviewers' decisions as a table that `evenhand audit` reads."""

from collections.abc import Sequence
from typing import Any, Literal

import sqlalchemy as sa

from evenhand.answers.records import under_review
from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import OUR_GRADER, SCALE_TOP, scale
from evenhand.events.internal import Work
from evenhand.store.tables.reports import decisions

Kind = Literal["sessions", "answers"]

_STORED = (
    *("session_id", "student_key", "grader", "revision", "review", "queue", "decision"),
    *("model_score", "reviewer_score", "reviewer", "reason", "decided_at"),
)
LOG_COLUMNS = (*_STORED, "case_id", "max_score", "stands")


def log_of(
    connection: sa.Connection, kind: Kind = "sessions", *, history: bool = False
) -> Sequence[Sequence[object]]:
    """The decision that stands on each, oldest first; with `history`, the amended ones too.

    Short answers are in their own points. A decision that was carried to a new revision is not a
    second opinion, so only the original is listed.
    """
    found = (
        sa.select(*(decisions.c[name] for name in _STORED), decisions.c.event["work"].label("work"))
        .filter_by(grader=OUR_GRADER if kind == "sessions" else ANSWER_GRADER)
        .where(decisions.c.carried.is_not(True))
        .order_by(decisions.c.revision, decisions.c.review)
    )
    rows: list[dict[str, Any]] = []
    latest: dict[str, dict[str, Any]] = {}
    for stored in connection.execute(found).mappings().all():
        row = {**stored, "case_id": Work.model_validate(stored["work"]).id, "stands": "yes"}
        if amended := latest.get(row["session_id"]):
            amended["stands"], row["queue"] = "no", row["queue"] or amended["queue"]
        latest[row["session_id"]] = row
        rows.append(row)
        row["max_score"] = scale.current().high if kind == "sessions" else SCALE_TOP
        if kind == "answers":
            _into_points(connection, row)
    wanted = sorted(rows if history else latest.values(), key=lambda row: row["decided_at"])
    return [[row[name] for name in LOG_COLUMNS] for row in wanted]


def _into_points(connection: sa.Connection, row: dict[str, Any]) -> None:
    if answer := under_review(connection, row["case_id"]):
        row["max_score"] = answer.max_score
        for name in ("model_score", "reviewer_score"):
            row[name] = row[name] and round(row[name] * answer.max_score / SCALE_TOP, 2)
