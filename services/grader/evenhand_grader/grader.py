"""From a request to a draft. A judgement that fails is `unscored`, with the reason."""

from dataclasses import dataclass

from evenhand.assessment import Assessment, Provenance
from evenhand.errors import JudgementError
from evenhand.events.internal import GradingRequested
from evenhand.model import Conversation, Model
from evenhand.model.launch import Models
from evenhand_grader import holistic, rubric
from evenhand_grader.settings import GraderSettings


@dataclass(frozen=True)
class Grader:
    model: Model
    settings: GraderSettings

    @classmethod
    async def open(cls, models: Models, settings: GraderSettings) -> "Grader":
        return cls(await models.get(), settings)

    @property
    def provenance(self) -> Provenance:
        strategy = self.settings.strategy
        prompt = (rubric.RUBRIC if strategy == "rubric" else holistic.PROMPT)["version"]
        return Provenance(
            model=self.model.name,
            version=f"{self.model.name}/{prompt}",
            strategy=strategy,
            prompt_version=prompt,
            rubric_version=prompt if strategy == "rubric" else None,
        )

    async def grade(self, request: GradingRequested) -> Assessment:
        work = request.work
        conversation = self.model.conversation(live=work.lane == "live", run=work.run)
        try:
            draft = await self._judge(request, conversation)
        except JudgementError as error:
            draft = Assessment(status="unscored", reason=str(error))
        provenance = self.provenance.model_copy(update={"simulated": conversation.simulated})
        return draft.model_copy(update={"provenance": provenance, "usage": conversation.usage})

    async def _judge(self, request: GradingRequested, conversation: Conversation) -> Assessment:
        if self.settings.strategy == "holistic":
            score, rationale = await conversation.ask(
                holistic.request(request.turns), holistic.read
            )
            return Assessment(status="graded", score=score, rationale=rationale)
        observations = await rubric.observe(request.turns, conversation)
        return Assessment(
            status="graded", score=rubric.score(observations), observations=tuple(observations)
        )
