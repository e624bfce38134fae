"""What follows from the findings: approve, correct, send back or hold."""

from collections.abc import Sequence

from evenhand.assessment import Assessment, Finding
from evenhand.assessment.scoring import scored, standing
from evenhand_critic.checks import COUNTED_TWICE, DISAGREEMENT, MISCOMPUTED


def ruling(draft: Assessment, findings: Sequence[Finding]) -> Assessment:
    """The draft as it is, rescored, or held."""
    if not findings:
        return draft.model_copy(update={"critic_action": "approved"})
    if draft.scoring is None or not is_correctable(draft, findings):
        kinds = ", ".join(dict.fromkeys(finding.kind.replace("_", " ") for finding in findings))
        return held(draft, findings, f"the critic found: {kinds}")
    struck = {finding.observation for finding in findings}
    observations = [
        seen.model_copy(update={"struck": True}) if index in struck else seen
        for index, seen in enumerate(draft.observations)
    ]
    rest = {name: value for name, value in draft if name not in ("scoring", "observations")}
    rest |= {"critic_action": "corrected", "findings": tuple(findings)}
    return scored(draft.scoring, observations, **rest)


def held(draft: Assessment, findings: Sequence[Finding], reason: str) -> Assessment:
    update = {"critic_action": "held", "findings": tuple(findings)}
    return draft.without_score("held", reason).model_copy(update=update)


def is_correctable(draft: Assessment, findings: Sequence[Finding]) -> bool:
    """Striking mends a draft if each fault lies in an observation and most of the model's stand.

    A step that was counted twice is no loss.
    """
    faults = [finding for finding in findings if finding.kind != MISCOMPUTED]
    struck = {finding.observation for finding in faults}
    lost = {finding.observation for finding in faults if finding.kind != COUNTED_TWICE}
    if None in struck:
        return False
    if not struck:
        return True
    numbered = list(enumerate(draft.observations))
    judged = {n: seen.weight for n, seen in numbered if seen.source == "model" and not seen.struck}
    left = standing([seen for n, seen in numbered if n not in struck])
    return bool(left) and 2 * sum(w for n, w in judged.items() if n in lost) <= sum(judged.values())


def may_be_redrafted(final: Assessment) -> bool:
    """A grader that has drawn all its samples and still disagrees with itself needs a person."""
    kinds = {finding.kind for finding in final.findings}
    return final.status == "held" and bool(kinds) and DISAGREEMENT not in kinds
