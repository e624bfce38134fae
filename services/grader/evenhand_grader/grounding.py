"""What both ways of reading a model share: the rubric, the skills, and what code has to say."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.assessment import Observation, Problem, steps
from evenhand.assessment.scoring import standing, unscorable
from evenhand.assessment.skills import Skills
from evenhand.transcript import Turn
from evenhand_grader.judgement import Judgement, NoEvidenceError
from evenhand_grader.rubric import Rubric


@dataclass(frozen=True)
class Grounding:
    rubric: Rubric
    skills: Skills

    def checked(
        self, seen: Observation, turns: Sequence[Turn], *, copied: bool = False
    ) -> Observation:
        """Whether a step counts is decided first, and never by whether it is right.

        Code then takes credit away and never gives any: a right sum may be the wrong one to do.
        """
        if copied or steps.is_copied(seen.quote, seen.turn, turns):
            return seen.model_copy(update={"copied": True}).unjudged("The tutor gave this.")
        if seen.basis == "unknown":
            return seen.unjudged("The chat does not show enough of the problem to check this.")
        if steps.is_contradicted(seen, turns):
            wrong = {"source": "code", "explanation": "The calculation is wrong."}
            return seen.model_copy(update={"shown": 0.0, "chance": False, **wrong})
        return seen

    def judgement(
        self,
        turns: Sequence[Turn],
        problems: Sequence[Problem],
        observations: Sequence[Observation],
        rationale: str,
        parts: int = 1,
    ) -> Judgement:
        ordered = sorted(observations, key=lambda seen: seen.turn)
        repeats = steps.repeated(ordered, turns)
        weighed = self.rubric.weighed([s for n, s in enumerate(ordered) if n not in repeats])
        if not standing(weighed):
            raise NoEvidenceError(unscorable(weighed, problems=tuple(problems), parts=parts))
        scoring = self.rubric.scoring(problems)
        return Judgement(scoring, rationale, tuple(problems), tuple(weighed), parts)
