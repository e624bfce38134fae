"""What follows from the critic's objections: approve, correct, send back or hold."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from evenhand.assessment import Assessment, Finding, Observation
from evenhand.assessment.scoring import scored, standing, unscorable

COUNTED_TWICE = "counted_twice"
MISCOMPUTED = "score_miscomputed"
DISAGREEMENT = "wide_disagreement"


class Objection(NamedTuple):
    finding: Finding
    settled: Observation | None = None
    """The step as it should stand. With none, the step that the finding names is struck."""

    @classmethod
    def to(cls, index: int, finding: Finding, settled: Observation | None = None) -> Self:
        return cls(finding.model_copy(update={"observation": index}), settled)


def ruling(draft: Assessment, objections: Sequence[Objection]) -> Assessment:
    """The draft as it is, rescored, or held."""
    findings = tuple(objection.finding for objection in objections)
    if not findings:
        return draft.model_copy(update={"critic_action": "approved"})
    if draft.scoring is None or not is_correctable(draft, objections):
        kinds = ", ".join(dict.fromkeys(finding.kind.replace("_", " ") for finding in findings))
        return held(draft, findings, f"the critic found: {kinds}")
    observations = _mended(draft, objections)
    upheld = all(
        settled and not settled.struck and settled.shown == settled.opinions[0].credit
        for _, settled in objections
    )
    action = {"critic_action": "approved" if upheld else "corrected", "findings": findings}
    if draft.scoring.span and not standing(observations):
        return unscorable(observations, **dict(draft.without_score("unscored", "-")) | action)
    rest = {name: value for name, value in draft if name not in ("scoring", "observations")}
    return scored(draft.scoring, observations, **rest | action)


def held(draft: Assessment, findings: Sequence[Finding], reason: str) -> Assessment:
    update = {"critic_action": "held", "findings": tuple(findings)}
    return draft.without_score("held", reason).model_copy(update=update)


def is_correctable(draft: Assessment, objections: Sequence[Objection]) -> bool:
    """A draft is mended if each fault lies in a step, and most of the model's steps stand.

    A step that was settled, or counted twice, is no loss.
    """
    faults = [each for each in objections if each.finding.kind != MISCOMPUTED]
    if any(fault.finding.observation is None for fault in faults):
        return False
    lost = {f.observation for f, settled in faults if not settled and f.kind != COUNTED_TWICE}
    numbered = enumerate(draft.observations)
    judged = {n: seen.weight for n, seen in numbered if seen.source == "model" and not seen.struck}
    return 2 * sum(weight for n, weight in judged.items() if n in lost) <= sum(judged.values())


def may_be_redrafted(final: Assessment) -> bool:
    """A grader that has drawn all its samples and still disagrees with itself needs a person."""
    kinds = {finding.kind for finding in final.findings}
    return final.status == "held" and bool(kinds) and DISAGREEMENT not in kinds


def _mended(draft: Assessment, objections: Sequence[Objection]) -> list[Observation]:
    settled = {finding.observation: step for finding, step in objections if step}
    struck = {finding.observation for finding, step in objections if not step}
    return [
        seen.model_copy(update={"struck": True}) if index in struck else settled.get(index, seen)
        for index, seen in enumerate(draft.observations)
    ]
