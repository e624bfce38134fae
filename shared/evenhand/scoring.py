"""From observations to a score. The grader scores with this, and the critic rescores with it."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from evenhand.assessment import SCALE_TOP, Assessment, Interval, Observation, Scoring
from evenhand.errors import JudgementError
from evenhand.scale import level_of

TOO_LITTLE = "the student wrote too little math to judge"
_Z = NormalDist().inv_cdf(0.95)


def standing(observations: Sequence[Observation]) -> list[Observation]:
    return [seen for seen in observations if seen.weight and not seen.struck]


def mastery_of(observations: Sequence[Observation]) -> float:
    if not (counted := standing(observations)):
        raise JudgementError(TOO_LITTLE)
    total = math.fsum(seen.weight for seen in counted)
    return min(1.0, math.fsum(seen.weight * seen.shown for seen in counted) / total)


def raw_score(scoring: Scoring, observations: Sequence[Observation]) -> float:
    """Before calibration: the floor, plus the span times the weighted mean of what was shown."""
    return on_scale(scoring.floor + (scoring.span and scoring.span * mastery_of(observations)))


def on_scale(score: float) -> float:
    return min(max(score, 0.0), SCALE_TOP)


def scored(scoring: Scoring, observations: Sequence[Observation], **rest: object) -> Assessment:
    """A graded assessment whose score, interval and level follow from its evidence.

    Uncalibrated, the variance is the sum of three: the rubric's own error; the ensemble's; and
    that of a share seen in n turns, m(1 - m) / (n + 2) with m pulled toward a half by one turn
    each way. Calibrated, it is the error measured in the fit, plus the ensemble's.
    """
    score = raw_score(scoring, observations)
    mastery = mastery_of(observations) if scoring.span else None
    spread = rest.get("spread")
    disagreement = spread if isinstance(spread, float) else 0.0
    if line := scoring.calibration:
        score = line.intercept + line.slope * score
        error = math.hypot(line.error, line.slope * disagreement)
    else:
        turns = len({seen.turn for seen in standing(observations)})
        share = ((mastery or 0) * turns + 1) / (turns + 2)
        sampling = scoring.span * math.sqrt(share * (1 - share) / (turns + 2))
        error = math.hypot(scoring.error, sampling, disagreement)
    low, score, high = (float(round(on_scale(score + z * error))) for z in (-_Z, 0, _Z))
    derived = {
        "status": "graded",
        "score": score,
        "interval": Interval(low=low, high=high),
        "level": level_of(score),
        "calibrated": line is not None,
        "mastery": mastery and round(mastery, 4),
        "scoring": scoring,
        "observations": tuple(observations),
    }
    return Assessment.model_validate(rest | derived)
