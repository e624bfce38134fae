"""From observations to a score. The grader scores with this, and the critic rescores with it."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist

from evenhand.assessment import (
    SCALE_TOP,
    Ability,
    Assessment,
    Interval,
    Material,
    Observation,
    Scoring,
    scale,
)
from evenhand.assessment.ability import Posterior, Rows, Steps, posterior, rows_of
from evenhand.errors import JudgementError

_SEND_THE_PROBLEM = "send the problem in `problems`, and any whiteboard as an image"
TOO_LITTLE = f"the student wrote too little math of their own to judge; {_SEND_THE_PROBLEM}"
NO_PROBLEM = f"the chat does not show what the student's steps answer; {_SEND_THE_PROBLEM}"
Z = NormalDist().inv_cdf(0.95)
"""An interval that holds nine tenths reaches this many SDs each way."""
_CUTS_ABOUT_THE_MATERIAL = (-125, -50, 25, 100)
"""From its typical score. A student at each cut gets about 25%, 50%, 75% and 88% of it right."""
_STEPS_FOR_A_LEVEL, _SURE_OF_A_LEVEL = 3, 0.8


def standing(observations: Sequence[Observation]) -> list[Observation]:
    return [seen for seen in observations if seen.weight and not seen.struck]


def unscorable(observations: Sequence[Observation], /, **rest: object) -> Assessment:
    """The result when no step counts. It keeps the steps, to show what could not be checked."""
    unchecked = any(seen.basis == "unknown" and not seen.copied for seen in observations)
    why = {"status": "unscored", "reason": NO_PROBLEM if unchecked else TOO_LITTLE}
    return Assessment.model_validate(rest | why | {"observations": tuple(observations)})


def mastery_of(observations: Sequence[Observation]) -> float:
    if not (counted := standing(observations)):
        raise JudgementError(TOO_LITTLE)
    total = math.fsum(seen.weight for seen in counted)
    return min(1.0, math.fsum(seen.weight * seen.shown for seen in counted) / total)


def raw_score(scoring: Scoring, observations: Sequence[Observation]) -> float:
    """On the rubric's scale, before calibration."""
    return on_scale(_estimate(scoring, observations)[0])


def on_scale(score: float) -> float:
    return min(max(score, 0.0), SCALE_TOP)


def scored(scoring: Scoring, observations: Sequence[Observation], **rest: object) -> Assessment:
    """A graded assessment whose score, interval and level follow from its evidence.

    The ensemble's spread widens the interval. A calibration moves the score along its line, and
    the interval is then never narrower than the error that was measured in the fit.
    """
    score, (low, high), believed = _estimate(scoring, observations)
    own = scale.current()
    shift, stretch = own.conversion
    sides = [stretch * (score - low), stretch * (high - score)]
    score = shift + stretch * on_scale(score)
    mastery = mastery_of(observations) if scoring.span else None
    spread = rest.get("spread")
    disagreement = Z * stretch * spread if isinstance(spread, float) else 0.0
    if line := scoring.calibration:
        score, disagreement = line.intercept + line.slope * score, line.slope * disagreement
        sides = [max(side if scoring.ability else 0, Z * line.error) for side in sides]
    below, above = (math.hypot(side, disagreement) for side in sides)
    low, score, high = (own.reported(score + by) for by in (-below, 0, above))
    doubt = _doubt_about_level(score, scoring, observations, believed) if believed else None
    derived = {
        "status": "graded",
        "score": score,
        "interval": Interval(low=low, high=high),
        "level": None if doubt else level_at(score, scoring),
        "no_level_because": doubt,
        "calibrated": line is not None,
        "mastery": mastery and round(mastery, 4),
        "scoring": scoring,
        "observations": tuple(observations),
    }
    return Assessment.model_validate(rest | derived)


def level_at(score: float, scoring: Scoring | None) -> str:
    """How a reported score stands to the session's material, unless the scale has its own cuts."""
    return list(scale.current().levels)[bisect_right(_level_cuts(scoring), score)]


def level_starts(scoring: Scoring | None) -> dict[str, float]:
    own = scale.current()
    return dict(zip(own.levels, (own.low, *_level_cuts(scoring)), strict=True))


def _level_cuts(scoring: Scoring | None) -> Sequence[float]:
    """On the scale that is reported."""
    own = scale.current()
    if own is not scale.DEFAULT or not (scoring and scoring.ability and scoring.material):
        return own.cuts
    typical = scoring.ability.shift + scoring.ability.stretch * scoring.material.typical
    shift, stretch = conversion(scoring)
    return [round(shift + stretch * (typical + cut)) for cut in _CUTS_ABOUT_THE_MATERIAL]


def conversion(scoring: Scoring) -> tuple[float, float]:
    """The shift and stretch from the rubric's scale to the one that is reported."""
    shift, stretch = scale.current().conversion
    line = scoring.calibration
    return (line.intercept + line.slope * shift, line.slope * stretch) if line else (shift, stretch)


def _doubt_about_level(
    score: float, scoring: Scoring, observations: Sequence[Observation], believed: Posterior
) -> str | None:
    worked = sum(seen.basis == "worked" for seen in standing(observations))
    if scoring.material and worked < _STEPS_FOR_A_LEVEL:
        return f"a level needs {_STEPS_FOR_A_LEVEL} steps that could be worked out, not {worked}"
    cuts = _level_cuts(scoring)
    edges, place = (-math.inf, -math.inf, *cuts, math.inf, math.inf), bisect_right(cuts, score)
    shift, stretch = conversion(scoring)
    low, high = ((edge - shift) / stretch for edge in (edges[place], edges[place + 3]))
    if scoring.material and believed.between(low, high) < _SURE_OF_A_LEVEL:
        return "the steps leave the student's level open by more than one either way"
    return None


def _estimate(
    scoring: Scoring, observations: Sequence[Observation]
) -> tuple[float, tuple[float, float], Posterior | None]:
    """Without a measurement model, as in a holistic draft or one of version 0.2.0, it is linear.

    A share seen in n turns then has the variance m(1 - m) / (n + 2), with m pulled toward a half.
    """
    mastery = mastery_of(observations) if scoring.span else 0
    if scoring.ability:
        return _believed(scoring.ability, rows_of(observations), scoring.error, scoring.material)
    turns = len({seen.turn for seen in standing(observations)})
    share = (mastery * turns + 1) / (turns + 2)
    error = math.hypot(scoring.error, scoring.span * math.sqrt(share * (1 - share) / (turns + 2)))
    score = scoring.floor + scoring.span * mastery
    return score, (score - Z * error, score + Z * error), None


@lru_cache(maxsize=128)
def _believed(
    model: Ability, rows: Rows, session_error: float, material: Material | None
) -> tuple[float, tuple[float, float], Posterior]:
    """Kept, since a judgement is scored alone, then as the ensemble's, and then by the critic."""
    found = posterior(model, Steps.from_rows(rows), session_error, material)
    return found.mean, found.interval, found
