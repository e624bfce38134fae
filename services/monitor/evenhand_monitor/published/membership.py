"""Which of a report's groups a student counts in."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from evenhand.fairness import groups
from evenhand.fairness.settings import FairnessSettings

Groups = Mapping[str, str]
Place = tuple[str, str]
"""A dimension and a group."""


class Turnover(NamedTuple):
    """What has become of one student's part in some figures. None is no part."""

    before: Groups | None
    after: Groups | None
    rescored: bool = True
    """Else only their groups have changed."""


class Membership:
    def __init__(self, listed: Collection[Place], settings: FairnessSettings) -> None:
        """A student of a group that is not `listed` is in the pool."""
        self._listed, self._dimensions = set(listed), {by for by, _ in listed}
        self._crossings = groups.crossings(self._dimensions, settings.intersections)
        self._parts = {(by, groups.fold(name)): (by, name) for by, name in listed}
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
                name = groups.crossed([said.get(own) for own in self._crossings[by]])
            else:
                name = said.get(by, groups.NOT_REPORTED)
            yield (by, name) if (by, name) in self._listed else (by, groups.POOLED)
            parts = ((groups.in_combination(by), part) for part in groups.parts(name))
            yield from (self._parts[part] for part in parts if part in self._parts)
