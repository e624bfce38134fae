"""From what the user asks for to a tuning study that is ready to run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import stdev

from evenhand.fairness.settings import FairnessSettings
from evenhand.probes.battery import ProbeSettings
from evenhand.probes.phrases import Phrases
from evenhand.terminal import notes
from evenhand_grader.settings import GraderSettings
from evenhand_studies import extras
from evenhand_studies.cost import Spending
from evenhand_studies.findings import Findings
from evenhand_studies.run_record import RunRecord
from evenhand_studies.running import Conduct
from evenhand_studies.tune import cases, students
from evenhand_studies.tune.comparison import FEWEST_HELD_OUT
from evenhand_studies.tune.graders import Graders
from evenhand_studies.tune.objective import Objective
from evenhand_studies.tune.reporting import Circumstances, TuningReport
from evenhand_studies.tune.search import Effort
from evenhand_studies.tune.students import Parts, Student, students_in
from evenhand_studies.tune.study import Study, spending


@dataclass(frozen=True, kw_only=True)
class TuningRequest:
    files: Sequence[Path]
    groups: Sequence[str]
    most_students: int
    probes: Sequence[str]
    pairs: int
    shift_weight: float
    gap_weight: float
    effort: Effort
    proposer: str | None
    proposer_api_base: str | None
    show_work: bool

    def prepared(self, model: str, grading: GraderSettings) -> tuple[list[Spending], Conduct]:
        """What the study will spend, and the study."""
        extras.require("tune")
        graders = Graders.of(model, grading)
        parts, left_out = self._students()
        study = self._study(parts, graders)
        if grading.calibration_file:
            notes.print("The calibration is left off. A tuned prompt needs one of its own.")

        async def conduct(record: RunRecord) -> Findings:
            grader = await record.models.get()
            proposer = await record.models.get(self.proposer, self.proposer_api_base)
            outcome = await study.conduct(
                record, partial(graders.following, record.models), proposer
            )
            simulated, made_up = record.simulated, not self.files
            about = Circumstances(grader.name, proposer.name, simulated, made_up, left_out)
            return TuningReport(study, outcome, graders.start, about).findings()

        return spending(study, graders, model, self.proposer or model), conduct

    def _students(self) -> tuple[Parts[list[Student]], Counter[str]]:
        everyone, left_out = students_in(self.files, self.groups)
        if len(everyone) > self.most_students:
            left_out["beyond --students"] = len(everyone) - self.most_students
        for reason, count in left_out.items():
            notes.print(f"Students left out, {reason}: {count:,}.")
        parts = students.split(everyone, self.most_students, self.effort.seed)
        notes.print(
            f"{'Students' if self.files else 'Made-up students'}: {len(parts.training)} for "
            f"training, {len(parts.validation)} for validation, {len(parts.held_out)} held out."
        )
        if len(parts.held_out) < FEWEST_HELD_OUT:
            said = f"With fewer than {FEWEST_HELD_OUT} held out, no prompt can be called better."
            notes.print(said, style="yellow")
        if not any(student.groups for student in everyone):
            notes.print("No student has a group, so no gap is tuned against.", style="yellow")
        return parts, left_out

    def _study(self, parts: Parts[list[Student]], graders: Graders) -> Study:
        phrases = Phrases.load(ProbeSettings.load().probe_phrases)
        probes = cases.twin_probes(phrases, self.probes)
        searched, held_out = cases.split(phrases, self.effort.seed)
        made = (
            cases.cases_of(part, probes, half, self.pairs)
            for part, half in zip(parts, (searched, searched, held_out), strict=True)
        )
        sd = stdev(student.reference for student in (*parts.training, *parts.validation))
        return Study(
            graders.start.instructions,
            Parts(*made),
            searched,
            Objective(sd, FairnessSettings.load(), self.shift_weight, self.gap_weight),
            self.effort,
            show_work=self.show_work,
            paraphrases=len(graders.start.paraphrases),
        )
