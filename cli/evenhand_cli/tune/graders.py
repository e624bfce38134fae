"""The real grader and critic, under a candidate's instructions."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from evenhand.assessment import Assessment
from evenhand.errors import InputError
from evenhand.events.internal import GradingRequested
from evenhand.model.launch import Models
from evenhand.model.settings import ReadingSettings, is_local
from evenhand.versioned import Versioned
from evenhand_cli.offline import Assessor
from evenhand_grader.holistic import HolisticPrompt
from evenhand_grader.prompts import DATA
from evenhand_grader.settings import GraderSettings
from evenhand_grader.stepwise_prompt import StepwisePrompt
from evenhand_grader.structured_prompt import StructuredPrompt
from evenhand_studies.tune.grading import Grade
from evenhand_studies.tune.prompt_file import PromptFile


class Kind(NamedTuple):
    """One of the grader's prompts, and what a call under it usually takes."""

    form: type[Versioned]
    shipped: str
    samples: int
    standing_tokens: int
    reply_tokens: int
    is_reviewed: bool = True


_HOLISTIC = Kind(HolisticPrompt, "holistic.yaml", 1, 60, 100, is_reviewed=False)
_STEPWISE = Kind(StepwisePrompt, "steps.yaml", 6, 350, 30, is_reviewed=False)
_STRUCTURED = Kind(StructuredPrompt, "structured.yaml", 2, 1000, 450)


@dataclass(frozen=True)
class Graders:
    settings: GraderSettings
    kind: Kind
    start: PromptFile

    @classmethod
    def of(cls, model: str, settings: GraderSettings) -> Self:
        """No model is opened. A calibration is left off, as it belongs to one prompt."""
        kind, *others = {_kind(name, settings) for name in (model, *settings.ensemble_models)}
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


def _kind(model: str, settings: GraderSettings) -> Kind:
    if settings.strategy == "holistic":
        return _HOLISTIC
    brief = ReadingSettings.load().by_probabilities(local=is_local(model))
    return _STEPWISE if brief else _STRUCTURED
