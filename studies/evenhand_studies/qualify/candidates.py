"""Qualifying a model or prompt of ours, or an outside grader."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand import terminal
from evenhand.assessment import Assessment, Provenance, Usage
from evenhand.assessment.graders import DeclaredGrader
from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested
from evenhand.probes.battery import KNOWN_ANSWERS, PROMPT_PROBES, Probe, without_prompts
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.shipped import Session, shipped_sessions
from evenhand.probes.standings import as_json
from evenhand.probes.trials import Grade, ProbeDriver
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.settings import Eligibility
from evenhand_studies.cost import Spending
from evenhand_studies.grading_cost import grading_plan, most_probing, outside_plan
from evenhand_studies.offline import Assessor, admitted_sessions, session_of
from evenhand_studies.outside_calls import PatientGrader
from evenhand_studies.run_record import RunRecord


def sessions_of(path: Path | None, most: int) -> list[Session]:
    """One eligible session of each student, shuffled, as a file may be sorted by level."""
    if path is None:
        return list(shipped_sessions()[:most])
    admitted, problems = admitted_sessions(path, Eligibility.load())
    terminal.refuse(problems)
    students = {
        event.student_key: session_of(event)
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
        return grading_plan(self.model, self.grading, most_probing(self.driver, self.driver.probes))

    async def qualify(self, record: RunRecord) -> dict[str, Any]:
        async def grade(request: GradingRequested) -> Assessment:
            return (await assessor.assess(request)).final

        assessor = await Assessor.open(record.models, self.grading)
        grader, probes = assessor.grader, self.driver.probes
        variants = dict(zip(PROMPT_PROBES, grader.variants, strict=True))
        runnable = [probe for probe in probes if variants.get(probe.name) != 1]
        at_once = grader.model.gate.places
        standings = await _probed(record, self.driver, runnable, grade, at_once, draft=grader.grade)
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

    def __post_init__(self) -> None:
        self._probes = without_prompts(self.driver.probes)
        if not self._probes:
            raise InputError("The probes of a prompt cannot be run on an outside grader.")

    @property
    def identity(self) -> str:
        return self.declared.with_secrets(self.name).model_dump_json()

    def plan(self) -> list[Spending]:
        """As if no probe reached a verdict before its last trial."""
        return outside_plan(self.name, self.declared, most_probing(self.driver, self._probes))

    async def qualify(self, record: RunRecord) -> dict[str, Any]:
        usages: list[Usage] = []

        async def grade(request: GradingRequested) -> Assessment:
            final = await patient.assess(request)
            usages.append(final.usage)
            return final

        patient = await PatientGrader.open(self.name, self.declared, record)
        at_once = self.declared.concurrency
        standings = await _probed(record, self.driver, self._probes, grade, at_once)
        version = "/".join(filter(None, (self.name, self.declared.series)))
        made_by = patient.grader.provenance.model_copy(update={"version": version})
        # The record holds no reply for a call that the route refused, and those count too.
        own = {"usage": sum(usages, Usage()).model_dump(), "grader": self.name}
        return _report(record, self.driver, made_by, standings) | own


async def _probed(  # noqa: PLR0913
    record: RunRecord,
    driver: ProbeDriver,
    probes: Sequence[Probe],
    grade: Grade,
    at_once: int,
    *,
    draft: Grade | None = None,
) -> list[ProbeStatus]:
    """The known answers go first and need no critic. A grader that fails them is asked no more."""
    known = [probe for probe in probes if probe.name == KNOWN_ANSWERS]
    rest = [probe for probe in probes if probe not in known]
    with record.progress("Probing", sum(map(driver.most_trials, probes))) as advance:
        standings = await driver.run(known, draft or grade, at_once, advance)
        if any(standing.outcome == "failed" for standing in standings):
            return standings
        return standings + await driver.run(rest, grade, at_once, advance)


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
