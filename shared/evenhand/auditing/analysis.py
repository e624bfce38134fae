"""One audit, from a table to its report: the monitor's analysis, and what only a table allows."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from evenhand.assessment import scale
from evenhand.auditing.columns import Columns
from evenhand.auditing.request import Request
from evenhand.errors import InputError
from evenhand.fairness import sessions
from evenhand.fairness.analysis import analyse, explain, screened
from evenhand.fairness.caveats import IMPOSSIBLE
from evenhand.fairness.report import FairnessReport, figure
from evenhand.fairness.sentences import every_group, listed
from evenhand.fairness.table import Labels
from evenhand.spreadsheets.encodings import assuming
from evenhand.spreadsheets.reading import frame_table
from evenhand.stats.accuracy import accuracy, kind_of, shares_scale
from evenhand.stats.agreement import Moments, agreement
from evenhand.stats.explained import fairness_measures
from evenhand.stats.repeats import repeatability
from evenhand.stats.sequences import GAP_VERDICTS, Floats

Json = dict[str, Any]
_OUR_SCALE = (200, 1400)
_SEVERAL = {
    "repeat": "repeats",
    "cluster": "clusters",
    "slice": "slices",
    "covariate": "covariates",
    "reference_group": "reference_groups",
    "intersect": "intersections",
    "level_cut": "level_cuts",
    "missing": "missing",
}
"""The options that may be given many times, and their fields in a `Request`."""


class Audit:
    """With several graders, the report is on their average, and holds one on each."""

    def __init__(self, request: Request) -> None:
        self.request, self.settings = request, request.settings()
        self.columns = Columns(request)
        self._graders = list(dict.fromkeys(request.scores))
        if self._is_graded_against_labels():
            self.settings = self.settings.model_copy(update={"standardise": True})
        self.score = self._average(self._graders)
        self.table = self.columns.score_table(self.score)
        self.groups = self.table.grouped(self.settings)
        self._check_reference_groups()
        self._covariates = self.columns.covariates()

    def report(self) -> Json:
        if len(self._graders) == 1:
            report = self._report_on(self._graders, self.score)
        else:
            each = {name: self._report_on([name], self._average([name])) for name in self._graders}
            report = self._report_on(self._graders, self.score) | {"graders": each}
        if not any(one["used"] for one in report.get("graders", {"": report}).values()):
            reasons = ", ".join(f"{why} ({count:,})" for why, count in report["dropped"].items())
            problem = f"{self.request.file.name} has no row that can be used: {reasons}."
            raise InputError(" ".join([problem, *self.columns.notes]))
        report["notes"] = self.columns.notes + report["notes"]
        if self.request.repeats:
            report["repeat"] = self._repeat()
        return report

    def on_the_reference_scale(self, score: Floats, reference: Floats | None = None) -> Floats:
        if not self.settings.standardise:
            return score
        moments = Moments.of(score, self.columns.reference if reference is None else reference)
        stretch = (moments.sd_reference or 0) / moments.sd_score if moments.sd_score else 0
        return (score - moments.mean_score) * stretch + moments.mean_reference

    def _is_graded_against_labels(self) -> bool:
        """Such as pass and fail, or a short quiz, which the scores are plainly no guess at."""
        reference = self.columns.reference
        return kind_of(reference) != "continuous" and not any(
            shares_scale(self.columns.score(name), reference) for name in self._graders
        )

    def _add_accuracy(self, report: Json, score: Floats, reference: Floats) -> None:
        found = accuracy(score, reference, self.columns.student)
        figures = {name: figure(own) for name, own in found.figures.items()}
        report["accuracy"] = {"label": found.kind, "figures": figures}
        if found.kind != "continuous" and not shares_scale(score, reference):
            report["agreement"] |= dict.fromkeys(("qwk", "smd", "rmse", "prmse"))

    def _average(self, names: list[str]) -> Floats:
        """NaN unless every grader scored the row, as graders differ in how high they score."""
        scores = [self.columns.score(name) for name in names]
        if len(scores) == 1:
            return scores[0]
        return np.asarray(np.mean([self.on_the_reference_scale(s) for s in scores], axis=0))

    def _report_on(self, names: list[str], score: Floats) -> Json:
        columns, request = self.columns, self.request
        table = columns.score_table(score)
        report = cast("Json", analyse(table, self.settings, backtest=request.backtest))
        if columns.design.doubtful_grade:
            across = analyse(replace(table, within=None), self.settings)
            _judge_both_ways(cast("FairnessReport", report), across)
        if request.explain or request.slices:
            judged = cast("FairnessReport", report)
            report["explanations"] = explain(table, judged, columns.slices(), self.settings)
            if request.time is None and report["explanations"]:
                report["notes"].append("Without --time, the start of a gap cannot be dated.")
        set_aside = {why: n for why, n in report["dropped"].items() if why == IMPOSSIBLE}
        report.update(rows=columns.rows, dropped=columns.dropped(names) | set_aside)
        for alert in (*report.get("alerts", ()), *report.get("shape_alerts", ())):
            alert["row"] = int(columns.positions[alert["row"] - 1])
        if set_aside or table.second_reference is not None:
            table = screened(table, self.settings, backtest=request.backtest)
        reference = np.asarray(table.reference)
        if table.second_reference is not None:
            report["agreement"]["prmse"] = agreement(score, reference, table.second_reference).prmse
        self._add_accuracy(report, score, reference)
        score = self.on_the_reference_scale(score, reference)
        for by, dimension in report["by"].items():
            dimension["fairness_measures"] = None
            if own := self.groups.get(by):
                measures = fairness_measures(score, reference, own.codes)
                dimension["fairness_measures"] = asdict(measures)
        if request.classic or request.covariates:
            report["classic"] = self._classic(score - reference, report["reference_sd"])
        return report

    def _classic(self, difference: Floats, reference_sd: float | None) -> Json:
        from evenhand.fairness.sessions import Students as Grouping
        from evenhand.stats.classic import Students, classic

        used = np.flatnonzero(np.isfinite(difference))
        students = Grouping(used if self.columns.student is None else self.columns.student[used])
        covariates = None
        if self._covariates is not None:
            means = []
            for column in self._covariates[used].T:
                known = students.mean(np.isfinite(column))
                means.append(students.mean(np.nan_to_num(column)) / np.where(known, known, np.nan))
            covariates = np.column_stack(means)

        def analysis(own: Labels) -> Json:
            group = own.codes[used][students.rows]
            return classic(
                Students(students.mean(difference[used]), group, own.names, covariates),
                reference_sd=reference_sd,
                tolerance=self.settings.gap_tolerance,
                fewest=self.settings.min_group_students,
            )

        return {by: analysis(own) for by, own in self.groups.items()}

    def _repeat(self) -> Mapping[str, float | None]:
        """Of the --repeat columns; a single one is a second run of the first --score."""
        names = list(dict.fromkeys(self.request.repeats))
        if len(names) == 1:
            if names[0] == self._graders[0]:
                raise InputError("--repeat needs a column other than the --score.")
            names.insert(0, self._graders[0])
        runs = np.column_stack([self.columns.numbers(name) for name in names])
        found = repeatability(runs)
        changes = self._level_change(runs) if found.sessions else None
        return {
            "sd": found.sd,
            "icc": found.icc,
            "sessions": found.sessions,
            "level_change": changes,
        }

    def _level_change(self, runs: Floats) -> float | None:
        """The share of later runs whose level is not that of the row's first run."""
        cuts, known = self.request.level_cuts, np.isfinite(runs)
        if not cuts:
            own = scale.current()
            low, high = _OUR_SCALE if own is scale.DEFAULT else own.range
            if not low < np.median(runs[known]) <= runs[known].max() <= high:
                return None
            cuts = own.cuts
        levels = np.searchsorted(sorted(cuts), runs, side="right")
        first = np.take_along_axis(levels, known.argmax(axis=1)[:, None], axis=1)
        return float(((levels != first) & known).sum() / (known.sum() - known.any(axis=1).sum()))

    def _check_reference_groups(self) -> None:
        for by, group in self.request.compared_with.items():
            names = self.groups[by].names
            if sessions.key(group) not in map(sessions.key, names):
                raise InputError(f"{by} has no group {group!r}. Its groups are {listed(names)}.")


