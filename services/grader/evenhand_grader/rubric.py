"""The rubric: how observations are weighed, and where on the scale the material lies."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Annotated

from pydantic import Field

from evenhand.assessment import Observation, Problem, Score, Scoring, Share
from evenhand.versioned import Part, Versioned

Weight = Annotated[float, Field(ge=0)]


class Criterion(Part):
    weight: float = Field(gt=0)
    meaning: str


class Level(Part):
    credit: Share
    meaning: str


class Rubric(Versioned):
    criteria: dict[str, Criterion] = Field(min_length=1)
    levels: tuple[Level, ...] = Field(min_length=2)
    arithmetic_weight: Weight
    revision_weight: Weight
    prompted_credit: Share
    copied_weight: Share
    last_to_first: float = Field(gt=0)
    typical_scores: dict[int, Score] = Field(min_length=1)
    typical_mastery: Share
    span: float = Field(gt=0)
    error: Weight

    def scoring(self, problems: Sequence[Problem]) -> Scoring:
        typical = fmean(self.typical_score(problem.grade) for problem in problems)
        floor = round(typical - self.span * self.typical_mastery, 2)
        return Scoring(floor=floor, span=self.span, error=self.error)

    def typical_score(self, grade: float) -> float:
        points = sorted(self.typical_scores.items())
        for (low, start), (high, end) in pairwise(points):
            if low <= grade <= high:
                return start + (end - start) * (grade - low) / (high - low)
        return points[0 if grade < points[0][0] else -1][1]

    def weighed(self, observations: Sequence[Observation]) -> list[Observation]:
        """In order of turn, each with its share of its criterion's weight.

        Writing more therefore earns nothing by itself. Recency goes by rank and not by turn
        number, so that small talk between two steps changes nothing.
        """
        ordered = sorted(observations, key=lambda seen: seen.turn)
        turns = {turn: rank for rank, turn in enumerate(dict.fromkeys(s.turn for s in ordered))}
        step = (self.last_to_first - 1) / max(len(turns) - 1, 1)
        totals: defaultdict[str, float] = defaultdict(float)
        for seen in ordered:
            totals[seen.criterion] += 1 + step * turns[seen.turn]
        weights = {name: criterion.weight for name, criterion in self.criteria.items()}
        weights["arithmetic"] = self.arithmetic_weight

        def weight(seen: Observation) -> float:
            recency = 1 + step * turns[seen.turn]
            if seen.criterion not in weights:
                return self.revision_weight * recency / self.last_to_first
            return weights[seen.criterion] * recency / totals[seen.criterion]

        return [s.model_copy(update={"weight": round(s.weight * weight(s), 6)}) for s in ordered]
