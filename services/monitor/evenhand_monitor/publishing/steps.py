"""When a figure that anyone can read may move, and how it is rounded.

Two readings of an exact figure, taken around one student's event, give that student away. So
nothing moves until ten students have changed. Even then, a group's figures stay as they are until
ten of its own have, since a group that grew by one would show that one's score.

A new finding cannot wait. It is shown at once, alone, and with its figures rounded roughly.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter

from evenhand.fairness.sessions import POOLED
from evenhand.stats.sequences import GAP_VERDICTS, Estimate

Option = TypeVar("Option", bound=str)
TOGETHER = 10
"""The fewest students in a step, and the unit of a count."""
_FINE, _ROUGH = 0.01, 0.05
_SETTINGS = frozenset(("limit", "tolerance", "scales", "hidden"))
_DISTINGUISHING = ("bound", "verdict", "reason", "times")
"""The labels that tell apart one cell's readings of the same name."""
OUTGROWN = 1.5
_DORMANT_SECONDS = 7 * 86_400
Reading = tuple[str, float | None, dict[str, str]]
"""A gauge's name without `evenhand_`, its value and its labels. An integer is a count."""
FINDINGS = frozenset((*GAP_VERDICTS, "found"))


def rounded(value: Any, *, rough: bool = False, name: str = "") -> Any:
    """An integer is a count, and goes down to a ten; a count of what is still needed goes up."""
    match value:
        case Mapping():
            return {key: rounded(own, rough=rough, name=key) for key, own in value.items()}
        case list() | tuple():
            return [rounded(own, rough=rough, name=name) for own in value]
        case _ if name in _SETTINGS or isinstance(value, bool):
            return value
        case int():
            return (
                value + -value % TOGETHER if name.endswith("needed") else value - value % TOGETHER
            )
        case float():
            unit = _ROUGH if rough else _FINE
            return float(f"{round(value / unit, 0) * unit:.3g}") + 0.0
    return value


class Cell(NamedTuple):
    """Figures that move together. With no `by`, they are about everyone."""

    kind: str
    version: str | None = None
    """The grader's, for figures that each version has of its own."""
    by: str = ""
    group: str = ""


_ANYONE = Cell("anyone")


@dataclass(frozen=True)
class Latest:
    """A cell's exact figures now. Unless it is `measured`, they must give no student away."""

    figures: Any
    students: int
    among: int = 0
    """The students on both sides of its comparison."""
    measured: bool = True
    verdicts: frozenset[str] = frozenset()
    findings: frozenset[str] = frozenset()
    rests_on: Sequence[Cell] = ()
    """The cells whose students it is made from, if they are not its own."""


@dataclass(frozen=True)
class Held:
    """A cell as it is shown. The time and the counts are those of its last step."""

    figures: Any
    verdicts: frozenset[str] = frozenset()
    findings: frozenset[str] = frozenset()
    measured: bool = False
    at: float = 0
    students: int = 0
    among: int = 0


@dataclass
class _Saved:
    stepped_at: float = 0
    held: list[tuple[Cell, Held]] = field(default_factory=list)
    sizes: list[tuple[Cell, int]] = field(default_factory=list)
    aside: list[tuple[str, Cell, Held]] = field(default_factory=list)


_SAVED = TypeAdapter(_Saved)


