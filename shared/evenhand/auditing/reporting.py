"""A fairness report as a document, from its JSON: an audit's, or that of `GET /v1/fairness`."""

from datetime import UTC, datetime
from typing import Any

import numpy as np

from evenhand.auditing import classic_tables, explanations, findings, plain, row_charts, tables
from evenhand.auditing.analysis import Audit
from evenhand.auditing.gap_charts import forest
from evenhand.document import (
    Aside,
    Block,
    Bullets,
    Chart,
    Document,
    Glossary,
    Note,
    PageOnly,
    Section,
    Tiles,
    Verdict,
)
from evenhand.fairness import sentences
from evenhand.fairness.open_verdicts import about_open_groups
from evenhand.html.pages import day
from evenhand.html.verdicts import tone

_FOREST = (
    "A group is cleared only when its whole line lies inside the shaded band, the tolerance. If "
    "scores vary less than ability does, the line must be shorter in proportion."
)
_NO_GROUPS = (
    "No groups were named with --by, so this says how accurate the scores are, not how fair."
)
_AGREEMENT = (
    "QWK and r are 1 when score and reference agree perfectly. SMD is how far scores run above "
    "the reference, in its SD, and RMSE is the typical miss, in points. PRMSE allows for the "
    "reference's own error, and needs a second reference."
)
_VERDICTS = {
    "under_scored": "The interval lies below zero, and the gap is at least the tolerance.",
    "over_scored": "The interval lies above zero, and the gap is at least the tolerance.",
    "within_tolerance": "The whole interval lies inside the tolerance, in points and in ability.",
    "not_enough_evidence": "None of these holds. It never means fair.",
}


def document(audit: Audit, report: Any, *, with_row_charts: bool) -> Document:
    """The charts of single rows take a while to draw, and only a page shows them."""
    period, request = _period(audit), audit.request
    summary, sections = _summary(report, period), _by_dimension(report, period)
    scatters = row_charts.scatters(audit, report) if with_row_charts else None
    over_time = (
        row_charts.gaps_over_time(audit, report) if with_row_charts and report["by"] else None
    )
    sections += [_agreement(report, scatters), over_time, *_on_request(report)]
    if "graders" in report:
        sections.insert(0, Section("Scores of the graders' average", summary))
        summary = [
            tables.graders(report),
            "An average can hide one grader's gap, so each grader has a section of its own below.",
        ]
        sections += [_grader(name, own, period) for name, own in report["graders"].items()]
    scores = sentences.listed([f"“{name}”" for name in request.scores])
    return Document(
        f"Fairness audit of {request.file.name}",
        f"{'The average of' if 'graders' in report else 'Column'} {scores} against "
        f"“{request.reference}”. {sentences.rows_used(report)} Figures are {period}. "
        f"Written on {day(datetime.now(UTC))}.",
        summary,
        [*sections, _how_to_read(report)],
        ["Written by evenhand audit. The sentences come from code, not from a model."],
    )


def in_brief(report: Any) -> list[Block]:
    """Only the findings and the groups."""
    blocks = [*_summary(report, "over all sessions"), sentences.rows_used(report)]
    for by, dimension in report["by"].items():
        blocks += [tables.gaps(by, dimension), *_about_dimension(report, by)]
    return [*blocks, Aside(tables.legend(report)[0])]


def _period(audit: Audit) -> str:
    times = audit.columns.ended_at
    try:
        ends = [] if times is None else [np.nanmin(times), np.nanmax(times)]
        days = dict.fromkeys(day(datetime.fromtimestamp(end, UTC)) for end in ends)
    except (ValueError, OverflowError, OSError):
        days = {}
    return f"over all sessions, {' to '.join(days)}" if days else "over all rows"


def _summary(report: Any, period: str) -> list[Block]:
    first, *rest = findings.headline(report) if report["by"] else [_NO_GROUPS]
    return [
        Note(tone(sentences.headline_verdict(report)), first, rest),
        *(finding.note for finding in findings.of_report(report, period)),
        *(explanations.section(e, report["reference_sd"]) for e in report.get("explanations", ())),
        Note("warn", blocks=report["notes"]),
    ]


def _by_dimension(report: Any, period: str) -> list[Block]:
    sections: list[Block] = []
    for by, dimension in report["by"].items():
        blocks: list[Block] = [
            Chart(forest(by, dimension, report["tolerance"]), _FOREST),
            tables.gaps(by, dimension, wide=True),
            Bullets([*_about_dimension(report, by), *tables.periods(dimension, period)]),
        ]
        if across := report.get("across_grades", {}).get(by):
            blocks.append(tables.gaps(f"{by} across all grades", across))
        if (details := tables.details(dimension)).rows:
            drafted = any(group["draft_adjusted_gap"] for group in dimension["groups"].values())
            folded = Section(f"More figures by {by}", [details], folded=True)
            blocks.append(details if drafted else folded)
        sections.append(Section(f"By {by}", blocks))
    return sections


def _about_dimension(report: Any, by: str) -> list[str]:
    return [*about_open_groups(report, by), *sentences.about_dimension(report["by"][by])]


def _agreement(report: Any, scatters: Block = None) -> Section:
    measures: list[Block] = [Tiles(tables.agreement(report)), PageOnly([Aside(_AGREEMENT)])]
    return Section(
        "Score against reference",
        [
            tables.accuracy(report),
            *(measures if report["agreement"]["qwk"] is not None else ()),
            *tables.repeats(report),
            scatters,
            tables.failures(report),
            tables.fairness_measures(report),
        ],
    )


def _on_request(report: Any) -> list[Block]:
    """What `--backtest` and `--classic` add."""
    return [
        Section("Backtest", [tables.alerts(report)]) if "alerts" in report else None,
        classic_tables.section(report) if "classic" in report else None,
    ]


def _grader(name: str, report: Any, period: str) -> Section:
    blocks = [*_summary(report, period), Aside(sentences.rows_used(report))]
    blocks += [*_by_dimension(report, period), _agreement(report), *_on_request(report)]
    return Section(f"Scores of {name}", blocks)


def _how_to_read(report: Any) -> Section:
    verdicts = [(Verdict(verdict), meaning) for verdict, meaning in _VERDICTS.items()]
    terms = plain.glossary(report["reference_sd"], probes=False)
    trust = (
        "Every figure takes the reference on trust. A grader that shares the reference's bias "
        "shows no gap."
    )
    glossary = PageOnly([Glossary([*verdicts, *terms])])
    return Section("How to read this", [*tables.legend(report), trust, glossary])
