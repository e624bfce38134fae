"""One run of the probes on any grader, and its report."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from evenhand.assessment import Provenance, Usage
from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested, SessionAssessed
from evenhand.probes.battery import Probe, chosen, session_battery
from evenhand.probes.board import as_json
from evenhand.probes.evidence import Limits, ProbeStatus
from evenhand.probes.phrases import Phrases
from evenhand.probes.settings import USUAL_REFERENCE_SD, ProbeSettings
from evenhand.probes.shipped import Session
from evenhand_cli import terminal
from evenhand_cli.qualify.trials import Trials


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
