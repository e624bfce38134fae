"""The real grader and critic, under a candidate's instructions."""

import hashlib
import json
import re
import tempfile
import textwrap
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import yaml

from evenhand.assessment import Assessment
from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested
from evenhand.model.launch import Models
from evenhand.probes.trials import Grade
from evenhand_grader.prompts import DATA
from evenhand_grader.settings import GraderSettings
from evenhand_studies.grading_cost import PromptKind, prompt_kind
from evenhand_studies.offline import Assessor
from evenhand_studies.run_record import RunRecord
from evenhand_studies.tune.cases import Case, Result

GraderWith = Callable[[str], Awaitable[Grade]]
"""From instructions to a grader that follows them."""
_TUNED = "-tuned-"
_WIDTH = 100


@dataclass
class Gradings:
    """No case is graded twice under the same instructions."""

    record: RunRecord
    grader_with: GraderWith
    start: str
    _known: dict[str, dict[str, Result]] = field(default_factory=dict)

    async def judged(self, instructions: str, cases: Sequence[Case], label: str) -> list[Result]:
        """As the objective takes them: what got no score has the starting prompt's result."""
        results = await self.given(instructions, cases, label)
        lost = [case for case, result in zip(cases, results, strict=True) if not result.is_whole]
        earlier = iter(await self.given(self.start, lost, label))
        return [result if result.is_whole else result.or_else(next(earlier)) for result in results]

    async def given(self, instructions: str, cases: Sequence[Case], label: str) -> list[Result]:
        known = self._known.setdefault(instructions, {})

        async def graded(case: Case) -> None:
            # One after another, so that what they share is read from a cache.
            finals = [await grade(request) for request in case.requests]
            known[case.student.student_id] = Result.of(case, finals)

        new = {c.student.student_id: c for c in cases if c.student.student_id not in known}
        if new:
            grade = await self.grader_with(instructions)
            await self.record.each(label, list(new.values()), graded)
        return [known[case.student.student_id] for case in cases]


@dataclass(frozen=True)
class PromptFile:
    """Any of the grader's prompts. All but its instructions is carried over as it is."""

    content: Mapping[str, Any]

    @property
    def version(self) -> str:
        return str(self.content["version"])

    @property
    def instructions(self) -> str:
        return str(self.content["instructions"])

    @property
    def paraphrases(self) -> Sequence[Mapping[str, Any]]:
        return tuple(self.content.get("paraphrases", ()))

    @property
    def name(self) -> str:
        """By its version, so that one run never overwrites the prompt of another."""
        return re.sub(r"[^\w.-]+", "_", self.version).lstrip(".")[-_WIDTH:] + ".yaml"

    def saying(self, instructions: str, paraphrases: Sequence[str] = ()) -> "PromptFile":
        content = {**self.content, "instructions": instructions}
        if self.paraphrases:
            slots = zip(self.paraphrases, paraphrases, strict=False)
            content["paraphrases"] = [{**slot, "instructions": text} for slot, text in slots]
        digest = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]
        origin = self.version.partition(_TUNED)[0]
        return PromptFile(content | {"version": f"{origin}{_TUNED}{digest}"})

    def text(self, remark: str = "") -> str:
        printable = "".join(c if c.isprintable() else " " for c in remark)
        comment = textwrap.wrap(printable, _WIDTH, initial_indent="# ", subsequent_indent="# ")
        body = yaml.safe_dump(dict(self.content), sort_keys=False, allow_unicode=True, width=_WIDTH)
        return "\n".join((*comment, body))


@dataclass(frozen=True)
class Graders:
    """Makes graders that differ from the configured one only in their instructions."""

    settings: GraderSettings
    kind: PromptKind
    start: PromptFile

    @classmethod
    def of(cls, model: str, settings: GraderSettings) -> Self:
        """No model is opened. A calibration is left off, as it belongs to one prompt."""
        kind, *others = {prompt_kind(name, settings) for name in (model, *settings.ensemble_models)}
        if others:
            raise InputError(
                "The ensemble's models use different prompts, and one is tuned at a time. "
                "Unset EVENHAND_ENSEMBLE_MODELS, or set EVENHAND_READING."
            )
        start = kind.form.chosen(settings.prompt_file, DATA / kind.shipped)
        content = start.model_dump(mode="json", exclude_unset=True)
        uncalibrated = settings.model_copy(update={"calibration_file": None})
        return cls(uncalibrated, kind, PromptFile({"version": start.version} | content))

    async def following(self, models: Models, instructions: str) -> Grade:
        """Through a file, so that what is measured is what the grader would load."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "candidate.yaml"
            path.write_text(self.start.saying(instructions).text(), encoding="utf-8")
            settings = self.settings.model_copy(update={"prompt_file": path})
            assessor = await Assessor.open(models, settings)

        async def grade(request: GradingRequested) -> Assessment:
            return (await assessor.assess(request)).final

        return grade
