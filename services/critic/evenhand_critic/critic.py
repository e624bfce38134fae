"""Checking a draft against the transcript: code first, then a model."""

import logging
from dataclasses import dataclass

from evenhand.assessment import Assessment, Record, Usage, skills
from evenhand.bus.queued_work import QueuedWork
from evenhand.errors import JudgementError
from evenhand.events.internal import DraftAssessed, GradingRequested, SessionAssessed
from evenhand.model import Conversation, Model
from evenhand.model.launch import Models
from evenhand_critic.checks import Checks
from evenhand_critic.ruling import held, is_correctable, may_be_redrafted, ruling
from evenhand_critic.second_opinion import SecondOpinion
from evenhand_critic.settings import CriticPrompt, CriticSettings, chosen_model

log = logging.getLogger(__name__)


class Review(Record):
    """A draft, and what the critic made of it."""

    draft: Assessment
    final: Assessment

    def second_request(self, request: GradingRequested) -> GradingRequested | None:
        """The work with the critic's objections, if it should go back. It goes back only once."""
        if request.objections or not may_be_redrafted(self.final):
            return None
        return request.model_copy(update={"objections": self.final.findings})

    def followed_by(self, second: "Review") -> "Review":
        """The first draft with the second's outcome, so that the critic's whole effect shows."""
        first, final = self.final, second.final
        # These findings pointed into the first draft's observations.
        earlier = (finding.model_copy(update={"observation": None}) for finding in first.findings)
        update = {
            "critic_action": "held" if final.status == "held" else "sent_back",
            "findings": (*earlier, *final.findings),
            "usage": first.usage + final.usage,
        }
        return Review(draft=self.draft, final=final.model_copy(update=update))

    def outcome(self, request: GradingRequested) -> SessionAssessed:
        key, work = request.student_key, request.work
        return SessionAssessed(student_key=key, work=work, final=self.final, draft=self.draft)


@dataclass(frozen=True)
class Critic:
    checks: Checks
    model: Model | None

    @classmethod
    async def open(cls, models: Models) -> "Critic":
        settings = CriticSettings.load()
        prompt = CriticPrompt.load(settings.critic_prompt_file)
        checks = Checks(skills.load(), prompt, settings.critic_disagreement)
        if settings.critic_model is None and not models.has_default:
            log.warning("The critic has no model, so only code will check drafts.")
        return cls(checks, await chosen_model(models))

    async def review(self, drafted: DraftAssessed, queued: QueuedWork | None = None) -> Review:
        draft, work = drafted.draft, drafted.request.work
        if draft.status != "graded":
            return Review(draft=draft, final=draft)
        live = work.lane == "live"
        # A model that is read through probabilities is too small and slow to write a review.
        model = self.model if self.model and not self.model.by_probabilities else None
        asked = model.conversation(live=live, run=work.run, queued=queued) if model else None
        final = await self._ruled(drafted, asked)
        used = asked.usage if asked else Usage()
        provenance = draft.provenance and draft.provenance.model_copy(
            update={
                "critic_model": asked.model.name if asked and used.calls else None,
                "critic_version": self.checks.prompt.version,
                "simulated": draft.provenance.simulated or bool(asked and asked.simulated),
            }
        )
        update = {"provenance": provenance, "usage": draft.usage + used}
        return Review(draft=draft, final=final.model_copy(update=update))

    async def _ruled(self, drafted: DraftAssessed, conversation: Conversation | None) -> Assessment:
        draft, turns = drafted.draft, drafted.request.turns
        objections = self.checks.objections(draft, turns)
        decided = {objection.finding.observation for objection in objections}
        # A holistic draft has no observations, and so stays the one-call method.
        open_to_doubt = {
            index: seen
            for index, seen in enumerate(draft.observations)
            if seen.source == "model" and seen.weight and index not in decided
        }
        if conversation and open_to_doubt and is_correctable(draft, objections):
            opinion = SecondOpinion(self.checks.prompt, conversation)
            try:
                objections += await opinion.objections(draft, open_to_doubt, turns)
            except JudgementError as error:
                return held(draft, (), f"the critic could not review the draft: {error}")
        return ruling(draft, objections)
