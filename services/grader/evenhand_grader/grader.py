"""From a request to a draft. A judgement that fails is `unscored`, with the reason."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import stdev

from evenhand.assessment import Assessment, Provenance, Usage, scale, skills
from evenhand.assessment.scoring import scored
from evenhand.bus.queued_work import QueuedWork
from evenhand.errors import JudgementError, SetupError
from evenhand.events.internal import GradingRequested
from evenhand.model import Conversation, Model
from evenhand.model.launch import Models
from evenhand.store.versions import Recipe
from evenhand.versioned import digest
from evenhand_grader import ensemble
from evenhand_grader.calibration import CALIBRATED, Calibration
from evenhand_grader.holistic import Holistic, HolisticPrompt
from evenhand_grader.judgement import Draw, Grounding, Judgement, NoEvidenceError, Strategy
from evenhand_grader.prompts import DATA
from evenhand_grader.rubric import Rubric
from evenhand_grader.settings import GraderSettings
from evenhand_grader.stepwise import Stepwise
from evenhand_grader.stepwise_prompt import StepwisePrompt
from evenhand_grader.structured import Structured
from evenhand_grader.structured_prompt import StructuredPrompt


@dataclass(frozen=True)
class Grader:
    panel: Sequence[tuple[Model, Strategy]]
    plan: ensemble.Plan
    calibration: Calibration | None
    provenance: Provenance
    settings: GraderSettings

    @classmethod
    async def open(
        cls, models: Models, settings: GraderSettings, candidate: Recipe | None = None
    ) -> "Grader":
        rubric = Rubric.chosen(settings.rubric_file, DATA / "rubric.yaml")
        grounding = Grounding(rubric, skills.load())
        path = settings.calibration_file
        calibration = Calibration.read(path).fingerprinted() if path else None
        recipe = candidate or Recipe()
        lead = await models.get(recipe.model, recipe.api_base, essential=candidate is None)
        members = dict.fromkeys([lead, *[await models.get(n) for n in settings.ensemble_models]])
        panel = [(model, _judge_for(model, settings, grounding)) for model in members]
        first = max(settings.samples or 1, len(panel))
        plan = ensemble.Plan(first, settings.extra_samples, settings.sample_agreement)
        provenance = _provenance(panel, settings, grounding, "" if first == 1 else f"x{first}")
        if recipe.api_base:  # two servers may give one name to different models
            version = f"{provenance.version}+server.{digest(recipe.api_base)}"
            provenance = provenance.model_copy(update={"version": version})
        if calibration and path:
            provenance = _calibrated(provenance, calibration, path)
        return cls(panel, plan, calibration, provenance, settings)

    @property
    def model(self) -> Model:
        return self.panel[0][0]

    @property
    def variants(self) -> tuple[int, int]:
        """How many wordings and sets of examples there are."""
        return self.panel[0][1].variants

    async def grade(
        self, request: GradingRequested, queued: QueuedWork | None = None
    ) -> Assessment:
        """Only the turns, the concept and the prompt's variant reach a model, never the purpose."""
        work = request.work
        # A blank turn leaves no gap in the numbers that a model sees.
        places = [n for n, turn in enumerate(request.turns, start=1) if turn.text or turn.problems]
        spoken = tuple(request.turns[number - 1] for number in places)
        request = request.model_copy(update={"turns": spoken})
        conversations = [
            model.conversation(live=work.lane == "live", run=work.run, queued=queued)
            for model, _ in self.panel
        ]
        try:
            draft = await self._judge(request, conversations)
        except NoEvidenceError as error:
            draft = error.result
        except JudgementError as error:
            draft = Assessment(status="unscored", reason=str(error))
        simulated = any(conversation.simulated for conversation in conversations)
        provenance = self.provenance.model_copy(update={"simulated": simulated})
        usage = sum((conversation.usage for conversation in conversations), Usage())
        prompts = _digest(conversations) if work.purpose == "probe" else None
        update = {"provenance": provenance, "usage": usage, "prompts": prompts}
        return _renumbered(draft, places).model_copy(update=update)

    async def _judge(
        self, request: GradingRequested, conversations: Sequence[Conversation]
    ) -> Assessment:
        async def sample(number: int) -> Judgement:
            lap, member = divmod(number, len(self.panel))
            draw = Draw(conversations[member], lap, repeated=self.plan.first > len(self.panel))
            return await self.panel[member][1].judge(request, draw)

        wordings, example_sets = self.variants
        if (request.prompt.wording and wordings == 1) or (
            request.prompt.examples and example_sets == 1
        ):
            # Else a probe would pass for having changed nothing.
            raise JudgementError("the prompt has no other wording or examples")
        judgements = await ensemble.draw(self.plan, sample)
        samples = tuple(round(judgement.score, 1) for judgement in judgements)
        chosen = ensemble.combined(judgements)
        return scored(
            self.calibration.applied(chosen.scoring) if self.calibration else chosen.scoring,
            chosen.observations,
            rationale=chosen.rationale,
            problems=chosen.problems,
            parts=chosen.parts,
            samples=samples,
            spread=round(stdev(samples), 1) if len(samples) > 1 else None,
        )


