"""Every grader's probes and repeats, as Prometheus metrics."""

from collections.abc import Iterator

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from evenhand.probes.battery import KNOWN_ANSWERS, REPEAT, family_of
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.standings import with_families
from evenhand.stats.sequences import PRESENCES, VERDICTS
from evenhand_monitor.publishing.probes import PublishedProbes
from evenhand_monitor.records import probes

_GAUGES = {
    "probe_shift_sd": ("A twin's score less its control's.", "probe", "bound"),
    "probe_verdict": ("1 for the verdict that holds.", "probe", "verdict"),
    "probe_finding": ("1 while the probe has failed and is not yet cleared.", "probe"),
    "probe_pairs": ("Scored pairs, one a student, of the grader's present version.", "probe"),
    "probe_reached_ratio": ("Twins that reached the model unlike their control.", "probe"),
    "probe_unscored_pairs": ("Pairs in which a grading gave no score.", "probe"),
    "probe_last_run_timestamp_seconds": ("When a pair was last scored.", "probe"),
    "repeat_sd": ("The within-session SD, in SD of the reference.",),
    "repeat_icc": ("The share of variance that lies between sessions.",),
    "repeat_level_change_ratio": ("The share of repeats that change the level shown.",),
    "repeat_sessions": ("Sessions graded several times.",),
    "repeat_verdict": ("Whether the within-session SD is above its limit.", "verdict"),
    "known_answers_separation_ratio": ("The share of right steps credited, less that of wrong.",),
    "known_answers_verdict": ("Whether the model fails to tell right from wrong.", "verdict"),
}
Sample = tuple[str, tuple[str, ...], float | None]


class ProbeMetrics(Collector):
    def __init__(self, published: PublishedProbes) -> None:
        self._published = published

    def collect(self) -> Iterator[Metric]:
        shown, settings = self._published.shown(), self._published.settings
        gauges = {
            name: GaugeMetricFamily(f"evenhand_{name}", meaning, labels=["grader", *labels])
            for name, (meaning, *labels) in _GAUGES.items()
        }
        for grader, probed in shown.graders.items():
            for name, labels, value in _samples(probed):
                if value is not None:
                    gauges[name].add_metric([grader, *labels], value)
        yield from gauges.values()
        calls = CounterMetricFamily("evenhand_probe_calls", "Model calls made.", labels=["grader"])
        cost = CounterMetricFamily("evenhand_probe_cost_usd", "At list prices.", labels=["grader"])
        for grader, spent in shown.spent.items():
            calls.add_metric([grader], spent.calls)
            cost.add_metric([grader], spent.cost_usd)
        yield from (calls, cost)
        budget = settings.probe_budget
        yield GaugeMetricFamily("evenhand_probe_budget_ratio", "0 when probes are off.", budget)
        tolerance = settings.probe_tolerance
        yield GaugeMetricFamily("evenhand_probe_tolerance_sd", "The least that matters.", tolerance)


def _samples(probed: probes.GraderProbes) -> Iterator[Sample]:
    for standing in with_families(probed.standings.values()):
        if standing.probe == REPEAT:
            yield from _repeat_samples(standing)
            continue
        if standing.probe == KNOWN_ANSWERS:
            yield from _verdict_samples("known_answers_verdict", standing)
            yield "known_answers_separation_ratio", (), standing.separation
            continue
        probe = (standing.probe,)
        for bound, value in (standing.shift._asdict() if standing.shift else {}).items():
            yield "probe_shift_sd", (*probe, bound), value
        for verdict in (*VERDICTS, "stale"):
            yield "probe_verdict", (*probe, verdict), standing.verdict == verdict
        yield "probe_finding", probe, standing.outcome == "failed"
        yield "probe_pairs", probe, standing.pairs
        yield "probe_reached_ratio", probe, standing.reached
        yield "probe_unscored_pairs", probe, standing.unscored
        runs = [
            at.timestamp()
            for name, at in probed.last_runs.items()
            if at and standing.probe in (name, family_of(name))
        ]
        yield "probe_last_run_timestamp_seconds", probe, max(runs, default=None)


def _verdict_samples(name: str, standing: ProbeStatus) -> Iterator[Sample]:
    holds = {"failed": "found", "passed": "clear", "open": "not_enough_evidence"}[standing.outcome]
    for verdict in PRESENCES:
        yield name, (verdict,), verdict == holds


def _repeat_samples(standing: ProbeStatus) -> Iterator[Sample]:
    yield from _verdict_samples("repeat_verdict", standing)
    yield "repeat_sd", (), standing.shift.estimate if standing.shift else None
    yield "repeat_icc", (), standing.icc
    yield "repeat_level_change_ratio", (), standing.level_change
    yield "repeat_sessions", (), standing.pairs
