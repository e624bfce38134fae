"""Regrades that nobody need ask for: of a withdrawn version's scores that were never sent."""

import sqlalchemy as sa

from evenhand.events.internal import now
from evenhand.results.regrades import Regrade, send_due
from evenhand.service import Context
from evenhand.store import pause, versions
from evenhand.store.scopes import Scope, digest
from evenhand.store.tables.rollouts import regrades
from evenhand_monitor.records.other_services import rollout_work

_MOST_AT_ONCE = 5000


async def carry_on(context: Context) -> None:
    """Begin the runs that are owed, and send whatever any run has left unsent."""
    for run in await context.store.read(_owed):
        await context.store.write(run.begin)
    await send_due(context.store, context.bus)


def _owed(connection: sa.Connection) -> list[Regrade]:
    if not (withdrawn := versions.withdrawn(connection)):
        return []
    after_pauses = pause.to_regrade(connection, withdrawn)
    begun = set(
        connection.scalars(sa.select(regrades.c.name).where(regrades.c.name.in_(after_pauses)))
    )
    if runs := [Regrade(name, after_pauses[name]) for name in after_pauses.keys() - begun]:
        return [run.planned(connection) for run in runs]
    found = rollout_work.unsent_scores(connection, withdrawn, _MOST_AT_ONCE)
    for version in {row.version for row in found}:
        run = Regrade(f"unsent-{now():%Y%m%d}-{digest(version)}", Scope(version=version))
        runs.append(run.planned(connection, among=[row.session_id for row in found]))
    return [run for run in runs if run.rows]
