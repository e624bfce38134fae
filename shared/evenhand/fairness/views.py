"""Who is compared with whom."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import groups
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import Floats

REST, REFERENCE_GROUP = range(2)
_PAIR = 2


@dataclass(frozen=True)
class View:
    """The groups of a dimension, or the parts that its mixes share."""

    by: str
    names: Sequence[str]
    members: Sequence[Sequence[int]] | None = None
    """For an overlapping view, the dimension's groups that make up each name."""
    reference_group: str | None = None

    @property
    def columns(self) -> list[str]:
        return [*self.names, groups.POOLED]

    @property
    def reference_column(self) -> int | None:
        known = self.reference_group in self.names
        return self.names.index(self.reference_group) if known else None

    def own(self, cells: Floats, small: NDArray[np.bool_]) -> Floats:
        """The sums of each column, from those of the dimension's groups."""
        if self.members is None:
            pooled = (cells * small[..., None]).sum(axis=-2, keepdims=True)
            return np.concatenate([cells, pooled], axis=-2)
        return np.stack([cells[..., own, :].sum(axis=-2) for own in (*self.members, [])], axis=-2)

    def sides(self, cells: Floats, small: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """Each column, and what it is compared with: the rest, then any reference group."""
        own = self.own(cells, small)
        others = [cells.sum(axis=-2, keepdims=True) - own]
        if self.reference_group is not None:
            others.append(np.zeros_like(own))
            if (column := self.reference_column) is not None:
                others[-1][...] = own[..., column, None, :]
                others[-1][..., column, :] = 0
        return own[..., None, :, :], np.stack(others, axis=-3)

    def comparisons(self, cells: Floats, small: NDArray[np.bool_], smallest: int) -> Floats:
        """How many share the error rate. Two groups that mirror each other are one."""
        one, other = self.sides(cells, small)
        count = ((one[..., 0] >= smallest) & (other[..., 0] >= smallest)).sum(axis=(-2, -1))
        return np.asarray(np.where(self.mirrored(cells), np.minimum(count, 1), count), dtype=float)

    def mirrored(self, cells: Floats) -> NDArray[np.bool_]:
        return np.asarray(np.count_nonzero(cells[..., 0], axis=-1) == _PAIR)


def views(by: str, names: Sequence[str], settings: FairnessSettings) -> list[View]:
    """The dimension's own view, then "alone or in combination" if there are mixes."""
    wanted = {groups.fold(own): group for own, group in settings.reference_groups.items()}
    reference = wanted.get(groups.fold(by))
    if reference is not None:
        key = groups.key(reference)
        reference = next((name for name in names if groups.key(name) == key), reference)
    found = [View(by, names, reference_group=reference)]
    if groups.CROSS not in by and (shared := groups.combinations(names)):
        index = {name: code for code, name in enumerate(names)}
        members = [[index[name] for name in holders] for holders in shared.values()]
        found.append(View(groups.in_combination(by), list(shared), members))
    return found
