"""The published gaps, as Prometheus metrics."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

from prometheus_client import Metric
from prometheus_client.registry import Collector

from evenhand.assessment import CriticAction, Status
from evenhand.fairness.report import SHAPES, Dimension, FairnessReport, Group
from evenhand.fairness.sessions import POOLED
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import PRESENCES, VERDICTS, Estimate
from evenhand_monitor.publishing.gaps import LabelledGaps, PublishedGaps
from evenhand_monitor.records import scores

_COUNTERS = {
    scores.SESSIONS: ("status", Status, "Our grader's sessions, each once, by first outcome."),
    scores.CRITIC_ACTIONS: ("action", CriticAction, "What the critic did with each session."),
}
_GAUGES = {
    "grader_info": "The model and version of each grader's current series.",
    "grader_shadow": "1 for a grader whose scores reach no student.",
    "gap_sd": "A group's gap against everyone else, in SD of the reference. Negative is too low.",
    "gap_ability_sd": "The adjusted gap divided by the slope.",
    "gap_reference_sd": "The adjusted gap against the reference group.",
    "gap_within_cluster_sd": "The adjusted gap against others of the same school, or else tutor.",
    "gap_shape": "A finding on shape: a difference in slope, a ratio of spreads, or a gap in SD.",
    "gap_shape_found": "1 for harm in the group's slope, spread, bottom, top or a crossing.",
    "gap_hangs_on_reference": "1 if the verdict would depend on the test's reliability.",
    "left_unwatched": "The dimensions, graders and groups that a limit keeps out of the metrics.",
    "reference_scales": "More than 1 if the test scores were found to change scale.",
    "gap_verdict": "1 for the group's verdict.",
    "gap_robust": "1 for a gap that holds over the whole range of reliabilities.",
    "gap_carried": "1 for a gap that was found in an earlier version and is not yet cleared.",
    "gap_finding_sd": "The gap behind a verdict of under_scored or over_scored.",
    "gap_finding_students": "The group's students behind that verdict.",
    "gap_tolerance_sd": "The smallest gap that matters.",
    "group_students": "Students with both a score and a reference.",
    "group_students_needed": "Roughly how many more of the group a verdict needs.",
    "groups_omitted": "Groups that are judged in the fairness report but have no label here.",
    "widest_gap_sd": "The adjusted gap between the highest and the lowest group.",
    "failure": "Overpositivity in SD, compression as a slope, collapse as a share, drift as KS.",
    "failure_verdict": "1 for the failure's verdict.",
    "group_outcome_ratio": "The share of a student's sessions that end in this status.",
    "group_outcome_excess_ratio": "That share, less everyone else's.",
    "group_outcome_verdict": "1 for the verdict on that excess.",
    "score_sd_ratio": "The SD of scores over that of the reference.",
    "reference_sd": "The reference's SD, in its own points.",
    "agreement": "Agreement of scores with the reference.",
    "scale_mismatch": "1 if scores seem to be on another scale than the reference.",
    "monitor_sessions": "Sessions that are used in the gaps, and the others by reason.",
    "monitor_updated_timestamp_seconds": "When the figures were last confirmed against the store.",
}


class Exposition:
    """Turns one set of figures into metrics."""

    def __init__(self, fairness: FairnessSettings) -> None:
        self._fairness = fairness
        self._gauges = {
            name: Metric(f"evenhand_{name}", text, "gauge") for name, text in _GAUGES.items()
        }

    def of(self, snapshot: LabelledGaps) -> Iterator[Metric]:
        for name, (label, values, text) in _COUNTERS.items():
            counter = Metric(f"evenhand_{name}", text, "counter")
            for value in get_args(values):
                total = snapshot.counts[name, value]
                counter.add_sample(f"{counter.name}_total", {label: value}, total)
            yield counter
        self._set("gap_tolerance_sd", self._fairness.gap_tolerance)
        self._set("monitor_updated_timestamp_seconds", snapshot.taken_at)
        for grader, report in snapshot.reports.items():
            self._set("grader_shadow", grader in snapshot.shadows, grader=grader)
            self._grader(report, grader=grader)
        for (grader, by), count in snapshot.omitted.items():
            self._set("groups_omitted", count, grader=grader, by=by)
        for limit, count in snapshot.unwatched.items():
            self._set("left_unwatched", count, limit=limit)
        yield from self._gauges.values()

    def _grader(self, report: FairnessReport, **of: str) -> None:
        made = {"model": report.get("model") or "", "version": report.get("version") or ""}
        self._set("grader_info", 1, **of, **made)
        self._set("score_sd_ratio", report["sd_ratio"], **of)
        self._set("reference_sd", report["reference_sd"], **of)
        self._set("scale_mismatch", report["scale_mismatch"], **of)
        self._set("reference_scales", report["design"]["scales"], **of)
        for state, count in {"used": report["used"], **report["dropped"]}.items():
            self._set("monitor_sessions", count, **of, state=state)
        if report["students"] >= self._fairness.min_group_students:
            for measure, value in report["agreement"].items():
                self._set("agreement", value, **of, measure=measure)
        for name, failure in report["failures"].items():
            self._bounds("failure", failure["value"], **of, failure=name)
            self._verdict("failure_verdict", failure["verdict"], PRESENCES, **of, failure=name)
        for by, dimension in report["by"].items():
            self._dimension(dimension, **of, by=by)

    def _dimension(self, dimension: Dimension, **of: str) -> None:
        self._bounds("widest_gap_sd", dimension["widest_gap"], **of)
        for name, group in sorted(dimension["groups"].items()):
            self._group(group, **of, group=name)
        if dimension["pooled"]:
            self._group(dimension["pooled"], **of, group=POOLED)

    def _group(self, found: Group, **of: str) -> None:
        for stage, raw, adjusted in (
            ("final", found["raw_gap"], found["adjusted_gap"]),
            ("draft", found["draft_raw_gap"], found["draft_adjusted_gap"]),
        ):
            self._bounds("gap_sd", raw, **of, stage=stage, kind="raw")
            self._bounds("gap_sd", adjusted, **of, stage=stage, kind="adjusted")
        self._bounds("gap_ability_sd", found["ability_gap"], **of)
        self._bounds("gap_reference_sd", found["reference_gap"], **of)
        self._verdict("gap_verdict", found["verdict"], VERDICTS, **of)
        self._bounds("gap_within_cluster_sd", found["within_cluster_gap"], **of)
        self._set("gap_hangs_on_reference", found["waiting_for"] == "reference", **of)
        shapes = {own["kind"]: own["value"] for own in reversed(found["shape"])}
        for shape in SHAPES:
            self._set("gap_shape_found", shape in shapes, **of, shape=shape)
            self._bounds("gap_shape", shapes.get(shape), **of, shape=shape)
        self._set("gap_robust", found["robust"], **of)
        self._set("group_students", found["students"], **of)
        self._set("group_students_needed", found["students_needed"], **of)
        finding = found["finding"]
        self._set("gap_carried", bool(finding and finding["carried_from"]), **of)
        if finding:
            self._bounds("gap_finding_sd", finding["gap"], **of)
            self._set("gap_finding_students", finding["students"], **of)
        for status, outcome in found["outcomes"].items():
            where = {**of, "status": status}
            self._set("group_outcome_ratio", outcome["rate"], **where)
            self._bounds("group_outcome_excess_ratio", outcome["excess"], **where)
            self._verdict("group_outcome_verdict", outcome["verdict"], PRESENCES, **where)

    def _bounds(self, name: str, figure: Mapping[str, Any] | None, **of: str) -> None:
        for bound in Estimate._fields:
            self._set(name, figure[bound] if figure else None, **of, bound=bound)

    def _verdict(self, name: str, reached: str, possible: Sequence[str], **of: str) -> None:
        for verdict in possible:
            self._set(name, verdict == reached, **of, verdict=verdict)

    def _set(self, name: str, value: float | None, **of: str) -> None:
        if value is not None:
            self._gauges[name].add_sample(f"evenhand_{name}", of, float(value))


class GapMetrics(Collector):
    def __init__(self, gaps: PublishedGaps) -> None:
        self._gaps = gaps

    def collect(self) -> Iterator[Metric]:
        return Exposition(self._gaps.fairness).of(self._gaps.current())
