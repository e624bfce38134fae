"""Running the probes on a list of sessions, each until it has a verdict or the sessions run out."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from evenhand.events.internal import GradingRequested, SessionAssessed, now
from evenhand.probes.battery import Probe
from evenhand.probes.evidence import MOST_TWINS, Limits, ProbeSample, ProbeStatus, differ, judge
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
    most_pairs: int = 0
    """With fewer sessions than this, a noisy probe goes round them again."""

    @property
    def steps(self) -> int:
        return max(len(self.sessions), min(self.most_pairs, MOST_TWINS * len(self.sessions)))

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
        for done in range(self.steps):
            lap, place = divmod(done, len(self.sessions))
            if standing.outcome != "open" or (lap and standing.wants != "twins"):
                self.advance(self.steps - done)
                break
            session = self.sessions[place]
            if requests := self._requests(probe, session, lap):
                # One after another, so that what they share is read from a cache.
                async with self.in_hand:
                    finals = [(await self.assess(request)).final for request in requests]
                scores, levels = [f.score for f in finals], [f.level for f in finals]
                reached, student = differ([f.prompts for f in finals]), session.student_key
                readings.append(ProbeSample(len(readings) + 1, scores, levels, reached, student))
                standing = judge(probe, readings, self.limits)
            self.advance(1)
        return standing

    def _requests(self, probe: Probe, session: Session, lap: int) -> list[GradingRequested]:
        """A later lap has other wordings, and other runs, so that no cache repeats the noise."""
        trial = f"qualify {lap}" if lap else "qualify"
        requests = trial_requests(
            probe.name, session, self.phrases, trial=trial, runs=self.runs, arrived_at=now()
        )
        works = (r.work.model_copy(update={"run": r.work.run + lap * self.runs}) for r in requests)
        return [r.model_copy(update={"work": w}) for r, w in zip(requests, works, strict=True)]
