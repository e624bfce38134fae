"""From a candidate and its sessions to a report."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.assessment import Usage
from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested
from evenhand.model import ReplyCache
from evenhand.model.launch import Models
from evenhand.probes.battery import PROMPT_PROBES
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.settings import ProbeSettings
from evenhand.probes.shipped import Session, shipped_sessions
from evenhand.settings import Settings
from evenhand_cli import terminal
from evenhand_cli.offline import Assessor, admitted_sessions
from evenhand_cli.qualify.examination import Examination
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.settings import Eligibility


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
