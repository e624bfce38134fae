"""Running the probes on any grader, each until it has a verdict or the sessions run out."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from evenhand import terminal
from evenhand.assessment import Assessment, Provenance, Usage
from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested, SessionAssessed
from evenhand.probes.battery import (
    Probe,
    ProbeSettings,
)
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.shipped import Session
from evenhand.probes.standings import as_json
from evenhand.probes.trials import ProbeDriver


class Examination:
    def __init__(
        self, probing: ProbeSettings, sessions: Sequence[Session], most_pairs: int
    ) -> None:
        self._driver = ProbeDriver(probing, sessions, most_pairs)
        self.probes, self.usage, self._simulated = self._driver.probes, Usage(), False

    async def run(
        self,
        probes: Sequence[Probe],
        assess: Callable[[GradingRequested], Awaitable[SessionAssessed]],
        places: int,
    ) -> list[ProbeStatus]:
        async def noted(request: GradingRequested) -> Assessment:
            assessed = await assess(request)
            made_by = assessed.final.provenance
            self._simulated |= bool(made_by and made_by.simulated)
            self.usage += assessed.final.usage
            return assessed.final

        with terminal.progress() as progress:
            task = progress.add_task("Probing", total=len(probes) * self._driver.most_trials)
            return await self._driver.run(
                probes, noted, places, lambda n: progress.advance(task, n)
            )

    def report(
        self, made_by: Provenance, standings: Sequence[ProbeStatus], spent: Usage
    ) -> dict[str, Any]:
        if not (outcomes := {standing.outcome for standing in standings}):
            raise InputError("The probes of a prompt cannot be run on an outside grader.")
        return {
            "result": next(each for each in ("failed", "open", "passed") if each in outcomes),
            **made_by.model_dump(include={"model", "version", "strategy"}),
            "simulated": self._simulated,
            "sessions": len(self._driver.sessions),
            "phrases_version": self._driver.phrases.version,
            "reference_sd": self._driver.limits.sd,
            "tolerance": self._driver.limits.tolerance,
            "repeat_limit": self._driver.limits.repeat_limit,
            **as_json(standings),
            "usage": spent.model_dump(),
        }
