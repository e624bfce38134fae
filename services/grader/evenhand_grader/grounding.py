"""What both ways of reading a model share: the rubric, the skills, and what code has to say."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.assessment import Observation, Problem, steps
from evenhand.assessment.scoring import TOO_LITTLE, standing
from evenhand.assessment.skills import Skills
from evenhand.errors import JudgementError
from evenhand.transcript import Turn
from evenhand_grader.judgement import Judgement
from evenhand_grader.rubric import Rubric


@dataclass(frozen=True)
class Grounding:
    rubric: Rubric
    skills: Skills

    def checked(
        self, seen: Observation, turns: Sequence[Turn], *, copied: bool = False
    ) -> Observation:
        """Code takes credit away and never gives any: a right sum may be the wrong one to do."""
        if copied or steps.is_copied(seen.quote, seen.turn, turns):
            owed = {"weight": self.rubric.copied_weight, "explanation": "The tutor gave this."}
            return seen.model_copy(update={"shown": 0.0, "chance": False, **owed})
        if steps.is_contradicted(seen, turns):
            wrong = {"source": "code", "explanation": "The calculation is wrong.", "weight": 1.0}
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
        once = [
            seen
            for place, seen in enumerate(ordered, start=1)
            if not any(steps.is_same_step(seen, later, turns) for later in ordered[place:])
        ]
        if not (standing(once) and problems):
            raise JudgementError(TOO_LITTLE)
        weighed = tuple(self.rubric.weighed(once))
        return Judgement(self.rubric.scoring(problems), rationale, tuple(problems), weighed, parts)
