"""Running the probes on a list of sessions, each until it has a verdict or the sessions run out."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from evenhand.events.internal import GradingRequested, SessionAssessed, now
from evenhand.probes.battery import Probe
from evenhand.probes.evidence import Limits, ProbeSample, ProbeStatus, differ, judge
from evenhand.probes.phrases import Phrases
from evenhand.probes.requests import trial_requests
from evenhand.probes.shipped import Session


@dataclass(frozen=True)
class Trials:
    """Each probe takes the sessions in order, so a resumed run asks for the same gradings."""

    assess: Callable[[GradingRequested], Awaitable[SessionAssessed]]
    sessions: Sequence[Session]
    phrases: Phrases
    limits: Limits
    runs: int
    in_hand: asyncio.Semaphore
    advance: Callable[[int], None]

    async def run(self, probes: Sequence[Probe]) -> list[ProbeStatus]:
        tasks = [asyncio.create_task(self._run(probe)) for probe in probes]
        try:
            return await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, probe: Probe) -> ProbeStatus:
        readings: list[ProbeSample] = []
        standing = ProbeStatus(probe=probe.name, note="no session suits this probe")
        for done, session in enumerate(self.sessions):
            if standing.outcome != "open":
                self.advance(len(self.sessions) - done)
                break
            requests = trial_requests(
                probe.name, session, self.phrases, trial="qualify", runs=self.runs, arrived_at=now()
            )
            if requests:
                # One after another, so that what they share is read from a cache.
                async with self.in_hand:
                    finals = [(await self.assess(request)).final for request in requests]
                scores, levels = [f.score for f in finals], [f.level for f in finals]
                reached = differ([final.prompts for final in finals])
                readings.append(ProbeSample(len(readings) + 1, scores, levels, reached))
                standing = judge(probe, readings, self.limits)
            self.advance(1)
        return standing