class Stepper:
    """Decides when each cell's shown figures move, for one grader or one source with no graders.

    Who has changed is kept only in memory. After a restart a step comes later, never sooner.
    """

    def __init__(self, saved: str = "{}") -> None:
        state = _SAVED.validate_json(saved)
        self.unsaved = False
        self._stepped_at, self._held = state.stepped_at, dict(state.held)
        self._sizes = dict(state.sizes)
        self._aside = {name: (cell, held) for name, cell, held in state.aside}
        self._changed: dict[Cell, dict[int, float]] = defaultdict(dict)

    def saved(self) -> str:
        aside = [(name, *own) for name, own in self._aside.items()]
        state = _Saved(self._stepped_at, [*self._held.items()], [*self._sizes.items()], aside)
        return _SAVED.dump_json(state).decode()

    def shown(self, version: str | None = None) -> dict[Cell, Any]:
        held = self._held.items()
        return {cell: own.figures for cell, own in held if cell.version in (None, version)}

    def note(self, student: str, cells: Iterable[Cell], at: float) -> None:
        """The student's part in these cells has changed, and is in the figures taken `at`."""
        for cell in (_ANYONE, *cells):
            latest = self._changed[cell]
            latest.pop(hash(student), None)  # no key is kept, so an erasure need not come here
            latest[hash(student)] = at
            if len(latest) > TOGETHER:
                del latest[next(iter(latest))]

    def advance(self, cells: Mapping[Cell, Latest], at: float, version: str | None = None) -> None:
        """`cells` are all that there are now. Those of other versions are left as they were."""
        stepping = self._turned_over(_ANYONE, self._stepped_at) or self._resized(cells)
        for cell, latest in cells.items():
            held = self._held.get(cell)
            if stepping and (held is None or self._is_due(cell, held, latest)):
                self._held[cell] = _stepped(latest, at)
            elif latest.findings - (held.findings if held else frozenset()) or (
                stepping and held and latest.verdicts != held.verdicts
            ):
                self._held[cell], self.unsaved = _early(latest, held or Held(None)), True
        if stepping:
            self._stepped_at, self.unsaved = at, True
            self._sizes |= {cell: latest.students for cell, latest in cells.items()}
            self._drop_all_but(cells, version)

    def aside(self, name: str, cell: Cell, figures: Any, at: float, stage: str = "") -> Any:
        """Further figures about a cell's students, which are worked out only when asked for."""
        _, held = self._aside.get(name, (cell, None))
        if not held or stage not in held.verdicts or self._turned_over(cell, held.at):
            moved = Held(rounded(figures, rough=True), frozenset((stage,)), at=at)
            if not held or (moved.figures, moved.verdicts) != (held.figures, held.verdicts):
                self._aside[name], self.unsaved, held = (cell, moved), True, moved
        return held.figures

    def _turned_over(self, cell: Cell, since: float) -> bool:
        latest = self._changed.get(cell, {})
        return len(latest) >= TOGETHER and min(latest.values()) > since

    def _resized(self, cells: Mapping[Cell, Latest]) -> bool:
        """Ten more or fewer are ten who changed, whether or not they were noted.

        That does not hold for a group that was too small to list, nor for the pool that it leaves.
        """
        return any(
            abs(latest.students - self._sizes.get(cell, 0)) >= TOGETHER
            for cell, latest in cells.items()
            if not cell.by or (cell in self._sizes and cell.group != POOLED and not latest.rests_on)
        )

    def _is_due(self, cell: Cell, held: Held, latest: Latest) -> bool:
        fewer, more = sorted((held.among, latest.among))
        return (
            not (held.measured and latest.measured)
            or abs(latest.students - held.students) >= TOGETHER
            or more > OUTGROWN * fewer  # it is compared with largely other students
            or all(self._turned_over(own, held.at) for own in latest.rests_on or [cell])
        )

    def _drop_all_but(self, cells: Mapping[Cell, Latest], version: str | None) -> None:
        self._held = {
            cell: held
            for cell, held in self._held.items()
            if cell in cells
            or (
                cell.version not in (None, version)
                and self._stepped_at - held.at < _DORMANT_SECONDS
            )
        }
        self._sizes = {cell: size for cell, size in self._sizes.items() if cell in self._held}
        self._aside = {name: own for name, own in self._aside.items() if own[0] in self._held}
        for cell in self._changed.keys() - self._held.keys() - {_ANYONE}:
            del self._changed[cell]


def _stepped(latest: Latest, at: float) -> Held:
    judged = latest.verdicts, latest.findings, latest.measured
    return Held(rounded(latest.figures), *judged, at, latest.students, latest.among)


def _early(latest: Latest, held: Held) -> Held:
    judged = latest.verdicts, latest.findings, latest.measured
    return Held(rounded(latest.figures, rough=True), *judged, held.at, held.students, held.among)


def cell(readings: Iterable[Reading], students: int, among: int = 0, *, measured: bool) -> Latest:
    """Its figures are the labels and values of the readings, by name."""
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


def value(figures: Any, name: str, label: str | None = None) -> float | None:
    """From the figures of a `cell`: the first reading of that name, or the one with that label."""
    for labels, number in figures.get(name, ()):
        if label is None or label in (labels.get(key) for key in _DISTINGUISHING):
            return float(number)
    return None


def interval(figures: Any, name: str) -> Estimate | None:
    """From the figures of a `cell`: the three readings of that name."""
    bounds = [own for bound in Estimate._fields if (own := value(figures, name, bound)) is not None]
    return Estimate(*bounds) if len(bounds) == len(Estimate._fields) else None


def choice(figures: Any, name: str, options: Iterable[Option]) -> Option | None:
    """From the figures of a `cell`: the option whose reading is 1."""
    return next((option for option in options if value(figures, name, option)), None)
