"""Giving sessions to candidates. They are taken from the store, so no pause can stop them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from zlib import crc32

import sqlalchemy as sa
from pydantic import AwareDatetime, BaseModel, Field

from evenhand.assessment import OUR_GRADER
from evenhand.bus.connection import BusMessage
from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested, now
from evenhand.probes.trials import relabelled
from evenhand.results.regrades import GradingCost
from evenhand.service import Context
from evenhand.store import versions
from evenhand.store.database import erased
from evenhand.store.scopes import ScopeRequest, digest
from evenhand.store.tables.monitor import observed_scores
from evenhand.store.tables.rollouts import candidates
from evenhand_monitor.analyses.probes.material import SessionMaterial
from evenhand_monitor.analyses.probes.prober import Probers
from evenhand_monitor.analyses.rollouts import twins
from evenhand_monitor.records import candidates as register
from evenhand_monitor.records.candidates import RegisteredCandidate
from evenhand_monitor.records.other_services import rollout_work
from evenhand_monitor.records.other_services.probe_sources import Source

_PAGE = 200
# A session commits a little after the time that it carries.
_LATENESS = timedelta(seconds=1)

Row = sa.Row[Any]


class ShadowRequest(ScopeRequest):
    sessions: int = Field(default=300, ge=1, le=5000, description="The latest; tested ones first.")
    arrived_before: AwareDatetime | None = Field(default=None, description="By default, now.")
    dry_run: bool = False


class ShadowProgress(BaseModel):
    sessions: int
    arrived_before: datetime = Field(description="Give it again to ask about the same sessions.")
    waiting: int = Field(description="Gradings still to be done, by either grader.")
    cost: GradingCost | None = Field(description="Of those, going by the grader in force.")


@dataclass(frozen=True)
class Shadowing:
    context: Context
    probers: Probers

    async def stored(self, name: str, asked: ShadowRequest) -> ShadowProgress:
        """Queue whatever either grader has yet to grade of the sessions asked for."""
        material = self.probers.material_of(
            OUR_GRADER, None if self.probers.settings.probe_budget else ()
        )
        progress, due, trials = await self.context.store.read(
            lambda db: _stored(db, name, asked, material)
        )
        if not asked.dry_run:
            for labels, rows in due:
                await self._send(rows, labels)
            for start in range(0, len(trials), _PAGE):
                await self._publish(trials[start : start + _PAGE])
        return progress

    async def copy_new(self) -> None:
        store, until = self.context.store, now() - _LATENESS
        for candidate in await store.read(register.in_shadow):
            await self._copy_to(candidate, until)

    async def _copy_to(self, candidate: RegisteredCandidate, until: datetime) -> None:
        store, its = self.context.store, candidates.c.name == candidate.name
        copied = sa.select(candidates.c.copied_until).where(its)
        since = await store.read(lambda db: db.execute(copied).scalar_one())
        if rows := await store.read(lambda db: rollout_work.arrived_between(db, since, until)):
            sampled = [row for row in rows if _is_sampled(row.student_key, candidate.share)]
            await self._send(sampled, _for_candidate(candidate))
            moved = candidates.update().where(its).values(copied_until=until)
            await store.write(lambda db: db.execute(moved))

    async def _send(self, rows: Sequence[Row], labels: dict[str, Any]) -> None:
        for start in range(0, len(rows), _PAGE):
            page = rows[start : start + _PAGE]
            requests = await self.context.store.read(partial(_requests, rows=page, labels=labels))
            await self._publish(requests)

    async def _publish(self, requests: Sequence[GradingRequested]) -> None:
        errors = await self.context.bus.send_all(map(BusMessage.of, requests))
        if error := next(filter(None, errors), None):
            raise error


def _for_candidate(candidate: RegisteredCandidate) -> dict[str, Any]:
    parent = digest(candidate.version or "")
    return {"purpose": "shadow", "grader": candidate.name, "parent": parent, "candidate": True}


def _for_in_force(version: str) -> dict[str, Any]:
    """As a repeat, which reaches neither a student nor the gap figures."""
    parent = f"beside-a-candidate-{digest(version)}"
    return {"purpose": "repeat", "grader": OUR_GRADER, "parent": parent, "candidate": True}


def _requests(
    connection: sa.Connection, rows: Sequence[Row], labels: dict[str, Any]
) -> list[GradingRequested]:
    asked = rollout_work.shadow_requests(connection, rows)
    return [relabelled(request, **labels) for request in asked]


def _stored(
    connection: sa.Connection, name: str, asked: ShadowRequest, material: SessionMaterial
) -> tuple[ShadowProgress, list[tuple[dict[str, Any], list[Row]]], list[GradingRequested]]:
    candidate, version = register.find(connection, name), versions.in_force(connection).version
    if candidate.state != "in_shadow" or version is None:
        why = candidate.problem or f"It is {candidate.state.replace('_', ' ')}."
        raise InputError(f"{name} is not in shadow. {why}")
    scope, before = asked.resolved(connection), asked.arrived_before or now()
    rows = rollout_work.latest_in_scope(connection, scope, before, asked.sessions)
    ids = [row.session_id for row in rows]
    done = _graded_by(connection, candidate, ids), rollout_work.results_of(connection, version, ids)
    theirs, ours = ([r for r in rows if (r.session_id, r.revision) not in own] for own in done)
    gone = erased(connection, {row.student_key for row in rows})
    sources = [Source(r.session_id, r.student_key) for r in rows if r.student_key not in gone]
    made, graders = twins.requests(connection, material, sources), {OUR_GRADER: version}
    graders[name] = candidate.version or ""
    trials = [
        own for grader in graders.items() for own in twins.still_due(connection, made, *grader)
    ]
    each = GradingCost.of_version(connection, version)
    waiting = len(theirs) + len(ours) + len(trials)
    progress = ShadowProgress(
        sessions=len(rows),
        arrived_before=before,
        waiting=waiting,
        cost=each and each.times(waiting),
    )
    return progress, [(_for_candidate(candidate), theirs), (_for_in_force(version), ours)], trials


def _graded_by(
    connection: sa.Connection, candidate: RegisteredCandidate, ids: Collection[str]
) -> set[tuple[str, int]]:
    seen = observed_scores.c
    its = sa.select(seen.session_id, seen.revision).where(seen.session_id.in_(ids))
    rows = connection.execute(its.filter_by(grader=candidate.name, version=candidate.version))
    return {(row.session_id, row.revision) for row in rows}


def _is_sampled(student_key: str, share: float) -> bool:
    """Students are sampled, not sessions, as they are the unit of the gaps."""
    return crc32(student_key.encode()) < share * 2**32
