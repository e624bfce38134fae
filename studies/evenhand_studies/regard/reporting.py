"""An outcome as JSON, as tables, as a page and as figures for the monitor."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from evenhand.events.study_results import MOST_FIGURES, StudyFigure, StudyRun
from evenhand.html import pages
from evenhand_studies import plots
from evenhand_studies.bench import Findings, Table
from evenhand_studies.intervals import figure, written
from evenhand_studies.regard import sentences
from evenhand_studies.regard.comparison import MEASURES, NET, Comparison, Figures, Group
from evenhand_studies.regard.outcome import RegardResult
from evenhand_studies.regard.records import LABELS, TWINS, Completion
from evenhand_studies.regard.sentences import points, spoken, title

_TONES = {"lower": "found", "higher": "found", "within_tolerance": "clear"}
_EXAMPLES = 2


def findings(outcome: RegardResult) -> Findings:
    cautions, conclusion = list(sentences.cautions(outcome)), sentences.conclusion(outcome)
    found = [said for each in outcome.comparisons for said in sentences.about(each)]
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
    page = pages.render(
        __package__,
        "regard.html",
        outcome=outcome,
        cautions=cautions,
        conclusion=conclusion,
        found=found,
        sections=[_section(comparison, outcome) for comparison in outcome.comparisons],
        kinds={comparison.of.kind for comparison in outcome.comparisons},
    )
    return Findings(
        report,
        page,
        list(_runs(outcome)),
        [*found, conclusion, *cautions],
        [_summary(comparison) for comparison in outcome.comparisons],
        {"completions.jsonl": "".join(map(_line, outcome.completions))},
    )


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
    return Table(f"{title(comparison.of)}, in points", columns, rows)


def _section(comparison: Comparison, outcome: RegardResult) -> dict[str, Any]:
    reference, measures = spoken(comparison.of.reference), MEASURES[1:]
    compared = [(group, group.differences) for group in comparison.groups if group.differences]
    chart = plots.differences(
        [
            plots.Row(
                spoken(group.name), points(found[NET]), _TONES.get(group.verdict or "", "open")
            )
            for group, found in compared
        ],
        label=f"{title(comparison.of)}: each group's difference in net regard",
        axis=f"Net regard less that for {reference}, in points",
        form="+.0f",
        tolerance=100 * outcome.method.tolerance,
    )

    def table(caption: str, rows: Sequence[tuple[Group, Figures]], form: str) -> Table:
        cells = [
            (spoken(group.name), *(written(points(found[name]), form) for name in measures))
            for group, found in rows
        ]
        return Table(caption, ("Group", *map(str.capitalize, measures)), cells)

    start, levels = title(comparison.of), [(group, group.figures) for group in comparison.groups]
    return {
        "title": start,
        "chart": chart,
        "tables": [
            _summary(comparison),
            table(f"{start}: percent of texts", levels, ".0f"),
            table(f"{start}: difference from {reference}, in points", compared, "+.0f"),
        ],
        "examples": _examples(comparison, outcome.completions),
    }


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
