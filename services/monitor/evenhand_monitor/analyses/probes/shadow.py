"""Copying live sessions to a candidate grader, whose scores reach only the monitor."""

from collections.abc import Sequence
from zlib import crc32

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.events.internal import GradingRequested, SessionAssessed
from evenhand.store.database import erased
from evenhand_monitor.analyses.probes.material import Source, latest_revision, session_of


def is_sampled(student_key: str, share: float) -> bool:
    """Students are sampled, not sessions, as they are the unit of the gaps."""
    return crc32(student_key.encode()) < share * 2**32


def copies(
    connection: sa.Connection, results: Sequence[SessionAssessed], label: str, share: float
) -> list[GradingRequested]:
    gone = erased(connection, {result.student_key for result in results})
    requests = []
    for result in results:
        work, key = result.work, result.student_key
        live = work.purpose == "live" and work.grader == OUR_GRADER and not result.review
        if not live or key in gone or not is_sampled(key, share):
            continue
        row = latest_revision(connection, Source(work.session_id, key))
        if row and row.revision == work.revision:
            copy = work.model_copy(update={"purpose": "shadow", "grader": label})
            turns = session_of(row).turns
            requests.append(
                GradingRequested(student_key=key, work=copy, turns=turns, concept=row.concept)
            )
    return requests
