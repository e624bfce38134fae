"""Published readings as Prometheus gauges."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from prometheus_client import Metric
from prometheus_client.registry import Collector

from evenhand_monitor.publishing.steps import Reading


class Published(Protocol):
    @property
    def meanings(self) -> Mapping[str, str]: ...

    @property
    def readings(self) -> Sequence[Reading]: ...


class ReadingGauges(Collector):
    """Figures are worked out in the background, so a scrape costs the same at any size."""

    def __init__(self, published: Published) -> None:
        self._published = published

    def collect(self) -> Iterator[Metric]:
        meanings = self._published.meanings.items()
        found = {name: Metric(f"evenhand_{name}", text, "gauge") for name, text in meanings}
        for name, value, labels in self._published.readings:
            if value is not None:
                found[name].add_sample(f"evenhand_{name}", labels, float(value))
        return iter(found.values())
