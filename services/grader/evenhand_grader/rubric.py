"""The rubric: how observations are weighed, and where on the scale the material lies."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any

from pydantic import Field, field_validator

from evenhand.assessment import Ability, Material, Observation, Score, Scoring, Share
from evenhand.assessment.scoring import standing
from evenhand.versioned import Part, Versioned

Weight = Annotated[float, Field(ge=0)]
_SUREST = 0.01


class Criterion(Part):
    weight: float = Field(gt=0)
    meaning: str


class Level(Part):
    credit: Share
    meaning: str


class Rubric(Versioned):
    criteria: dict[str, Criterion] = Field(min_length=1)
    levels: tuple[Level, ...] = Field(min_length=2)
    hint_points: Weight = 60
    tutor_weight: float = Field(ge=0, le=0.5)
    last_to_first: float = Field(gt=0)
    typical_scores: dict[int, Score] = Field(min_length=1)
    typical_mastery: Share
    span: float = Field(gt=0)
    error: Weight
    ability: Ability
    grades_ahead: Weight
    most_lead: Weight

    @field_validator("ability", mode="before")
    @classmethod
    def _no_key_is_misspelt(cls, given: Any) -> Any:
        if isinstance(given, dict) and (unknown := given.keys() - Ability.model_fields.keys()):
            raise ValueError(f"there is no key {unknown.pop()}")
        return given

    def scoring(self, grade: float) -> Scoring:
        """For material that is usually taught in this grade."""
        typical = self.typical_score(grade)
        lead = min(self.typical_score(grade + self.grades_ahead) - typical, self.most_lead)
        return Scoring(
            floor=round(typical - self.span * self.typical_mastery, 2),
            span=self.span,
            error=self.error,
            ability=self.ability,
            material=Material(
                grade=round(grade, 2), typical=round(typical, 2), lead=round(lead, 2)
            ),
        )

    def typical_score(self, grade: float) -> float:
        points = sorted(self.typical_scores.items())
        for (low, start), (high, end) in pairwise(points):
            if low <= grade <= high:
                return start + (end - start) * (grade - low) / (high - low)
        return points[0 if grade < points[0][0] else -1][1]

    def difficulty(self, grade: float, *, prompted: bool = False) -> float:
        mastery = min(max(self.typical_mastery, _SUREST), 1 - _SUREST)
        lead = self.ability.width * math.log(mastery / (1 - mastery))
        return round(self.typical_score(grade) - lead - prompted * self.hint_points, 1)

    def weighed(self, observations: Sequence[Observation]) -> list[Observation]:
        """In order of turn, each with its share of its turn's weight, which is 1 for the last.

        Writing more in a turn therefore earns nothing by itself. Recency goes by rank and not by
        turn number, so that small talk between two steps changes nothing. Nor does a step that
        weighs nothing.
        """
        ordered = sorted(observations, key=lambda seen: seen.turn)
        totals: defaultdict[int, float] = defaultdict(float)
        for seen in standing(ordered):
            totals[seen.turn] += self.criteria[seen.criterion].weight
        step = (1 - 1 / self.last_to_first) / max(len(totals) - 1, 1)
        recency = {turn: 1 - step * before for before, turn in enumerate(reversed(totals))}

        def weight(seen: Observation) -> float:
            share = self.criteria[seen.criterion].weight / totals[seen.turn]
            trust = self.tutor_weight if seen.basis == "tutor" else 1
            return round(recency[seen.turn] * share * trust, 6)

        return [s.model_copy(update={"weight": weight(s)}) if s.weight else s for s in ordered]
