"""Keeping what the gaps are computed from. The highest revision wins, in any order of arrival."""

from collections.abc import Sequence

import sqlalchemy as sa

from evenhand.events import internal
from evenhand.store import upsert
from evenhand.store.database import erased
from evenhand.store.tables.monitor import observed_scores, reference_scores, student_groups


def keep(connection: sa.Connection, events: Sequence[internal.Event]) -> None:
    gone = erased(connection, {event.student_key for event in events})
    for event in events:
        if event.student_key not in gone and (kept := _row(event)):
            upsert(connection, kept[0], [kept[1]], newer=["revision"])


def _row(event: internal.Event) -> tuple[sa.Table, dict[str, object]] | None:
    match event:
        case internal.GroupsRecorded():
            return student_groups, event.model_dump()
        case internal.ReferenceRecorded():
            return reference_scores, event.model_dump()
        case internal.OutsideScoreRecorded():
            return observed_scores, {**event.model_dump(), "status": "graded"}
        case internal.SessionAssessed(work=work, final=final) if work.purpose == "live":
            made = final.provenance
            return observed_scores, {
                **work.model_dump(include={"grader", "session_id", "revision", "ended_at"}),
                **final.model_dump(include={"status", "score"}),
                **(made.model_dump(include={"model", "version"}) if made else {}),
                "student_key": event.student_key,
            }
    return None
