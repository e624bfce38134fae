"""Qualifying a model or prompt of ours, or an outside grader."""

import random
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evenhand import terminal
from evenhand.assessment import Assessment, Usage
from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested
from evenhand.probes.battery import without_prompts
from evenhand.probes.shipped import Session, shipped_sessions
from evenhand.probes.standings import as_json
from evenhand.probes.trials import ProbeDriver
from evenhand_ingest.settings import Eligibility
from evenhand_studies.cost import Spending
from evenhand_studies.evaluate.contestants import ModelPool, OurGrader, TheirGrader
from evenhand_studies.grading_cost import most_probing
from evenhand_studies.offline import admitted_sessions, session_of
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
class Candidate:
    """A model and prompt of ours, through the real grader and critic, or an outside grader."""

    grader: OurGrader | TheirGrader
    driver: ProbeDriver

    def plan(self) -> list[Spending]:
        """As if no probe reached a verdict before its last trial."""
        probes = self.driver.probes
        if isinstance(self.grader, TheirGrader) and not (probes := without_prompts(probes)):
            raise InputError("The probes of a prompt cannot be run on an outside grader.")
        return self.grader.plan(most_probing(self.driver, probes))

    async def qualify(self, record: RunRecord) -> dict[str, Any]:
        usages: list[Usage] = []

        async def assess(request: GradingRequested) -> tuple[Assessment, Assessment]:
            draft, final = await opened.assess(request)
            usages.append(final.usage)
            return draft, final

        async with ModelPool(record) as pool:
            opened = await self.grader.open(pool)
            standings = await replace(opened, assess=assess).probed("Probing", record, self.driver)
        outcomes, limits = {standing.outcome for standing in standings}, self.driver.limits
        made_by = opened.made_by.model_dump() if opened.made_by else {}
        report = {
            "result": next(each for each in ("failed", "open", "passed") if each in outcomes),
            **{name: made_by.get(name) for name in ("model", "version", "strategy")},
            "simulated": record.simulated,
            "sessions": len(self.driver.sessions),
            "phrases_version": self.driver.phrases.version,
            "reference_sd": limits.sd,
            "tolerance": limits.tolerance,
            "repeat_limit": limits.repeat_limit,
            **as_json(standings),
            "usage": record.replies.spent.model_dump(),
        }
        if isinstance(self.grader, TheirGrader):
            # The record holds no reply for a call that the route refused, and those count too.
            report |= {"usage": sum(usages, Usage()).model_dump(), "grader": self.grader.name}
        return report
