"""The explanation, assembled by code from the criteria, so that it can say nothing else."""

from collections.abc import Sequence

from evenhand.answers.plans import Plan
from evenhand.answers.results import FLAGS, CriterionResult

_NUDGE = "Read the question again, and check that you have answered every part of it."


def explanation(plan: Plan, judgements: Sequence[CriterionResult], flags: Sequence[str]) -> str:
    score = plan.score([judged.id for judged in judgements if judged.met])
    lines = [f"{score} of {plan.max_score}."]
    lines += [f'Met by "{j.quote}": {j.text.rstrip(".")}.' for j in judgements if j.met]
    lines += [f"Missing: {j.text.rstrip('.')}." for j in judgements if not j.met]
    return " ".join([*lines, *(FLAGS[flag] for flag in flags)])


def hint(plan: Plan, judgements: Sequence[CriterionResult]) -> str | None:
    """For the first criterion missed. Unlike the explanation, it does not give the answer away."""
    met = [judged.id for judged in judgements if judged.met]
    if plan.score(met) == plan.max_score:
        return None
    return next(criterion.hint for criterion in plan.criteria if criterion.id not in met) or _NUDGE
