"""Looking figures up in what /metrics would say."""

from collections import defaultdict
from collections.abc import Iterable

from prometheus_client import Metric
from prometheus_client.samples import Sample

Bounds = tuple[float | None, float | None, float | None]


class Samples:
    """Names are given without their `evenhand_`."""

    def __init__(self, samples: Iterable[Sample]) -> None:
        self._named: dict[str, list[Sample]] = defaultdict(list)
        for sample in samples:
            self._named[sample.name.removeprefix("evenhand_")].append(sample)

    @classmethod
    def of(cls, metrics: Iterable[Metric]) -> "Samples":
        return cls(sample for metric in metrics for sample in metric.samples)

    def about(self, **labels: str) -> "Samples":
        """Only those that have these labels."""
        return Samples(s for name in self._named for s in self._matching(name, labels))

    def value(self, name: str, **labels: str) -> float | None:
        return next((sample.value for sample in self._matching(name, labels)), None)

    def total(self, name: str, **labels: str) -> float:
        return sum(sample.value for sample in self._matching(name, labels))

    def bounds(self, name: str, **labels: str) -> Bounds:
        estimate, low, high = (
            self.value(name, **labels, bound=bound) for bound in ("estimate", "low", "high")
        )
        return estimate, low, high

    def verdict(self, name: str, **labels: str) -> str:
        held = (sample.labels["verdict"] for sample in self._matching(name, labels) if sample.value)
        return next(held, "not_enough_evidence")

    def choices(self, name: str, label: str) -> list[str]:
        """The values that a label takes, in the order given."""
        return list(dict.fromkeys(sample.labels[label] for sample in self._matching(name, {})))

    def _matching(self, name: str, labels: dict[str, str]) -> list[Sample]:
        return [s for s in self._named.get(name, ()) if labels.items() <= s.labels.items()]
