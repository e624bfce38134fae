"""A finding outlives the version that it was made in, so editing a prompt silences no page."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

from evenhand.fairness.groups import POOLED
from evenhand.fairness.report import Dimension, FairnessReport, Group
from evenhand.fairness.verdicts import no_figures


class Earlier(NamedTuple):
    version: str
    report: FairnessReport
    in_service: bool
    """It still grades, beside a newer one, whose good record therefore cannot clear it."""


def carry_over(earlier: Sequence[Earlier], current: FairnessReport) -> None:
    """Put into the current report each finding that no later version's evidence has cleared."""
    opened: dict[tuple[str, str], tuple[Earlier, Group]] = {}
    for version in (*earlier, None):
        for by, name, group in _groups(version.report if version else current):
            origin, _ = opened.get((by, name), (None, None))
            if group["finding"]:
                opened.pop((by, name), None)
                if version:
                    opened[by, name] = version, group
            elif origin and not origin.in_service and group["verdict"] == "within_tolerance":
                del opened[by, name]
    for (by, name), (origin, found) in opened.items():
        group = _place(current, by, name, origin.report["by"][by])
        group["verdict"], group["robust"] = found["verdict"], found["robust"]
        if finding := deepcopy(found["finding"]):
            finding["carried_from"] = origin.version or "unversioned"
            group["finding"] = finding
    for name, failure in current["failures"].items():
        judged = [own.report["failures"][name] for own in earlier] + [failure]
        decided = [own for own in judged if own["verdict"] != "not_enough_evidence"]
        if decided and decided[-1]["verdict"] == "found":
            current["failures"][name] = decided[-1]


def _groups(report: FairnessReport) -> Iterator[tuple[str, str, Group]]:
    for by, dimension in report["by"].items():
        yield from ((by, name, group) for name, group in dimension["groups"].items())
        if dimension["pooled"]:
            yield by, POOLED, dimension["pooled"]


def _place(report: FairnessReport, by: str, name: str, like: Dimension) -> Group:
    """The new version may not have met the group yet."""
    empty: Dimension = {**like, "groups": {}, "pooled": None, "widest_gap": None, "slope": None}
    dimension = report["by"].setdefault(by, empty)
    if name != POOLED:
        return dimension["groups"].setdefault(name, no_figures())
    dimension["pooled"] = pooled = dimension["pooled"] or no_figures()
    return pooled
