"""Qualifying a model or prompt of ours, or an outside grader."""

import asyncio
import hashlib
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evenhand import terminal
from evenhand.assessment import Assessment, Usage
from evenhand.assessment.graders import DeclaredGrader
from evenhand.errors import InputError, UnavailableError
from evenhand.events.internal import GradingRequested, SessionAssessed
from evenhand.model import ReplyCache
from evenhand.model.launch import Models
from evenhand.probes.battery import PROMPT_PROBES, ProbeSettings, without_prompts
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.shipped import Session, shipped_sessions
from evenhand.settings import Settings
from evenhand_grader.outside.grader import OutsideGrader
from evenhand_grader.outside.service import used_up
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.settings import Eligibility
from evenhand_studies.offline import Assessor, admitted_sessions
from evenhand_studies.qualify.examination import Examination

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 10.0


def sessions_of(path: Path | None, most: int) -> list[Session]:
    """One eligible session of each student, shuffled, as a file may be sorted by level."""
    if path is None:
        return list(shipped_sessions()[:most])
    admitted, problems = admitted_sessions(path, Eligibility.load())
    terminal.refuse(problems)
    students = {
        event.student_key: Session(
            event.work.session_id, event.student_key, event.turns, event.concept, event.work.course
        )
        for event in (each.event for each in admitted)
        if isinstance(event, GradingRequested)
    }
    if not students:
        raise InputError(f"No session in {path} is eligible. `evenhand grade` says why.")
    if left_out := len(admitted) - len(students):
        terminal.notes.print(f"Left out, as ineligible or a student's second: {left_out} sessions.")
    return random.Random(0).sample(list(students.values()), min(most, len(students)))


@dataclass(frozen=True)
class Candidate:
    settings: Settings
    grading: GraderSettings
    probing: ProbeSettings

    @property
    def unfinished_replies(self) -> Path:
        """Where a run keeps its replies until it ends, so that it can be resumed."""
        who = f"{self.settings.model} {self.settings.api_base} {self.grading.model_dump_json()}"
        name = hashlib.sha256(who.encode()).hexdigest()[:16]
        return self.settings.cache / "qualify" / f"{name}.jsonl"

    async def qualify(
        self, sessions: Sequence[Session], replies: Path, most_pairs: int = 0
    ) -> dict[str, Any]:
        examination = Examination(self.probing, sessions, most_pairs)
        async with Models(self.settings, ReplyCache(replies)) as models:
            assessor = await Assessor.open(models, self.grading)
            variants = dict(zip(PROMPT_PROBES, assessor.grader.variants, strict=True))
            runnable = [probe for probe in examination.probes if variants.get(probe.name) != 1]
            places = assessor.grader.model.gate.places
            standings = await examination.run(runnable, assessor.assess, places)
            spent = sum((model.spent for model in models.opened.values()), Usage())
        standings += [
            ProbeStatus(probe=probe.name, note="the prompt has no other variant")
            for probe in examination.probes
            if probe not in runnable
        ]
        return examination.report(assessor.grader.provenance, standings, spent)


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