def _renumbered(draft: Assessment, places: Sequence[int]) -> Assessment:
    """With each turn under the number that it has in the whole transcript."""
    observations = (s.model_copy(update={"turn": places[s.turn - 1]}) for s in draft.observations)
    problems = (
        problem.model_copy(update={"posed_in": tuple(places[n - 1] for n in problem.posed_in)})
        for problem in draft.problems
    )
    return draft.model_copy(update={"observations": (*observations,), "problems": (*problems,)})


def _digest(conversations: Sequence[Conversation]) -> str:
    """By which a probe tells whether its twin reached the model differently from its control."""
    sent = [request.messages for each in conversations for request in each.asked]
    return hashlib.sha256(json.dumps(sent).encode()).hexdigest()[:12]


def _judge_for(model: Model, settings: GraderSettings, grounding: Grounding) -> Strategy:
    path = settings.prompt_file
    if settings.strategy == "holistic":
        return Holistic(HolisticPrompt.chosen(path, DATA / "holistic.yaml"))
    if model.by_probabilities:
        prompt = StepwisePrompt.chosen(path, DATA / "steps.yaml")
        return Stepwise(prompt, grounding, settings.steps_judged)
    return Structured(StructuredPrompt.chosen(path, DATA / "structured.yaml"), grounding)


def _provenance(
    panel: Sequence[tuple[Model, Strategy]],
    settings: GraderSettings,
    grounding: Grounding,
    size: str,
) -> Provenance:
    """The version names all that can move a score, so that a change starts a new series."""
    models = ",".join(model.name for model, _ in panel)
    prompts = ",".join(dict.fromkeys(judge.version for _, judge in panel))
    rubric = listed = None
    if settings.strategy == "rubric":
        rubric, listed = grounding.rubric.version, grounding.skills.version
    own = scale.current()
    points = "" if own.range == scale.DEFAULT.range else f"{own.low:g}to{own.high:g}"
    return Provenance(
        model=models,
        version=f"{models}/{'+'.join(filter(None, (prompts, rubric, listed, size, points)))}",
        strategy=settings.strategy,
        prompt_version=prompts,
        rubric_version=rubric,
        skills_version=listed,
    )


def _calibrated(provenance: Provenance, calibration: Calibration, path: Path) -> Provenance:
    if calibration.grader not in (None, provenance.version):
        raise SetupError(
            f"{path} was fitted for the grader {calibration.grader}, but this one is "
            f"{provenance.version}. Fit a new one, or unset EVENHAND_CALIBRATION_FILE."
        )
    version = f"{provenance.version}{CALIBRATED}.{calibration.version.rpartition('.')[2]}"
    update = {"version": version, "calibration_version": calibration.version}
    return provenance.model_copy(update=update)
