"""A finding outlives the version that it was made in, so editing a prompt silences no page."""

from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

from evenhand.fairness.groups import POOLED
from evenhand.fairness.report import Dimension, FairnessReport, Group
from evenhand.fairness.verdicts import no_figures

UNVERSIONED = "unversioned"


class Earlier(NamedTuple):
    version: str
    report: FairnessReport
    in_service: bool
    """It still grades, beside a newer one, whose good record therefore cannot clear it."""
    repaired: Collection[tuple[str, str]] = ()
    """The dimensions and groups whose harm has been undone by regrading."""

    def unmended(self) -> Iterator[tuple[str, str, Group]]:
        for by, name, group in _groups(self.report):
            if not (group["finding"] and self.repaired and self._is_mended(by, name)):
                yield by, name, group

    def _is_mended(self, by: str, name: str) -> bool:
        """Groups that only looked high beside the repaired ones are mended with them."""
        verdicts = {own: group["verdict"] for of, own, group in _groups(self.report) if of == by}
        low = [own for own, verdict in verdicts.items() if verdict == "under_scored"]
        wanted = [name] if name in low else low
        return bool(wanted) and all((by, own) in self.repaired for own in wanted)


def carry_over(earlier: Sequence[Earlier], current: FairnessReport) -> None:
    """Put into the current report each finding that no later version's evidence has cleared."""
    opened: dict[tuple[str, str], tuple[Earlier, Group]] = {}
    for version in (*earlier, None):
        for by, name, group in version.unmended() if version else _groups(current):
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
            finding["carried_from"] = origin.version or UNVERSIONED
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
