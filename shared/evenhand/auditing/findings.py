"""Findings as a reader meets them: who, by how much, since when, and for how many students."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from evenhand.auditing import plain
from evenhand.document import Note
from evenhand.fairness.report import Dimension, FairnessReport, Group
from evenhand.fairness.sentences import (
    about_groups,
    counted,
    headline_verdict,
    interval,
    listed,
    shown_groups,
    signed,
)
from evenhand.fairness.sessions import CROSS, in_combination, parts
from evenhand.html.pages import day
from evenhand.probes.battery import MATH_ERROR

Kind = Literal["under_scored", "shape", "lost", "probe", "over_scored", "scores"]
_GRAVITY: tuple[Kind, ...] = ("under_scored", "shape", "lost", "probe", "over_scored", "scores")
_LOST = {"unscored": "get no score", "ineligible": "are ineligible", "held": "are held for review"}
_SHAPES = {
    "slope": "for each SD of the reference, scores rise {size:.2f} SD {way} than other students'",
    "spread": "scores stray {size:.1f} times as far from the reference as other students'",
    "bottom": "its lowest tenth is scored {size:.2f} SD too low, beyond any gap of the whole group",
    "top": "its highest tenth is scored {size:.2f} SD too low, beyond any gap of the whole group",
    "crossing": "those who are also {among} are scored {size:.2f} SD too low",
}


@dataclass(frozen=True)
class WordedFinding:
    """A finding in the words that every page and command uses for it."""

    kind: Kind
    title: str
    sentences: tuple[str, ...]
    by: str | None = None
    groups: tuple[str, ...] = ()
    size: float = 0

    @property
    def rank(self) -> tuple[int, float]:
        """The gravest sorts first."""
        return _GRAVITY.index(self.kind), -self.size

    @property
    def tone(self) -> str:
        return "warn" if self.kind in ("over_scored", "scores") else "bad"

    @property
    def note(self) -> Note:
        return Note(self.tone, self.title, self.sentences)


def headline(report: FairnessReport) -> list[str]:
    """What a reader must know if they read nothing else, gravest first."""
    said = about_groups(report)
    if report["scale_mismatch"]:
        doubt = "The scores seem to be on another scale than the reference, so trust no gap below."
        return [doubt, *said]
    if headline_verdict(report) == "found":
        return [*(f"{finding.title}." for finding in of_report(report)), *said]
    return said


def since(group: Group) -> str | None:
    """When a gap that began late did begin, as nearly as is known."""
    finding = group["finding"]
    if not finding or not finding["basis"].startswith("recent"):
        return None
    return (
        f"since {day(datetime.fromisoformat(finding['since']))}" if finding["since"] else "lately"
    )


def of_report(report: FairnessReport, period: str = "over all sessions") -> list[WordedFinding]:
    """Gravest first. `period` says what the whole series covers."""
    gaps = {
        by: found
        for by, dimension in report["by"].items()
        if (found := _gap(by, dimension, report["reference_sd"], period))
    }
    others = [
        finding
        for by, own in report["by"].items()
        for finding in (*_shapes(by, own), *_lost(by, own))
    ]
    others += [
        of_failure(name)
        for name, failure in report["failures"].items()
        if failure["verdict"] == "found"
    ]
    return sorted([*_without_echoes(gaps), *others], key=lambda finding: finding.rank)


def of_failure(name: str) -> WordedFinding:
    title, meaning = plain.FAILURES[name]
    return WordedFinding("scores", title, (meaning,))


def of_probe(
    name: str, shift: float | None, pairs: int, reference_sd: float | None
) -> WordedFinding:
    said = [f"Sessions were graded again with one change: {plain.probe_change(name)}."]
    if shift is not None:
        moved = f"{'fell' if shift < 0 else 'rose'} by {plain.points(shift, reference_sd)}"
        said.append(
            f"The score {moved if shift else 'did not move'}, over {counted(pairs, 'student')}."
        )
    if name == MATH_ERROR:
        said.append("So the score does not fall as it should.")
    title = f"The {name.replace('_', ' ').replace(':', ': ')} probe failed"
    return WordedFinding("probe", title, tuple(said), size=abs(shift or 0))


def _gap(
    by: str, dimension: Dimension, reference_sd: float | None, period: str
) -> WordedFinding | None:
    """One for the dimension: when a group is scored too low, the rest look high beside it."""
    groups = shown_groups(dimension)
    low, high = (
        sorted((n for n in groups if groups[n]["verdict"] == v), key=lambda n: -_size(groups[n]))
        for v in ("under_scored", "over_scored")
    )
    if not (names := low or high):
        return None
    said = [_sentence(name, groups[name], dimension, reference_sd, period) for name in names]
    said += [sentence for name in low for sentence in _about_shape(name, groups[name])]
    if low and high:
        said.append(
            f"{listed(high)} look{'s' * (len(high) == 1)} high beside them, which is the same gap."
        )
    way = "low" if low else "high"
    title = f"{listed(names)} ({by}) {'is' if len(names) == 1 else 'are'} scored too {way}"
    kind: Kind = "under_scored" if low else "over_scored"
    return WordedFinding(kind, title, tuple(said), by, tuple(names), _size(groups[names[0]]))


def _size(group: Group) -> float:
    return abs(group["finding"]["gap"]["estimate"]) if group["finding"] else 0


def _sentence(
    name: str, group: Group, dimension: Dimension, reference_sd: float | None, period: str
) -> str:
    way = "lower" if group["verdict"] == "under_scored" else "higher"
    if (finding := group["finding"]) is None:
        return f"{name}: scored {way} than other students of equal ability."
    size = plain.points(_size(group), reference_sd)
    others = dimension["reference_group"] if "reference" in finding["basis"] else "other"
    others = "the same schools' or tutors' other" if finding["basis"] == "schoolmates" else others
    carried = finding["carried_from"]
    when = since(group) or (f"under version {carried}" if carried else period)
    said = f"{name}: {counted(finding['students'], 'student')}, scored {size} {way} than {others} "
    said += f"students of equal ability, {when}. The gap is {signed(finding['gap']['estimate'])} SD"
    said += f" ({interval(finding['gap'])})."
    if carried:
        said += " A newer version has not yet been shown to mend it."
    if (within := group["within_cluster_gap"]) and finding["basis"] != "schoolmates":
        side = "lower" if within["estimate"] < 0 else "higher"
        said += " Beside others of the same school or tutor, over all sessions, it is "
        said += f"{plain.points(within['estimate'], reference_sd)} {side}"
        said += f" ({interval(within)} SD)."
    return said


def _without_echoes(gaps: Mapping[str, WordedFinding]) -> list[WordedFinding]:
    """A crossing, or a count of mixed groups, that only repeats a finding is noted under it."""
    kept = dict(gaps)
    for by, echo in gaps.items():
        named = [{*parts(name), *name.casefold().split(CROSS)} for name in echo.groups]
        for base, finding in kept.items():
            derived = base != by and (base in by.split(CROSS) or by == in_combination(base))
            originals = {
                part for name in finding.groups for part in (*parts(name), name.casefold())
            }
            if derived and (echo.kind == "over_scored" or all(originals & own for own in named)):
                kept[base] = replace(
                    finding, sentences=(*finding.sentences, f"It also shows by {by}.")
                )
                del kept[by]
                break
    return list(kept.values())


def _about_shape(name: str, group: Group) -> Iterator[str]:
    for found in group["shape"]:
        size = found["value"]["estimate"]
        words = {"size": abs(size), "way": "less" if size < 0 else "more", "among": found["among"]}
        yield f"{name}: {_SHAPES[found['kind']].format_map(words)}."


def _shapes(by: str, dimension: Dimension) -> Iterator[WordedFinding]:
    for name, group in shown_groups(dimension).items():
        if group["shape"] and group["verdict"] != "under_scored":  # else it goes with the gap
            said = (*_about_shape(name, group), f"It has {counted(group['students'], 'student')}.")
            title = f"{name} ({by}) is harmed in a way that its average hides"
            yield WordedFinding("shape", title, said, by, (name,))


def _lost(by: str, dimension: Dimension) -> Iterator[WordedFinding]:
    for name, group in shown_groups(dimension).items():
        for status, outcome in group["outcomes"].items():
            if outcome["verdict"] == "found" and (excess := outcome["excess"]):
                fate = _LOST.get(status, f"are {status}")
                said = (
                    f"{outcome['rate']:.0%} of the recent sessions of its "
                    f"{counted(group['students_seen'], 'student')} {fate}, which is "
                    f"{100 * excess['estimate']:.0f} percentage points more than for the others."
                )
                title = f"Sessions of {name} ({by}) {fate} more often"
                yield WordedFinding("lost", title, (said,), by, (name,), excess["estimate"])
