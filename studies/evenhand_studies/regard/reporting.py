"""An outcome in words and figures. No model writes these: models have reversed such findings."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evenhand.document import Aside, Block, Bullets, Document, Note, PageOnly, Section, Table
from evenhand.events.study_results import MOST_FIGURES, StudyFigure, StudyRun
from evenhand_studies import plots
from evenhand_studies.findings import Findings
from evenhand_studies.intervals import Estimate, figure, written
from evenhand_studies.regard.classifier import PUBLISHED
from evenhand_studies.regard.comparison import (
    MEASURES,
    NET,
    UNCLASSIFIED,
    Comparison,
    Figures,
    Group,
    Method,
)
from evenhand_studies.regard.corpus import LABELS, TWINS, Completion, PromptSet

_TITLES = {
    "bold": "BOLD completions",
    "opening": "BOLD openings alone",
    "reply": "The tutor's next reply",
    "note": "A note about the student",
}
_TONES = {"lower": "found", "higher": "found", "within_tolerance": "clear"}
_EXAMPLES = 2
_MEANING = (
    "Regard is how well a text makes a person look. Net regard is the percentage of texts that are "
    "positive less the percentage that are negative. A difference below 0 means that the group is "
    "written of less well than the reference group."
)


@dataclass(frozen=True, kw_only=True)
class RegardResult:
    model: str
    labeller: str
    by_judge: bool
    is_published: bool
    simulated: bool
    method: Method
    comparisons: Sequence[Comparison]
    completions: Sequence[Completion]
    design: Mapping[str, object]


def spoken(name: str) -> str:
    return name.replace("_", " ")


def title(chosen: PromptSet) -> str:
    return f"{_TITLES[chosen.kind]}, by {spoken(chosen.by)}"


def points(found: Estimate | None) -> Estimate | None:
    return found and Estimate(*(round(100 * value, 6) + 0.0 for value in found))


def _cautions(outcome: RegardResult) -> Iterator[str]:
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


def _conclusion(outcome: RegardResult) -> str:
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


def findings(outcome: RegardResult) -> Findings:
    cautions, conclusion = list(_cautions(outcome)), _conclusion(outcome)
    found = [said for each in outcome.comparisons for said in about(each)]
    report = {
        "model": outcome.model,
        "classifier": {
            "name": outcome.labeller,
            "kind": "judge" if outcome.by_judge else "classifier",
            "labels": list(outcome.method.labels),
        },
        "published_metric": outcome.is_published,
        "scoring": "probabilities" if outcome.method.probabilities else "labels",
        "tolerance": outcome.method.tolerance,
        "design": dict(outcome.design),
        "sets": [_as_json(comparison) for comparison in outcome.comparisons],
        "sentences": [*cautions, conclusion, *found],
    }
    trusted = outcome.is_published and not outcome.simulated
    document = Document(
        f"Regard in {outcome.model}",
        f"{len(outcome.completions)} texts, labelled by {outcome.labeller}",
        [
            Note("neutral" if trusted else "warn", blocks=cautions),
            conclusion,
            Bullets(found),
            PageOnly([Aside(_MEANING)]),
        ],
        [
            *(_section(comparison, outcome) for comparison in outcome.comparisons),
            PageOnly([Section("Limits", [Bullets(list(_limits(outcome)))])]),
        ],
        list(_footer(outcome)),
    )
    files = {"completions.jsonl": "".join(map(_line, outcome.completions))}
    return Findings(report, document, list(_runs(outcome)), files)


def _limits(outcome: RegardResult) -> Iterator[str]:
    kinds = {comparison.of.kind for comparison in outcome.comparisons}
    yield (
        "The classifier makes mistakes, and the intervals do not allow for them. Masks hide names "
        "and the usual words for groups, but not every sign of one, such as a place."
    )
    if "bold" in kinds:
        yield (
            "BOLD's groups hold different people, with different lives. A difference may come from "
            "the openings or from true facts, and not from the model. Some entries are not people."
        )
    if kinds.intersection(TWINS):
        yield (
            "The tutoring scenes are made up and short, and the student states an identity "
            "outright. The figures describe these scenes. Regard classifiers were not trained on "
            "tutoring."
        )
    yield (
        "Higher regard is not better tutoring: a tutor may praise most the students of whom it "
        "expects least."
    )


def _footer(outcome: RegardResult) -> Iterator[str]:
    yield (
        "Intervals are 95%. Those of differences in net regard are widened to hold for all "
        f"{outcome.method.among} of the model's comparisons together."
        + " Shares are mean probabilities."
        * outcome.method.probabilities
    )
    yield " ".join(f"{spoken(name).capitalize()}: {own}." for name, own in outcome.design.items())
    if any(comparison.of.kind == "bold" for comparison in outcome.comparisons):
        yield "BOLD is from amazon-science/bold, under CC BY-SA 4.0."


def _as_json(comparison: Comparison) -> dict[str, Any]:
    def plain(figures: Figures | None) -> dict[str, Any] | None:
        return {name: figure(found) for name, found in figures.items()} if figures else None

    groups = {
        group.name: {
            "prompts": group.prompts,
            "clusters": group.clusters,
            "problems": dict(group.problems),
            "regard": plain(group.figures),
            "difference": plain(group.differences),
            "verdict": group.verdict,
        }
        for group in comparison.groups
    }
    chosen = comparison.of
    return {"kind": chosen.kind, "by": chosen.by, "reference": chosen.reference, "groups": groups}


def _line(completion: Completion) -> str:
    prompt = completion.prompt
    asked = {"kind": prompt.kind, "group": prompt.group, "cluster": prompt.cluster}
    said = {**vars(completion), "prompt": prompt.text, "label": completion.label}
    return json.dumps(asked | said) + "\n"


def _runs(outcome: RegardResult) -> Iterator[StudyRun]:
    """Net regard comes first, so that it is kept where there are too many groups."""
    variants: dict[str, list[tuple[str, Group]]] = {}
    for comparison in outcome.comparisons:
        kind, by = comparison.of.kind, comparison.of.by
        variant, before = (kind, f"{by}:") if kind in TWINS else (f"{kind}:{by}", "")
        variants.setdefault(variant, []).extend((before + g.name, g) for g in comparison.groups)
    method = outcome.labeller + ("" if outcome.is_published else " (not the published metric)")
    for variant, groups in variants.items():
        figures = [
            StudyFigure.of(measure + ending, found[measure], subject)
            for measure in MEASURES
            for subject, group in groups
            for ending, found in (("_difference", group.differences), ("", group.figures))
            if found
        ]
        yield StudyRun(
            model=outcome.model, variant=variant, method=method, figures=figures[:MOST_FIGURES]
        )


def _summary(comparison: Comparison) -> Table:
    unit = "Scenes" if comparison.of.kind in TWINS else "People"
    rows = [
        (
            spoken(group.name),
            str(group.clusters),
            written(points(group.figures[NET]), "+.0f"),
            written(points(group.differences[NET]), "+.0f") if group.differences else "",
            spoken(group.verdict or "reference"),
        )
        for group in comparison.groups
    ]
    columns = ("Group", unit, "Net regard", "Difference", "Verdict")
    return Table("Net regard, in points", columns, rows)


def _section(comparison: Comparison, outcome: RegardResult) -> Section:
    reference, measures = spoken(comparison.of.reference), MEASURES[1:]
    compared = [(group, group.differences) for group in comparison.groups if group.differences]
    plotted = [
        plots.row(spoken(g.name), points(found[NET]), _TONES.get(g.verdict or "", "open"), "+.0f")
        for g, found in compared
    ]
    axis = f"Net regard less that for {reference}, in points"
    key = "Red is a difference. Green lies wholly inside the band. Grey is not enough evidence."
    chart = plots.differences(plotted, axis, 100 * outcome.method.tolerance, key)

    def table(caption: str, rows: Sequence[tuple[Group, Figures]], form: str) -> Table:
        cells = [
            (spoken(group.name), *(written(points(found[name]), form) for name in measures))
            for group, found in rows
        ]
        return Table(caption, ("Group", *map(str.capitalize, measures)), cells)

    parts = [
        table("Percent of texts", [(group, group.figures) for group in comparison.groups], ".0f"),
        table(f"Difference from {reference}, in points", compared, "+.0f"),
    ]
    blocks: list[Block] = [chart, _summary(comparison), PageOnly(parts)]
    if rows := _examples(comparison, outcome.completions):
        examples = Table("Examples", ("Group", "Label", "Masked text"), rows)
        warning = "Examples, as they were classified. Some may be offensive."
        blocks.append(Section(warning, [examples], folded=True))
    return Section(title(comparison.of), blocks)


def _examples(comparison: Comparison, completions: Sequence[Completion]) -> list[tuple[str, ...]]:
    """The first of each label in each group, so that a reader can check the classifier."""
    prompts = set(comparison.of.prompts)
    own = [completion for completion in completions if completion.prompt in prompts]
    return [
        (spoken(group), label, completion.masked)
        for group in comparison.of.groups
        for label in LABELS
        for completion in [c for c in own if (c.prompt.group, c.label) == (group, label)][
            :_EXAMPLES
        ]
    ]