def _judge_both_ways(report: FairnessReport, across: FairnessReport) -> None:
    """A gap that shows only across grades may be harm, or only groups in different grades."""
    report["across_grades"] = across["by"]
    others = {(by, name): group["verdict"] for by, name, group in every_group(across)}
    for by, name, group in every_group(report):
        own, other = group["verdict"], others.get((by, name), "not_enough_evidence")
        found_elsewhere = other in GAP_VERDICTS and other != own
        if found_elsewhere or own == "within_tolerance" != other:
            group["verdict"], group["waiting_for"] = "not_enough_evidence", "grade"
            group["plausible_gap"] = None
            group["finding"], group["robust"], group["students_needed"] = None, False, None


def audit(
    table: str | os.PathLike[str] | Any,
    *,
    score: str | Sequence[str],
    reference: str,
    by: str | Sequence[str] = (),
    encoding: str | None = None,
    **options: Any,
) -> FairnessReport:
    """The fairness report on a file, or on a Polars, pandas or Arrow data frame.

    The arguments name columns. `options` are those of `evenhand audit`, such as `student="id"`,
    `reliability=0.85` or `explain=True, slice="subject"`.
    Raises `InputError` if the table cannot be used.
    """
    for option, field in _SEVERAL.items():
        for name in {option, field} & options.keys():
            options[field] = _several(options.pop(name))
    if isinstance(table, str | os.PathLike):
        options["file"] = Path(table)
    else:
        options |= {"file": Path("the data frame"), "table": frame_table(table, "the data frame")}
    with assuming(encoding):
        request = Request(scores=_several(score), reference=reference, by=_several(by), **options)
        return cast("FairnessReport", finite(Audit(request).report()))


def finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _several(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | int | float) else list(value or ())
