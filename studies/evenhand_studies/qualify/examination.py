"""Running the probes on any grader, each until it has a verdict or the sessions run out."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from evenhand import terminal
from evenhand.assessment import Provenance, Usage
from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested, SessionAssessed, now
from evenhand.probes.battery import (
    USUAL_REFERENCE_SD,
    Probe,
    ProbeSettings,
    chosen,
    session_battery,
)
from evenhand.probes.evidence import MOST_TWINS, Limits, ProbeSample, ProbeStatus, differ, judge
from evenhand.probes.phrases import Phrases
from evenhand.probes.shipped import Session
from evenhand.probes.standings import as_json
from evenhand.probes.twins import trial_requests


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


class Examination:
    def __init__(
        self, probing: ProbeSettings, sessions: Sequence[Session], most_pairs: int
    ) -> None:
        self._phrases = Phrases.load(probing.probe_phrases)
        self.probes = chosen(session_battery(self._phrases), probing.probe_only.split(","))
        self.usage = Usage()
        sd = probing.probe_reference_sd or USUAL_REFERENCE_SD
        self._limits = Limits(sd, probing.probe_tolerance, probing.repeat_limit)
        self._sessions, self._most_pairs, self._runs = sessions, most_pairs, probing.repeat_runs
        self._simulated = False

    async def run(
        self,
        probes: Sequence[Probe],
        assess: Callable[[GradingRequested], Awaitable[SessionAssessed]],
        places: int,
    ) -> list[ProbeStatus]:
        async def noted(request: GradingRequested) -> SessionAssessed:
            assessed = await assess(request)
            made_by = assessed.final.provenance
            self._simulated |= bool(made_by and made_by.simulated)
            self.usage += assessed.final.usage
            return assessed

        with terminal.progress() as progress:
            task = progress.add_task("Probing")
            trials = Trials(
                noted,
                self._sessions,
                self._phrases,
                self._limits,
                self._runs,
                asyncio.Semaphore(places),
                lambda steps: progress.advance(task, steps),
                self._most_pairs,
            )
            progress.update(task, total=len(probes) * trials.steps)
            return await trials.run(probes)

    def report(
        self, made_by: Provenance, standings: Sequence[ProbeStatus], spent: Usage
    ) -> dict[str, Any]:
        if not (outcomes := {standing.outcome for standing in standings}):
            raise InputError("The probes of a prompt cannot be run on an outside grader.")
        return {
            "result": next(each for each in ("failed", "open", "passed") if each in outcomes),
            **made_by.model_dump(include={"model", "version", "strategy"}),
            "simulated": self._simulated,
            "sessions": len(self._sessions),
            "phrases_version": self._phrases.version,
            "reference_sd": self._limits.sd,
            "tolerance": self._limits.tolerance,
            "repeat_limit": self._limits.repeat_limit,
            **as_json(standings),
            "usage": spent.model_dump(),
        }
