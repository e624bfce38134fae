"""Work that may not reach a student yet waits in the store, so that it holds up no other.

It is released by way of the grader, which answers with the draft that it has; or, if that draft's
version has been withdrawn, with a new one.
"""

from collections.abc import Sequence
from itertools import islice

import sqlalchemy as sa

from evenhand.assessment import Assessment
from evenhand.bus.connection import BusMessage
from evenhand.bus.outbox import Due, publish_due
from evenhand.events.internal import GradingRequested
from evenhand.results.precedence import FOR_STUDENTS
from evenhand.service import Context
from evenhand.store import upsert
from evenhand.store.pause import Embargo
from evenhand.store.scopes import Scored
from evenhand.store.tables.grading import withheld_work

_Release = tuple[str, int]
"""The work's id, and how often it has now been released."""
_work = withheld_work.c
_WAITING = sa.select(_work.work_id, _work.purpose, *(_work[name] for name in Scored._fields))
# Work that has come back and been withheld again has a higher count, and stays.
_FORGET = withheld_work.delete().where(
    _work.work_id == sa.bindparam("id"), _work.releases < sa.bindparam("count")
)


def applies(embargo: Embargo, request: GradingRequested, draft: Assessment) -> bool:
    work = request.work
    if not embargo or work.purpose not in FOR_STUDENTS:
        return False
    return embargo.withholds_draft(Scored.of(request.student_key, work, draft), work.purpose)


def withhold(connection: sa.Connection, request: GradingRequested, draft: Assessment) -> None:
    row = {
        **Scored.of(request.student_key, request.work, draft)._asdict(),
        "work_id": request.work.id,
        "releases": request.releases,
        "purpose": request.work.purpose,
        "request": request,
        "words_arrived_at": request.work.accepted_at,
    }
    upsert(connection, withheld_work, [row], newer=["releases"])


async def release(context: Context) -> None:
    await publish_due(context.store, context.bus, _free, _forget)


def _free(connection: sa.Connection, most: int) -> Due[_Release]:
    embargo = Embargo.read(connection)
    with connection.execute(_WAITING) as rows:
        free = (
            row.work_id
            for row in rows
            if row.version in embargo.withdrawn
            or not embargo.withholds_draft(Scored(*row[2:]), row.purpose)
        )
        ids = list(islice(free, most))
    if not ids:
        return {}
    found = sa.select(_work.request, _work.version).where(_work.work_id.in_(ids))
    requests = [
        GradingRequested.model_validate(
            request
            | {"releases": request["releases"] + 1}
            | ({"objections": ()} if version in embargo.withdrawn else {})
        )
        for request, version in connection.execute(found.order_by(_work.work_id))
    ]
    return {(one.work.id, one.releases): [BusMessage.of(one)] for one in requests}


def _forget(connection: sa.Connection, sent: Sequence[_Release]) -> None:
    connection.execute(_FORGET, [{"id": work_id, "count": count} for work_id, count in sent])
