"""Open incidents as a Prometheus metric, so that an alert can give its incident's number."""

from collections.abc import Iterator

from prometheus_client import Metric
from prometheus_client.registry import Collector

from evenhand_monitor.analyses.incidents.tracking import IncidentTracker


class IncidentMetrics(Collector):
    def __init__(self, tracker: IncidentTracker) -> None:
        self._tracker = tracker

    def collect(self) -> Iterator[Metric]:
        metric = Metric(
            "evenhand_incident", "The number of a group's newest open incident.", "gauge"
        )
        newest = {(own.grader, own.by, own.group): own.id for own in reversed(self._tracker.open)}
        for (grader, by, group), number in newest.items():
            metric.add_sample(metric.name, {"grader": grader, "by": by, "group": group}, number)
        yield metric
