"""Qualifying an outside grader."""

import asyncio
import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evenhand.assessment import Assessment
from evenhand.assessment.graders import DeclaredGrader
from evenhand.errors import UnavailableError
from evenhand.events.internal import GradingRequested, SessionAssessed
from evenhand.model import ReplyCache
from evenhand.model.launch import Models
from evenhand.probes.battery import without_prompts
from evenhand.probes.settings import ProbeSettings
from evenhand.probes.shipped import Session
from evenhand.settings import Settings
from evenhand_cli.qualify.examination import Examination
from evenhand_grader.outside.grader import OutsideGrader
from evenhand_grader.outside.quota import used_up

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 10.0


@dataclass
class OutsideCandidate:
    name: str
    declared: DeclaredGrader
    settings: Settings
    probing: ProbeSettings
    _calls: int = 0
    _answered_at: float | None = None

    @property
    def unfinished_replies(self) -> Path:
        who = self.declared.with_secrets(self.name).model_dump_json()
        name = hashlib.sha256(who.encode()).hexdigest()[:16]
        return self.settings.cache / "qualify" / f"{name}.jsonl"

    async def qualify(
        self, sessions: Sequence[Session], replies: Path, most_pairs: int = 0
    ) -> dict[str, Any]:
        async def assess(request: GradingRequested) -> SessionAssessed:
            final = await self._patiently(grader, request)
            return SessionAssessed(student_key=request.student_key, work=request.work, final=final)

        examination = Examination(self.probing, sessions, most_pairs)
        probes = without_prompts(examination.probes)
        async with Models(self.settings) as models:
            grader = await OutsideGrader.open(self.name, self.declared, models, self._count)
            grader = replace(grader, cache=ReplyCache(replies))
            standings = await examination.run(probes, assess, self.declared.concurrency)
        version = "/".join(filter(None, (self.name, self.declared.series)))
        made_by = grader.provenance.model_copy(update={"version": version})
        report = examination.report(made_by, standings, examination.usage)
        return {**report, "grader": self.name}

    async def _count(self) -> None:
        """With no store, the limit for a day is taken as one for this run."""
        if self._calls == (most := self.declared.calls_per_day):
            raise used_up(self.name, most)
        self._calls += 1

    async def _patiently(self, grader: OutsideGrader, request: GradingRequested) -> Assessment:
        """A grader that has never answered, and names no wait, is more likely a wrong address."""
        since, backoff = time.monotonic(), _FIRST_PAUSE
        while True:
            try:
                final = await grader.assess(request)
            except UnavailableError as error:
                pause, backoff = error.retry_after or backoff, min(2 * backoff, _LONGEST_PAUSE)
                patience = self.settings.model_patience
                if self._answered_at is None and error.retry_after is None:
                    patience = min(patience, _LONGEST_PAUSE)
                if time.monotonic() + pause - max(since, self._answered_at or 0) > patience:
                    raise
                await asyncio.sleep(pause)
            else:
                self._answered_at = time.monotonic()
                return final
