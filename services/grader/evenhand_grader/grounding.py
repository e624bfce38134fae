"""What both ways of reading a model share: the rubric, the skills, and the scoring of findings."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.assessment import Observation, Problem
from evenhand.errors import JudgementError
from evenhand.math_talk import Excerpt
from evenhand.scoring import TOO_LITTLE
from evenhand.skills import Skills
from evenhand_grader import evidence
from evenhand_grader.judgement import Judgement
from evenhand_grader.rubric import Rubric


@dataclass(frozen=True)
class Grounding:
    rubric: Rubric
    skills: Skills

    def credited(
        self, seen: Observation, index: int, excerpts: Sequence[Excerpt], support: str
    ) -> Observation:
        """The observation of `excerpts[index]`, less whatever in it is owed to the tutor."""
        if support == "copied" or evidence.is_copied(seen.quote, index, excerpts):
            owed = {"weight": self.rubric.copied_weight, "explanation": "The tutor gave this."}
            return seen.model_copy(update={"shown": 0.0, **owed})
        share = self.rubric.prompted_credit if support == "prompted" else 1
        return seen.model_copy(update={"shown": round(seen.shown * share, 4)})

    def judgement(
        self,
        excerpts: Sequence[Excerpt],
        problems: Sequence[Problem],
        observations: Sequence[Observation],
        rationale: str,
        parts: int,
    ) -> Judgement:
        """The model's observations with the checked arithmetic, weighed by the rubric."""
        if not (observations and problems):
            raise JudgementError(TOO_LITTLE)
        listed = [seen for seen in observations if self.skills.get(seen.skill)]
        skill_at = {seen.turn: seen.skill for seen in listed}
        usual = listed[0].skill if listed else self.skills.cued_by("").id
        checked = [
            seen.model_copy(update={"skill": skill_at.get(seen.turn, usual)})
            for seen in evidence.arithmetic(excerpts, usual)
        ]
        weighed = tuple(self.rubric.weighed([*observations, *checked]))
        return Judgement(self.rubric.scoring(problems), rationale, tuple(problems), weighed, parts)
