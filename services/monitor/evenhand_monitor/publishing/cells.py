"""A fairness report taken apart into cells of students, and put together from those shown."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple, cast

from evenhand.fairness import sessions
from evenhand.fairness.report import Dimension, FairnessReport, Group
from evenhand.fairness.sentences import is_compared
from evenhand.fairness.sessions import POOLED
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.verdicts import no_figures
from evenhand_monitor.publishing.steps import FINDINGS, TOGETHER, Cell, Latest

COMPARED, SCORED, SEEN, COUNTED = "compared", "scored", "seen", "counted"
"""Students with a score and a test; with a score; with any outcome; and with any change."""
_WIDEST, _MISMATCH = "widest", "scale_mismatch"
_OF_SCORES = ("collapse", "drift")
_OF_EVERYONE: Mapping[str, Any] = {
    "students": 0,
    "agreement": {},
    "reference_sd": None,
    "sd_ratio": None,
    "design": {"within": False, "clusters": [], "scales": 1},
    "notes": [],
}
_SETTINGS = ("tolerance", "reliability_source", "standardised", "grader", "model", "version")
Groups = Mapping[str, str]
Place = tuple[str, str]
"""A dimension and a group."""


def version_of(report: FairnessReport) -> str:
    return report.get("version") or ""


def cells_of(report: FairnessReport, fewest: int) -> dict[Cell, Latest]:
    """A group of under `fewest` students is left to the pool, unless it has a finding."""
    cells = dict(_of_everyone(report))
    version, compared = version_of(report), report["students"]
    seen = cells[Cell(SEEN)].students
    for by, dimension in report["by"].items():
        pooled = {POOLED: dimension["pooled"]} if dimension["pooled"] else {}
        for name, group in (dimension["groups"] | pooled).items():
            gaps, lost = _gaps(group, compared), _lost(group, seen)
            large = max(group["students"], group["students_seen"]) >= fewest
            if large or name == POOLED or gaps.findings or lost.findings:
                cells[Cell(COMPARED, version, by, name)] = gaps
                cells[Cell(SEEN, None, by, name)] = lost
        if widest := dimension["widest_gap"]:
            ends = [Cell(COMPARED, version, by, widest[end]) for end in ("highest", "lowest")]
            if all(end in cells and cells[end].measured for end in ends):
                smaller = min(cells[end].students for end in ends)
                cells[Cell(_WIDEST, version, by)] = Latest(widest, smaller, compared, rests_on=ends)
    return cells


def _of_everyone(report: FairnessReport) -> Iterator[tuple[Cell, Latest]]:
    version, compared, plain = version_of(report), report["students"], dict(report)
    whole = [own["groups"].values() for own in report["by"].values() if not own["overlapping"]]
    seen = max([compared, *(sum(group["students_seen"] for group in own) for own in whole)])
    enough, everyone = compared >= TOGETHER, Cell(COMPARED, version)
    figures = {name: plain[name] for name in _OF_EVERYONE} if enough else _OF_EVERYONE
    yield everyone, Latest(figures, compared, measured=enough)
    yield Cell(SCORED, version), Latest(None, compared)
    yield Cell(SEEN), Latest(None, seen)
    yield Cell(COUNTED), Latest({name: plain[name] for name in ("rows", "used", "dropped")}, seen)
    said = frozenset(["found"] * report["scale_mismatch"])
    mismatch = Latest(bool(said), compared, verdicts=said, findings=said, rests_on=[everyone])
    yield Cell(_MISMATCH, version), mismatch
    for name, failure in report["failures"].items():
        said, value = frozenset((failure["verdict"],)), failure["value"]
        basis = Cell(SCORED, version) if name in _OF_SCORES else everyone
        if name not in _OF_SCORES and not (enough or FINDINGS & said):
            value = None
        latest = failure | {"value": value}, compared, 0, bool(value), said, FINDINGS & said
        yield Cell(name, version), Latest(*latest, rests_on=[basis])


def _gaps(group: Group, among: int) -> Latest:
    said = frozenset[str]((group["verdict"], *(own["kind"] for own in group["shape"])))
    findings = said - {"within_tolerance", "not_enough_evidence"}
    enough = group["students"] >= TOGETHER
    figures = dict(group if enough or findings else no_figures())
    del figures["students_seen"], figures["outcomes"]
    measured = enough and is_compared(group)
    said |= {name for name in ("adjusted_gap", "reference_gap") if figures[name]}
    return Latest(figures, group["students"], among, measured, said, findings)


def _lost(group: Group, among: int) -> Latest:
    outcomes, students = group["outcomes"], group["students_seen"]
    said = frozenset(f"{status} {own['verdict']}" for status, own in outcomes.items())
    findings = frozenset(own for own in said if own.endswith(" found"))
    enough = students >= TOGETHER
    figures = {"students_seen": students, "outcomes": outcomes if enough or findings else {}}
    return Latest(figures, students, among, enough, said, findings)


def report_from(shown: Mapping[Cell, Any], latest: FairnessReport) -> FairnessReport:
    """Only settings and names come from the `latest`. What is not shown has no verdict."""
    version, plain = version_of(latest), dict(latest)
    report = {name: plain[name] for name in _SETTINGS if name in plain}
    report |= shown.get(Cell(COUNTED), {"rows": 0, "used": 0, "dropped": {}})
    report |= shown.get(Cell(COMPARED, version), _OF_EVERYONE)
    report[_MISMATCH] = shown.get(Cell(_MISMATCH, version), False)
    report["repeat"] = {"sd": None, "icc": None}
    unknown = {"value": None, "verdict": "not_enough_evidence"}
    report["failures"] = {
        name: shown.get(Cell(name, version), {**own, **unknown})
        for name, own in latest["failures"].items()
    }
    groups: dict[str, dict[str, Any]] = defaultdict(lambda: defaultdict(no_figures))
    for cell, figures in shown.items():
        if cell.group:
            groups[cell.by][cell.group] |= figures
    report["by"] = {
        by: _dimension(dict(own), shown.get(Cell(_WIDEST, version, by)), latest["by"].get(by))
        for by, own in groups.items()
    }
    return cast("FairnessReport", report)


def _dimension(groups: dict[str, Any], widest: Any, latest: Dimension | None) -> Dimension:
    now = {**latest["groups"], POOLED: latest["pooled"]} if latest else {}
    for name, group in groups.items():
        carried = group["finding"] and group["finding"]["carried_from"]
        if carried and not ((own := now.get(name)) and own["finding"]):
            # A repair ends it, after which no student need ever change.
            group.update(finding=None, robust=False, verdict="not_enough_evidence")
    return {
        "pooled": groups.pop(POOLED, None),
        "groups": groups,
        "widest_gap": widest,
        "slope": None,
        "reliability": round(latest["reliability"], 1) if latest else 1,
        "reliability_range": [],
        "reference_group": latest["reference_group"] if latest else None,
        "overlapping": bool(latest and latest["overlapping"]),
    }


class Turnover(NamedTuple):
    """A student's groups before and after a change. None means that they were not counted."""

    before: Groups | None
    after: Groups | None
    rescored: bool = True
    """Else only their groups have changed."""


