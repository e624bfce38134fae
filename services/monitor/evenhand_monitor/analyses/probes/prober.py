"""Running each grader's probes over the broker and the store."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import sqlalchemy as sa

from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import OUR_GRADER
from evenhand.bus.connection import BusMessage
from evenhand.bus.outbox import publish
from evenhand.bus.topology import Queue
from evenhand.events.internal import Event, SessionAssessed, now
from evenhand.model.settings import NO_MODEL
from evenhand.probes.battery import (
    KNOWN_ANSWERS,
    REPEAT,
    USUAL_REFERENCE_SD,
    Probe,
    ProbeSettings,
    chosen,
    whole_battery,
)
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.phrases import Phrases
from evenhand.service import Context
from evenhand.store.tables.probes import probe_trials
from evenhand_monitor.analyses.probes.material import ProbeMaterial, SessionMaterial
from evenhand_monitor.analyses.probes.planning import Planner, Trial
from evenhand_monitor.analyses.probes.results import Recorder
from evenhand_monitor.records import candidates, probes

MeasuredSd = Callable[..., float | None]
"""Gives the SD of the test scores, once it is known: for our grader, or for the one named."""


def addressed(request: Event, queue: Queue | None) -> BusMessage:
    """The request as a message for that queue, or else for its usual one."""
    message = BusMessage.of(request)
    subject = queue.subject.replace("*", request.student_key) if queue else message.subject
    return replace(message, subject=subject)


class Prober:
    """Sends one grader's trials, and records their results."""

    def __init__(
        self,
        context: Context,
        material: ProbeMaterial,
        settings: ProbeSettings,
        queue: Queue | None = None,
    ) -> None:
        """Trials go to `queue`, or else to the live grader."""
        self.material = material
        self._queue = queue
        self.repeat: dict[str, float | None] | None = None
        """The figures that the fairness report shows."""
        self.context = context
        self.settings = settings
        self._one_at_a_time = asyncio.Lock()
        self._news = True
        # Counted from the start of the process, so that no restart brings a burst of calls.
        self._fell_back_at = time.monotonic()

    async def start(self) -> None:
        def enrol(connection: sa.Connection) -> ProbeStatus | None:
            probes.enrol(connection, self.material.grader, self.material.probes, now())
            return probes.standing(connection, self.material.grader, REPEAT)

        self._show(await self.context.store.write(enrol))

    async def record(self, results: Sequence[SessionAssessed]) -> None:
        await self.change(lambda recorder: recorder.record(results))

    async def forget(self, student_key: str) -> None:
        await self.change(lambda recorder: recorder.forget(student_key))

    async def send_trials(self) -> None:
        """A trial is stored, sent, and then marked as sent, so that a crash loses none."""
        idle = time.monotonic() - self._fell_back_at >= 60 * self.settings.probe_idle_minutes
        if not (self._news or idle):
            return
        if idle:
            self._fell_back_at = time.monotonic()
        self._news = False
        try:
            await self._send(await self._plan(fall_back=idle))
        except BaseException:
            self._news = True
            raise

    async def change(self, change: Callable[[Recorder], None]) -> None:
        def run(connection: sa.Connection) -> Recorder:
            recorder = Recorder(connection, self.material, self.settings, now())
            change(recorder)
            # Here, since a write whose answer is lost finds nothing to review when it is retried.
            self._show(recorder.reviewed.get(REPEAT))
            return recorder

        async with self._one_at_a_time:
            recorder = await self.context.store.write(run)
        self._news |= recorder.can_pay

    def _show(self, repeats: ProbeStatus | None) -> None:
        if repeats:
            sd = repeats.shift.estimate if repeats.shift else None
            self.repeat = {"sd": sd, "icc": repeats.icc}

    async def _plan(self, *, fall_back: bool) -> list[Trial]:
        def plan(connection: sa.Connection) -> list[Trial]:
            return Planner(connection, self.material, self.settings, now()).plan(
                fall_back=fall_back
            )

        async with self._one_at_a_time:
            return await self.context.store.write(plan)

    async def _send(self, trials: Sequence[Trial]) -> None:
        def mark(connection: sa.Connection, names: list[str]) -> None:
            ours = probe_trials.update().filter_by(grader=self.material.grader)
            connection.execute(ours.where(probe_trials.c.trial.in_(names)).values(sent=True))

        due = {t.name: [addressed(request, self._queue) for request in t.requests] for t in trials}
        await publish(self.context.store, self.context.bus, due, mark)


@dataclass
class Probers:
    """Every grader that the monitor probes: ours, the outside ones, and candidates."""

    context: Context
    settings: ProbeSettings
    by_grader: dict[str, Prober] = field(default_factory=dict)
    measured_sd: MeasuredSd | None = None
    _watched: set[str] = field(default_factory=set)
    _candidates: set[str] = field(default_factory=set)

    @property
    def has_own_grader(self) -> bool:
        return self.context.settings.model != NO_MODEL

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases.load(self.settings.probe_phrases)

    @cached_property
    def battery(self) -> list[Probe]:
        return chosen(whole_battery(self.phrases), self.settings.probe_only.split(","))

    def material_of(self, grader: str, probes: Sequence[Probe] | None = None) -> SessionMaterial:
        def reference_sd() -> float:
            measure, named = self.measured_sd, () if grader == OUR_GRADER else (grader,)
            measured = measure(*named) if measure else None
            return self.settings.probe_reference_sd or measured or USUAL_REFERENCE_SD

        probes = self.battery if probes is None else probes
        if grader != OUR_GRADER:  # `qualify` puts the known answers to the others
            probes = [probe for probe in probes if probe.name != KNOWN_ANSWERS]
        return SessionMaterial(
            probes, self.phrases, self.settings.repeat_runs, reference_sd, grader
        )

    async def add(self, material: ProbeMaterial, queue: Queue | None = None) -> None:
        """Probe one more grader, whose trials go to `queue` if it has its own."""
        if self.settings.probe_budget:
            prober = Prober(self.context, material, self.settings, queue)
            await prober.start()
            self.by_grader[material.grader] = prober
        self._watched.add(material.grader)

    async def follow_candidates(self) -> None:
        """Probe each candidate for as long as it is in shadow."""
        wanted = {each.name for each in await self.context.store.read(candidates.in_shadow)}
        for name in self._candidates - wanted:
            self._candidates.remove(name)
            self._watched.remove(name)
            self.by_grader.pop(name, None)
        for name in wanted - self._watched:
            await self.add(replace(self.material_of(name), candidate=True))
            self._candidates.add(name)

    async def send_trials(self) -> None:
        """One grader's trouble, such as a full queue, stops no other's trials."""
        rounds = (prober.send_trials() for prober in self.by_grader.values())
        for error in filter(None, await asyncio.gather(*rounds, return_exceptions=True)):
            raise error

    async def record(self, results: Sequence[SessionAssessed]) -> None:
        for grader, prober in list(self.by_grader.items()):
            if its_own := [result for result in results if result.work.grader == grader]:
                await prober.record(its_own)

    async def forget(self, student_key: str) -> None:
        for prober in list(self.by_grader.values()):
            await prober.forget(student_key)

    def is_watched(self, grader: str) -> bool:
        return grader in self._watched or (grader == ANSWER_GRADER and self.has_own_grader)

    def repeat(self, grader: str) -> dict[str, float | None] | None:
        return self.by_grader[grader].repeat if grader in self.by_grader else None
