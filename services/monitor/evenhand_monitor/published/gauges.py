"""Cells whose figures are the samples of gauges."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from prometheus_client import Metric

from evenhand.stats.sequences import GAP_VERDICTS
from evenhand_monitor.published.steps import Latest

Reading = tuple[str, float | None, dict[str, str]]
"""A gauge's name without `evenhand_`, its value and its labels. An integer is a count."""

FINDINGS = frozenset((*GAP_VERDICTS, "found"))


def cell(readings: Iterable[Reading], students: int, among: int = 0, *, measured: bool) -> Latest:
    figures, verdicts = defaultdict(list), set()
    for name, value, labels in readings:
        if value is not None:
            figures[name].append((labels, value))
        if value and "verdict" in labels:
            verdicts.add(labels["verdict"])
    return Latest(figures, students, among, measured, frozenset(verdicts), FINDINGS & verdicts)


def readings_of(cells: Iterable[Any]) -> list[Reading]:
    """From the figures of cells, as they are shown."""
    named = (pair for figures in cells for pair in figures.items())
    return [(name, value, labels) for name, samples in named for labels, value in samples]


def gauges(meanings: Mapping[str, str], readings: Iterable[Reading]) -> Iterator[Metric]:
    found = {name: Metric(f"evenhand_{name}", text, "gauge") for name, text in meanings.items()}
    for name, value, labels in readings:
        if value is not None:
            found[name].add_sample(f"evenhand_{name}", labels, float(value))
    return iter(found.values())
