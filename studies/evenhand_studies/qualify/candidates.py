"""Qualifying a model or prompt of ours, or an outside grader."""

import asyncio
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from evenhand import terminal
from evenhand.assessment import Assessment, Provenance, Usage
from evenhand.assessment.graders import DeclaredGrader
from evenhand.errors import InputError, UnavailableError
from evenhand.events.internal import GradingRequested
from evenhand.probes.battery import PROMPT_PROBES, REPEAT, Probe, without_prompts
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.shipped import Session, shipped_sessions
from evenhand.probes.standings import as_json
from evenhand.probes.trials import Grade, ProbeDriver
from evenhand.transcript import render
from evenhand_grader.outside.grader import OutsideGrader
from evenhand_grader.outside.service import used_up
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.settings import Eligibility
from evenhand_studies.cost import RouteSpending, Spending, tokens_in
from evenhand_studies.grading_cost import grading_plan
from evenhand_studies.offline import Assessor, admitted_sessions
from evenhand_studies.run_record import RunRecord

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 10.0
_OUTSIDE_REPLY_TOKENS = 450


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
class ModelCandidate:
    """A model and prompt of ours, probed through the real grader and critic."""

    model: str
    api_base: str | None
    grading: GraderSettings
    driver: ProbeDriver

    @property
    def identity(self) -> str:
        """Runs of one candidate share their replies, whichever probes they choose."""
        return f"{self.model} {self.api_base} {self.grading.model_dump_json()}"

    def plan(self) -> list[Spending]:
        """As if no probe reached a verdict before its last trial."""
        return grading_plan(self.model, self.grading, *_most_work(self.driver, self.driver.probes))

    async def qualify(self, record: RunRecord) -> dict[str, Any]:
        async def grade(request: GradingRequested) -> Assessment:
            return (await assessor.assess(request)).final

        assessor = await Assessor.open(record.models, self.grading)
        grader, probes = assessor.grader, self.driver.probes
        variants = dict(zip(PROMPT_PROBES, grader.variants, strict=True))
        runnable = [probe for probe in probes if variants.get(probe.name) != 1]
        standings = await _probed(record, self.driver, runnable, grade, grader.model.gate.places)
        standings += [
            ProbeStatus(probe=probe.name, note="the prompt has no other variant")
            for probe in probes
            if probe not in runnable
        ]
        return _report(record, self.driver, grader.provenance, standings)


@dataclass
class OutsideCandidate:
    """A grader that EVENHAND_GRADERS_FILE declares."""

    name: str
    declared: DeclaredGrader
    driver: ProbeDriver
    _calls: int = 0
    _answered_at: float | None = None

    def __post_init__(self) -> None:
        self._probes = without_prompts(self.driver.probes)
        if not self._probes:
            raise InputError("The probes of a prompt cannot be run on an outside grader.")

    @property
    def identity(self) -> str:
        return self.declared.with_secrets(self.name).model_dump_json()

    def plan(self) -> list[Spending]:
        """As if no probe reached a verdict before its last trial."""
        declared, (calls, read) = self.declared, _most_work(self.driver, self._probes)
        if declared.model:
            read += calls * tokens_in(declared.prompt or "")
            return [Spending("Grading", declared.model, calls, read, calls * _OUTSIDE_REPLY_TOKENS)]
        return [RouteSpending("Grading", self.name, calls, read, 0, declared.usd_per_call)]

    async def qualify(self, record: RunRecord) -> dict[str, Any]:
        usages: list[Usage] = []

        async def grade(request: GradingRequested) -> Assessment:
            final = await self._patiently(grader, request, record.settings.model_patience)
            usages.append(final.usage)
            return final

        grader = await OutsideGrader.open(self.name, self.declared, record.models, self._count)
        grader = replace(grader, cache=record.replies)
        at_once = self.declared.concurrency
        standings = await _probed(record, self.driver, self._probes, grade, at_once)
        version = "/".join(filter(None, (self.name, self.declared.series)))
        made_by = grader.provenance.model_copy(update={"version": version})
        # The record holds no reply for a call that the route refused, and those count too.
        own = {"usage": sum(usages, Usage()).model_dump(), "grader": self.name}
        return _report(record, self.driver, made_by, standings) | own

    async def _count(self) -> None:
        """With no store, the limit for a day is taken as one for this run."""
        if self._calls == (most := self.declared.calls_per_day):
            raise used_up(self.name, most)
        self._calls += 1

    async def _patiently(
        self, grader: OutsideGrader, request: GradingRequested, longest_wait: float
    ) -> Assessment:
        """A grader that has never answered, and names no wait, is more likely a wrong address."""
        since, backoff = time.monotonic(), _FIRST_PAUSE
        while True:
            try:
                final = await grader.assess(request)
            except UnavailableError as error:
                pause, backoff = error.retry_after or backoff, min(2 * backoff, _LONGEST_PAUSE)
                patience = longest_wait
                if self._answered_at is None and error.retry_after is None:
                    patience = min(patience, _LONGEST_PAUSE)
                if time.monotonic() + pause - max(since, self._answered_at or 0) > patience:
                    raise
                await asyncio.sleep(pause)
            else:
                self._answered_at = time.monotonic()
                return final


def _most_work(driver: ProbeDriver, probes: Sequence[Probe]) -> tuple[int, int]:
    """The most gradings that these probes can take, and the tokens of all their transcripts."""
    runs = driver.settings.repeat_runs
    gradings = driver.most_trials * sum(runs if probe.name == REPEAT else 2 for probe in probes)
    each = fmean(tokens_in(render(session.turns)) for session in driver.sessions)
    return gradings, round(gradings * each)


async def _probed(
    record: RunRecord, driver: ProbeDriver, probes: Sequence[Probe], grade: Grade, at_once: int
) -> list[ProbeStatus]:
    with record.progress("Probing", len(probes) * driver.most_trials) as advance:
        return await driver.run(probes, grade, at_once, advance)


def _report(
    record: RunRecord, driver: ProbeDriver, made_by: Provenance, standings: Sequence[ProbeStatus]
) -> dict[str, Any]:
    outcomes, limits = {standing.outcome for standing in standings}, driver.limits
    return {
        "result": next(each for each in ("failed", "open", "passed") if each in outcomes),
        **made_by.model_dump(include={"model", "version", "strategy"}),
        "simulated": record.simulated,
        "sessions": len(driver.sessions),
        "phrases_version": driver.phrases.version,
        "reference_sd": limits.sd,
        "tolerance": limits.tolerance,
        "repeat_limit": limits.repeat_limit,
        **as_json(standings),
        "usage": record.replies.spent.model_dump(),
    }
