"""Sending live sessions and probes to the queues of outside graders."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import sqlalchemy as sa

from evenhand.assessment import OUR_GRADER
from evenhand.assessment.graders import DeclaredGrader
from evenhand.bus.connection import StreamFullError
from evenhand.bus.topology import outside_queue
from evenhand.events.internal import GradingRequested, SessionAssessed
from evenhand.probes.battery import without_prompts
from evenhand.probes.trials import relabelled
from evenhand.store.database import erased
from evenhand_monitor.analyses.probes.prober import Probers, addressed
from evenhand_monitor.analyses.probes.results import Recorder
from evenhand_monitor.records.other_services import probe_sources
from evenhand_monitor.records.other_services.probe_sources import Source

log = logging.getLogger(__name__)

Eligible = list[tuple[SessionAssessed, GradingRequested]]


@dataclass(frozen=True)
class OutsideGraders:
    probers: Probers
    graders: Mapping[str, DeclaredGrader]

    async def start(self) -> None:
        probers = self.probers
        for name, declared in self.graders.items():
            material = probers.material_of(name, without_prompts(probers.battery))
            await probers.add(material, outside_queue(name, live=False))
            if prober := probers.by_grader.get(name):
                price = declared.usd_per_call
                await prober.change(
                    partial(Recorder.declare, version=declared.series, usd_each=price)
                )

    async def copy_sessions(self, results: Sequence[SessionAssessed]) -> None:
        """Our own first result of a session, whatever it is, tells that the session is whole."""
        ours = [r for r in results if r.work.purpose == "live" and r.work.grader == OUR_GRADER]
        if not self.graders or not (first := [result for result in ours if not result.review]):
            return
        store, students = self.probers.context.store, {result.student_key for result in first}
        eligible = await store.read(lambda db: _eligible(db, first))
        # A score that the platform has posted is the one that the student got, and needs no call.
        reported = await store.read(lambda db: probe_sources.scores_reported(db, students))
        for name, declared in self.graders.items():
            for _, request in eligible if declared.live else ():
                if (name, request.work.session_id, request.work.revision) not in reported:
                    await self._send(name, request)
            if prober := self.probers.by_grader.get(name):
                traffic = [result for result, _ in eligible]
                await prober.change(partial(Recorder.record_traffic, results=traffic))

    async def _send(self, name: str, request: GradingRequested) -> None:
        copy = relabelled(request, grader=name)
        try:
            await self.probers.context.bus.send(addressed(copy, outside_queue(name, live=True)))
        except StreamFullError:  # to wait here would in the end hold up students' own scores
            log.error("A session is not sent to %r: the outside graders' stream is full.", name)  # noqa: TRY400


def _eligible(connection: sa.Connection, results: Sequence[SessionAssessed]) -> Eligible:
    gone, found = erased(connection, {result.student_key for result in results}), []
    for result in results:
        work, key = result.work, result.student_key
        if key in gone:
            continue
        stored = probe_sources.latest_revision(connection, Source(work.session_id, key))
        if stored and stored.revision == work.revision:
            turns, concept = stored.session.turns, stored.session.concept
            request = GradingRequested(student_key=key, work=work, turns=turns, concept=concept)
            found.append((result, request))
    return found
