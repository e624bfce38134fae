"""What the monitor holds in memory about each grader, and the findings that outlive a version."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import chain
from typing import NamedTuple

import polars as pl

from evenhand.answers.results import ANSWER_GRADER
from evenhand.fairness.evidence import SESSIONS_SEEN
from evenhand.fairness.report import Dimension, FairnessReport, Group
from evenhand.fairness.screen import Screen
from evenhand.fairness.sessions import POOLED
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.verdicts import no_figures, standing_findings
from evenhand_monitor.analyses.gaps.series import Series
from evenhand_monitor.records.incidents import Repaired
from evenhand_monitor.records.joined import Joined, Tail, frame_of
from evenhand_monitor.records.scores import Version
from evenhand_monitor.settings import GapSettings

UNVERSIONED = "unversioned"
DIMENSIONS_IGNORED = "The smallest dimensions are ignored: see EVENHAND_MAX_DIMENSIONS."
_COMPARED = pl.col("score").is_not_null() & pl.col("reference").is_not_null()
_UNTESTED = (pl.col("status") == "graded") & ~_COMPARED
_STATE = pl.when(_UNTESTED).then(pl.lit("missing reference")).otherwise("status")
_OUTGROWN = 1.25
_RETIRED_AFTER = 50
"""A version is in service until this many sessions have been judged since its last."""
Screens = Mapping[str, Mapping[str, Screen]]
"""By grader and version."""


class Earlier(NamedTuple):
    """An earlier version, whose findings are carried into the current report."""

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
    versions = [
        {(by, name): group for by, name, group in groups}
        for groups in (*(own.unmended() for own in earlier), _groups(current))
    ]
    said = [{place: group["verdict"] for place, group in own.items()} for own in versions]
    in_service = [index for index, own in enumerate(earlier) if own.in_service]
    for (by, name), index in standing_findings(said, in_service).items():
        if index == len(earlier):
            continue
        origin, found = earlier[index], versions[index][by, name]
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


class GraderLedger:
    """One grader's series, one for each version, and its counts of sessions."""

    def __init__(
        self, name: str, settings: FairnessSettings, screens: Mapping[str, Screen] | None = None
    ) -> None:
        """`screens` are those that an earlier reading found, by version."""
        self._name, self._settings, self._screens = name, settings, screens or {}
        self.series: dict[str, Series] = {}
        self.seen = Tail(SESSIONS_SEEN)
        self.rows: Counter[str] = Counter()
        self.standing: Counter[tuple[str, str]] = Counter()
        """Sessions, by the version and state of the result that stands."""
        self.replaced: Counter[tuple[str, str]] = Counter()
        """Compared results that no longer stand, by version and the state of the one that does."""
        self._report: tuple[object, FairnessReport] | None = None

    @property
    def sessions(self) -> int:
        return self.standing.total()

    @property
    def only_ineligible(self) -> bool:
        return all(state == "ineligible" for (_, state), count in self.standing.items() if count)

    @property
    def worn_out(self) -> bool:
        return self.seen.worn_out or any(own.worn_out for own in self.series.values())

    def better_screens(self) -> dict[str, Screen]:
        """For each version whose sums must be made again."""
        each = {version: series.better_screen() for version, series in self.series.items()}
        return {version: screen for version, screen in each.items() if screen}

    def change(self, rows: pl.DataFrame, sign: int, unchanged: Collection[str] = ()) -> None:
        """Add or take away all the rows of some students, but not in the `unchanged` series."""
        self._report = None
        standing = rows.filter("stands")
        (self.seen.add if sign > 0 else self.seen.remove)(standing)
        states = (
            rows.join(standing.select("session_id", state=_STATE), on="session_id")
            .group_by("version", "stands", _COMPARED.alias("compared"), "state")
            .len()
        )
        for version, stands, compared, state, count in states.iter_rows():
            self.rows[version] += sign * count
            if stands or compared:
                (self.standing if stands else self.replaced)[version, state] += sign * count
        for own in rows.filter(_COMPARED).partition_by("version"):
            if (version := own["version"][0]) not in unchanged:
                self.series_of(version).change(own, sign)

    def series_of(self, version: str) -> Series:
        if version not in self.series:
            self.series[version] = Series(self._settings, self._screens.get(version))
        return self.series[version]

    def report(
        self, versions: Sequence[Version], repaired: Repaired | None = None
    ) -> FairnessReport:
        """The report of the version that judged last, with the open findings of earlier ones."""
        present = [own for own in versions if self.rows[own.version]]
        if self._report is None or self._report[0] != (present, repaired):
            self._report = (present, repaired), self._reported(present, repaired or {})
        return self._report[1]

    def _reported(self, versions: Sequence[Version], repaired: Repaired) -> FairnessReport:
        current = versions[-1] if versions else None
        version, seen = current.version if current else "", self.seen.latest()
        own_scores = pl.when(pl.col("version") == version).then("score")
        series = self.series.get(version) or Series(self._settings)
        report = series.report(seen.with_columns(own_scores), self._dropped(version))
        earlier = [
            Earlier(
                own.version,
                self.series[own.version].alone(),
                in_service=_judged_since(seen, own) < _RETIRED_AFTER,
                repaired={
                    (by, group)
                    for (mended, by, group), at in repaired.items()
                    if mended == own.version and own.last_judged_at <= at
                },
            )
            for own in versions[:-1]
            if own.version in self.series
        ]
        carry_over(earlier, report)
        if self._name == ANSWER_GRADER:  # right or wrong, by design
            report["failures"] = {"drift": report["failures"]["drift"]}
        report["grader"], report["version"] = self._name, version or None
        report["model"] = current.model if current else None
        return report

    def _dropped(self, current: str) -> dict[str, int]:
        dropped: Counter[str] = Counter()
        for (version, state), count in self.standing.items():
            if (version, state) != (current, "graded"):
                dropped[state] += count
        for (version, state), count in self.replaced.items():
            if version == current:  # it has returned, so its own results are used again
                dropped[state] -= count
        dropped["another version"] = dropped.pop("graded", 0)
        return dropped


