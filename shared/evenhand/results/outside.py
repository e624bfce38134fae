"""What the outside graders that Evenhand calls have said of a session."""

from typing import Any

import sqlalchemy as sa

from evenhand.store.tables.outside import outside_results


def outside_scores(
    connection: sa.Connection, session_id: str, revision: int
) -> dict[str, dict[str, Any]]:
    """By grader. One that has not yet answered is left out."""
    found = outside_results.select().filter_by(session_id=session_id, revision=revision)
    return {
        row.grader: {
            "status": "unscored" if row.score is None else "graded",
            "score": row.score,
            "reason": row.reason,
            "version": row.version,
        }
        for row in connection.execute(found.order_by(outside_results.c.grader))
    }
