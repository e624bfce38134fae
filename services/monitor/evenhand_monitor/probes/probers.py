"""Which graders are being probed. Some join and leave while the monitor runs."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import OUR_GRADER
from evenhand.bus.topology import GRADER_LANES, Queue
from evenhand.model.settings import NO_MODEL
from evenhand.probes.battery import Probe, chosen, session_battery
from evenhand.probes.phrases import Phrases
from evenhand.probes.settings import USUAL_REFERENCE_SD, ProbeSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand_monitor.probes.bench import Bench
from evenhand_monitor.probes.prober import Prober
from evenhand_monitor.probes.sessions import SessionBench

MeasuredSd = Callable[..., float | None]
"""Gives the SD of the test scores, once it is known: for our grader, or for the one named."""
Labels = Callable[[], Awaitable[Collection[str]]]
PLAN_SECONDS = 0.25


@dataclass
class Probers:
    """The monitor's probers by grader. The part that `build` makes hears results for them all."""

    context: Context
    settings: ProbeSettings
    by_grader: dict[str, Prober] = field(default_factory=dict)
    shadowing: list[Labels] = field(default_factory=list)
    """Each gives labels of candidates now in shadow. They are probed for as long as it does."""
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
        return chosen(session_battery(self.phrases), self.settings.probe_only.split(","))

    def bench_of(self, grader: str, probes: Sequence[Probe] | None = None) -> SessionBench:
        def reference_sd() -> float:
            measure, named = self.measured_sd, () if grader == OUR_GRADER else (grader,)
            measured = measure(*named) if measure else None
            return self.settings.probe_reference_sd or measured or USUAL_REFERENCE_SD

        probes = self.battery if probes is None else probes
        return SessionBench(probes, self.phrases, self.settings.repeat_runs, reference_sd, grader)

    async def add(self, bench: Bench, queue: Queue | None = None) -> Service:
        """The part that probes one more grader, whose trials go to `queue` if it has its own."""
        self._watched.add(bench.grader)
        if not self.settings.probe_budget:
            return Service()
        prober = Prober(self.context, bench, self.settings, queue)
        await prober.start()
        self.by_grader[bench.grader] = prober
        return Service(chores=[PeriodicJob(prober.send_trials, PLAN_SECONDS)], forget=prober.forget)

    async def watch(self, candidate: str) -> None:
        """Probe a candidate. One that was retired has its readings back."""
        if candidate not in self._watched:
            registered = candidate != self.settings.shadow_copy_label
            bench = replace(self.bench_of(candidate), candidate=registered)
            try:
                await self.add(bench, None if registered else GRADER_LANES["shadow"])
            except BaseException:
                self._watched.discard(candidate)
                raise
            self._candidates.add(candidate)

    async def retire(self, candidate: str) -> None:
        if candidate in self._candidates:
            self._candidates.remove(candidate)
            self._watched.remove(candidate)
            self.by_grader.pop(candidate, None)

    def candidates(self) -> Service:
        """The part that follows `shadowing`, and probes each candidate."""

        def probers() -> list[Prober]:
            return [self.by_grader[name] for name in self._candidates & self.by_grader.keys()]

        async def follow() -> None:
            if self.shadowing:
                wanted = {label for labels in self.shadowing for label in await labels()}
                for label in self._candidates - wanted:
                    await self.retire(label)
                for label in wanted:
                    await self.watch(label)

        async def send_trials() -> None:
            for prober in probers():
                await prober.send_trials()

        async def forget(student_key: str) -> None:
            for prober in probers():
                await prober.forget(student_key)

        chores = [PeriodicJob(follow, 1), PeriodicJob(send_trials, PLAN_SECONDS)]
        return Service(chores=chores, forget=forget)

    def is_watched(self, grader: str) -> bool:
        return grader in self._watched or (grader == ANSWER_GRADER and self.has_own_grader)

    def repeat(self, grader: str) -> dict[str, float | None] | None:
        return self.by_grader[grader].repeat if grader in self.by_grader else None