def _judged_since(seen: pl.DataFrame, version: Version) -> int:
    later = seen["judged_at"] >= version.last_judged_at.timestamp()
    return int((later & (seen["version"] != version.version)).sum())


class Ledger:
    """A ledger for each grader."""

    def __init__(
        self,
        fairness: FairnessSettings,
        settings: GapSettings,
        dimensions: Collection[str] = (),
        screens: Screens | None = None,
    ) -> None:
        self._screens = screens or {}
        self._fairness, self._settings = fairness, settings
        self.dimensions: set[str] = set(dimensions)
        self.asked: Counter[str] = Counter()
        self.graders: dict[str, GraderLedger] = {}

    @property
    def worn_out(self) -> bool:
        return any(grader.worn_out for grader in self.graders.values())

    @property
    def ignored_dimensions(self) -> int:
        return len(self.asked.keys() - self.dimensions)

    def better_screens(self) -> Screens:
        """Empty unless history must be read again. Then it has one for every long series."""
        better = {name: grader.better_screens() for name, grader in self.graders.items()}
        if not any(better.values()):
            return {}
        return {
            name: {v: own.totals.screen for v, own in grader.series.items() if own.totals}
            | better[name]
            for name, grader in self.graders.items()
        }

    def better_dimensions(self) -> list[str]:
        """Those with most students, if one that is ignored has clearly outgrown one that is not."""
        ignored = [count for by, count in self.asked.items() if by not in self.dimensions]
        if not ignored or max(ignored) <= _OUTGROWN * min(self.asked[by] for by in self.dimensions):
            return []
        return [by for by, _ in self.asked.most_common(self._settings.max_dimensions)]

    def replace(self, before: Sequence[Joined], after: Sequence[Joined]) -> None:
        """Put all the rows of some students in the place of those that they had.

        A returning student leaves the series of earlier versions as they were, reports included.
        """
        unchanged = []
        if before:
            old, new = _compared(before), _compared(after)
            unchanged = [series for series, rows in old.items() if rows == new.get(series)]
            self.change(before, -1, unchanged)
        self.change(after, 1, unchanged)

    def change(
        self, rows: Sequence[Joined], sign: int, unchanged: Collection[tuple[str, str]] = ()
    ) -> None:
        asked = Counter(chain.from_iterable({row.student: row.groups for row in rows}.values()))
        self.asked = self.asked + asked if sign > 0 else self.asked - asked
        new = [by for by, _ in asked.most_common() if by not in self.dimensions]
        room = self._settings.max_dimensions - len(self.dimensions)
        self.dimensions.update(new[:room])
        for own in frame_of(rows, self.dimensions & asked.keys()).partition_by("grader"):
            name = own["grader"][0]
            self.graders[name] = self.grader(name)
            self.graders[name].change(own, sign, [v for of, v in unchanged if of == name])

    def grader(self, name: str) -> GraderLedger:
        """An empty one, if nothing is known of it."""
        settings = settings_for(name, self._fairness, self._settings)
        return self.graders.get(name) or GraderLedger(name, settings, self._screens.get(name))


def settings_for(grader: str, usual: FairnessSettings, settings: GapSettings) -> FairnessSettings:
    if grader in (ANSWER_GRADER, *settings.standardise_graders):
        return usual.model_copy(update={"standardise": True})
    return usual


def _compared(rows: Sequence[Joined]) -> dict[tuple[str, str], dict[str, Joined]]:
    """By grader and version, and then by session."""
    found: dict[tuple[str, str], dict[str, Joined]] = defaultdict(dict)
    for row in rows:
        if row.score is not None and row.reference is not None:
            found[row.grader, row.version][row.session_id] = row
    return found
