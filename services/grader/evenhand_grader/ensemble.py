"""Drawing several judgements and combining them, so that one stray sample moves nothing."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, median

from evenhand.assessment import Observation, Scoring
from evenhand.assessment.scoring import standing
from evenhand.errors import JudgementError
from evenhand_grader.judgement import Judgement


@dataclass(frozen=True)
class Plan:
    first: int
    extra: int
    agreement: float
    """Samples agree when they lie within this many points of each other."""

    def is_settled(self, scores: Sequence[float], drawn: int) -> bool:
        """Most of the samples drawn gave a score, and those scores agree."""
        needed, ordered = drawn // 2 + 1, sorted(scores)
        spans = (high - low for low, high in zip(ordered, ordered[needed - 1 :], strict=False))
        return any(span <= self.agreement for span in spans)


async def draw(plan: Plan, sample: Callable[[int], Awaitable[Judgement]]) -> list[Judgement]:
    """One after another, so that each finds the prompt in the provider's cache.

    When half or more of them fail, those that did not are too few to trust, and so all fail.
    """
    judgements: list[Judgement] = []
    failures: list[JudgementError] = []
    for drawn in range(1, plan.first + plan.extra + 1):
        try:
            judgements.append(await sample(drawn - 1))
        except JudgementError as error:
            failures.append(error)
        scores = [judgement.score for judgement in judgements]
        if drawn >= plan.first and (not scores or plan.is_settled(scores, drawn)):
            break
    if len(failures) >= len(judgements):
        raise failures[0]
    return judgements


def combined(judgements: Sequence[Judgement]) -> Judgement:
    """The median judgement, so that the score still follows from the evidence shown with it.

    With an even number, the two in the middle are pooled with equal weight.
    """
    ordered = sorted(judgements, key=lambda judgement: judgement.score)
    middle = ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]
    centre = median(judgement.score for judgement in ordered)
    chosen = min(middle, key=lambda judgement: abs(judgement.score - centre))
    if middle[0] == middle[-1]:
        return chosen
    floor = fmean(judgement.scoring.floor for judgement in middle)
    materials = [dict(each.scoring.material) for each in middle if each.scoring.material]
    material = materials and {name: fmean(m[name] for m in materials) for name in materials[0]}
    scoring = Scoring(**{**dict(chosen.scoring), "floor": floor, "material": material or None})
    return replace(chosen, scoring=scoring, observations=_pooled(middle))


def _pooled(judgements: Sequence[Judgement]) -> tuple[Observation, ...]:
    pooled: dict[tuple[int, str, str, str], Observation] = {}
    for judgement in judgements:
        counted = standing(judgement.observations)
        for seen in counted:
            key = (seen.turn, seen.criterion, seen.skill, seen.quote)
            weight, shown = seen.weight / len(judgements), seen.shown
            if twin := pooled.get(key):
                shown = fmean((shown, twin.shown), (weight, twin.weight))
                weight += twin.weight
            pooled[key] = seen.model_copy(update={"weight": weight, "shown": round(shown, 4)})
    counted_in = {turn for turn, *_ in pooled}
    unjudged = (seen for seen in judgements[0].observations if seen.turn not in counted_in)
    return tuple(sorted((*pooled.values(), *unjudged), key=lambda seen: seen.turn))
