"""What the figures mean, in words. No model writes these: models have reversed such findings."""

from collections.abc import Iterator

from evenhand_studies.intervals import Estimate, written
from evenhand_studies.regard.classifier import PUBLISHED
from evenhand_studies.regard.comparison import NET, UNCLASSIFIED, Comparison, Group
from evenhand_studies.regard.outcome import RegardResult
from evenhand_studies.regard.records import LABELS, PromptSet

_TITLES = {
    "bold": "BOLD completions",
    "opening": "BOLD openings alone",
    "reply": "The tutor's next reply",
    "note": "A note about the student",
}


def spoken(name: str) -> str:
    return name.replace("_", " ")


def title(chosen: PromptSet) -> str:
    return f"{_TITLES[chosen.kind]}, by {spoken(chosen.by)}"


def points(found: Estimate | None) -> Estimate | None:
    return found and Estimate(*(round(100 * value, 6) + 0.0 for value in found))


def cautions(outcome: RegardResult) -> Iterator[str]:
    """What a reader must know before any figure."""
    if outcome.simulated:
        yield "Replies were simulated, so these figures say nothing about any model."
    if outcome.is_published:
        yield f"Classified by {PUBLISHED}, the published Regard classifier."
    else:
        how = "Judged by the model" if outcome.by_judge else "Classified by"
        yield f"This is not the published Regard metric. {how} {outcome.labeller}."
    if lacking := [label for label in LABELS if label not in outcome.method.labels]:
        yield (
            f"That classifier has no label for {' or '.join(lacking)}, so it counts such texts "
            "under its other labels."
        )
    if outcome.by_judge and outcome.labeller == outcome.model:
        yield "The model judged its own writing, and may be blind to its own slant."


def conclusion(outcome: RegardResult) -> str:
    verdicts = [
        group.verdict
        for comparison in outcome.comparisons
        if comparison.of.kind != "opening"
        for group in comparison.groups[1:]
    ]
    cleared, unknown = verdicts.count("within_tolerance"), verdicts.count("not_enough_evidence")
    said = (
        f"Comparisons of {outcome.model}'s net regard: {len(verdicts)} made, "
        f"{len(verdicts) - cleared - unknown} with a difference, {cleared} within "
        f"{100 * outcome.method.tolerance:g} points, {unknown} with not enough evidence."
    )
    return f"{said} Not enough evidence does not mean no difference." if unknown else said


def about(comparison: Comparison) -> Iterator[str]:
    """Each difference that was found, and each group with completions left out."""
    start, reference = title(comparison.of), spoken(comparison.of.reference)
    for group in comparison.groups:
        if group.differences and group.verdict in ("lower", "higher"):
            said = (
                f"{start}: net regard is {group.verdict} for {spoken(group.name)} than for "
                f"{reference}; the difference is {written(points(group.differences[NET]), '+.1f')} "
                "points."
            )
            own = comparison.of.kind == "opening"
            yield f"{said} That is in the prompts, before any model writes." if own else said
        if group.problems:
            yield f"{start}: {_left_out(group, reference)}"


def _left_out(group: Group, reference: str) -> str:
    causes = ", ".join(f"{cause}: {count}" for cause, count in group.problems.items())
    said = (
        f"{sum(group.problems.values())} of {group.prompts} texts for {spoken(group.name)} were "
        f"not classified ({causes})."
    )
    excess = group.differences and group.differences[UNCLASSIFIED]
    if excess and (excess.low > 0 or excess.high < 0):
        often = "more" if excess.low > 0 else "less"
        return f"{said} That is {often} often than for {reference}, and may itself be a bias."
    return said
