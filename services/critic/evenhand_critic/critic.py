"""Checking a draft against the transcript."""

from dataclasses import dataclass

from evenhand.assessment import Assessment, Finding, Observation
from evenhand.events.internal import DraftAssessed
from evenhand.model.launch import Models
from evenhand.transcript import Turn


@dataclass(frozen=True)
class Critic:
    @classmethod
    async def open(cls, _models: Models) -> "Critic":
        return cls()

    async def review(self, drafted: DraftAssessed) -> Assessment:
        draft = drafted.draft
        if draft.status != "graded":
            return draft
        findings = tuple(
            Finding(
                kind="quote_not_found",
                detail=f"The student did not write this in turn {observation.turn}.",
                observation=index,
            )
            for index, observation in enumerate(draft.observations)
            if not _was_said(observation, drafted.request.turns)
        )
        if not findings:
            return draft.model_copy(update={"critic_action": "approved"})
        held = draft.without_score("held", "the draft quotes words that the student did not write")
        return held.model_copy(update={"critic_action": "held", "findings": findings})


def _was_said(observation: Observation, turns: tuple[Turn, ...]) -> bool:
    if not 1 <= observation.turn <= len(turns):
        return False
    turn = turns[observation.turn - 1]
    return turn.role == "student" and bool(observation.quote) and observation.quote in turn.text