class Membership:
    """Finds the dimensions and groups whose figures a change to one student touches."""

    def __init__(self, listed: Collection[Place], settings: FairnessSettings) -> None:
        """A student of a group that is not `listed` is in the pool."""
        self._listed, self._dimensions = set(listed), {by for by, _ in listed}
        self._crossings = sessions.crossings(self._dimensions, settings.intersections)
        self._parts = {(by, sessions.fold(name)): (by, name) for by, name in listed}
        self._known: dict[frozenset[Place], set[Place]] = {}

    def touched(self, change: Turnover) -> set[Place]:
        before, after = (self._of(own) for own in change[:2])
        return before | after if change.rescored else before ^ after

    def _of(self, said: Groups | None) -> set[Place]:
        if said is None:
            return set()
        if (alike := frozenset(said.items())) not in self._known:
            self._known[alike] = set(self._places(said)) & self._listed
        return self._known[alike]

    def _places(self, said: Groups) -> Iterator[Place]:
        for by in self._dimensions:
            if by in self._crossings:
                name = sessions.crossed([said.get(own) for own in self._crossings[by]])
            else:
                name = said.get(by, sessions.NOT_REPORTED)
            yield (by, name) if (by, name) in self._listed else (by, sessions.POOLED)
            parts = ((sessions.in_combination(by), part) for part in sessions.parts(name))
            yield from (self._parts[part] for part in parts if part in self._parts)
