"""Running one grader's probes over the broker and the store."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import sqlalchemy as sa

from evenhand.bus.connection import BusMessage
from evenhand.bus.topology import Queue
from evenhand.events.internal import Event, SessionAssessed, now
from evenhand.probes.battery import REPEAT
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.settings import ProbeSettings
from evenhand.service import Context
from evenhand.store.tables.probes import probe_trials
from evenhand_monitor.probes import series
from evenhand_monitor.probes.bench import Bench
from evenhand_monitor.probes.planning import Planner, Trial
from evenhand_monitor.probes.results import Recorder


def addressed(request: Event, queue: Queue | None) -> BusMessage:
    letter = BusMessage.of(request)
    subject = queue.subject.replace("*", request.student_key) if queue else letter.subject
    return replace(letter, subject=subject)


class Prober:
    def __init__(
        self, context: Context, bench: Bench, settings: ProbeSettings, queue: Queue | None = None
    ) -> None:
        """Trials go to `queue`, or else to the live grader."""
        self.bench = bench
        self._queue = queue
        self.repeat: dict[str, float | None] | None = None
        """The figures that the fairness report shows."""
        self._context = context
        self._settings = settings
        self._one_at_a_time = asyncio.Lock()
        self._news = True
        # Counted from the start of the process, so that no restart brings a burst of calls.
        self._fell_back_at = time.monotonic()

    async def start(self) -> None:
        def enrol(connection: sa.Connection) -> ProbeStatus | None:
            series.enrol(connection, self.bench.grader, self.bench.probes, now())
            return series.standing(connection, self.bench.grader, REPEAT)

        self._show(await self._context.store.write(enrol))

    async def hear(self, results: Sequence[SessionAssessed]) -> None:
        await self.change(lambda recorder: recorder.record(results))

    async def forget(self, student_key: str) -> None:
        await self.change(lambda recorder: recorder.forget(student_key))

    async def send_trials(self) -> None:
        """A trial is stored, sent, and then marked as sent, so that a crash loses none."""
        idle = time.monotonic() - self._fell_back_at >= 60 * self._settings.probe_idle_minutes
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
            recorder = Recorder(connection, self.bench, self._settings, now())
            change(recorder)
            # Here, since a write whose answer is lost finds nothing to review when it is retried.
            self._show(recorder.reviewed.get(REPEAT))
            return recorder

        async with self._one_at_a_time:
            recorder = await self._context.store.write(run)
        self._news |= recorder.can_pay

    def _show(self, repeats: ProbeStatus | None) -> None:
        if repeats:
            sd = repeats.shift.estimate if repeats.shift else None
            self.repeat = {"sd": sd, "icc": repeats.icc}

    async def _plan(self, *, fall_back: bool) -> list[Trial]:
        def plan(connection: sa.Connection) -> list[Trial]:
            return Planner(connection, self.bench, self._settings, now()).plan(fall_back=fall_back)

        async with self._one_at_a_time:
            return await self._context.store.write(plan)

    async def _send(self, trials: Sequence[Trial]) -> None:
        for trial in trials:
            for request in trial.requests:
                await self._context.bus.send(addressed(request, self._queue))
        if trials:
            ours = probe_trials.update().filter_by(grader=self.bench.grader)
            sent = ours.where(probe_trials.c.trial.in_([trial.name for trial in trials]))
            await self._context.store.write(lambda db: db.execute(sent.values(sent=True)))
