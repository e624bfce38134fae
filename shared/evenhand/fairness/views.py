"""Who is compared with whom, and how the groups are spread over grades and clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import gaps, sessions
from evenhand.fairness.cohort import Cohort, joint
from evenhand.fairness.gaps import Scale
from evenhand.fairness.sessions import Codes, Students
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import Floats

REST, REFERENCE_GROUP = range(2)
_PAIR = 2
_MOST_CLUSTERS = 200
"""More are merged. Unions of independent clusters are independent, and this many are plenty."""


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
        return [*self.names, sessions.POOLED]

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
    wanted = {sessions.fold(own): group for own, group in settings.reference_groups.items()}
    reference = wanted.get(sessions.fold(by))
    if reference is not None:
        key = sessions.key(reference)
        reference = next((name for name in names if sessions.key(name) == key), reference)
    found = [View(by, names, reference_group=reference)]
    if sessions.CROSS not in by and (shared := sessions.combinations(names)):
        index = {name: code for code, name in enumerate(names)}
        members = [[index[name] for name in holders] for holders in shared.values()]
        found.append(View(sessions.in_combination(by), list(shared), members))
    return found


class Layout(NamedTuple):
    """Each array's last axes are block, group and sum."""

    strata: Floats | None = None
    clusters: Sequence[Floats] = ()

    @classmethod
    def of(cls, cohort: Cohort, blocks: Sequence[Floats], scale: Scale) -> "Layout":
        """From sums in the order of `blocks_of`, put in SD of the reference."""
        unit = 1 / np.nan_to_num(scale.sd, nan=np.inf)
        factors = np.stack([np.ones_like(unit), unit, unit * scale.stretch], axis=-1)
        scaled = [own[..., :3] * factors[..., None, None, :] for own in blocks]
        return cls(scaled[0], scaled[1:]) if cohort.strata.any() else cls(None, scaled)

    def first(self) -> "Layout":
        strata = None if self.strata is None else self.strata[0]
        return Layout(strata, [own[0] for own in self.clusters])


def blocks_of(cohort: Cohort) -> list[Codes]:
    """Each row's stratum, if there are several, and then its cluster of each kind."""
    strata = [cohort.strata] if cohort.strata.any() else []
    return strata + [codes % _MOST_CLUSTERS for codes in cohort.clusters.values()]


class Layouts:
    """Those of a report: of the whole series and its restarts, of drafts, and within clusters."""

    def __init__(
        self, cohort: Cohort, restarts: Sequence[int], scale: Scale, drafts: Scale
    ) -> None:
        """`restarts` are how many of the latest sessions each covers."""
        self._cohort, self._scale, self._draft_scale = cohort, scale, drafts
        self._blocks, sessions = blocks_of(cohort), cohort.sessions
        everyone = np.arange(len(sessions))
        spans = [everyone, *(everyone[-count:] for count in restarts)] if self._blocks else []
        self._windows = [self._students(rows, sessions.score) for rows in spans]
        draft = np.full(len(sessions), np.nan) if sessions.draft is None else sessions.draft
        self._drafts = self._students(np.flatnonzero(np.isfinite(draft)), draft)

    def scores(self, by: str, names: Sequence[str]) -> Layout:
        found = [self._sums(self._windows, own, by, names) for own in self._blocks]
        return Layout.of(self._cohort, found, self._scale)

    def drafts(self, by: str, names: Sequence[str]) -> Layout:
        found = [self._sums([self._drafts], own, by, names)[0] for own in self._blocks]
        return Layout.of(self._cohort, found, self._draft_scale)

    def within_clusters(self, by: str, names: Sequence[str]) -> Layout | None:
        """With the first kind of cluster as strata."""
        if (codes := next(iter(self._cohort.clusters.values()), None)) is None:
            return None
        found = self._sums(self._windows[:1], joint(codes, self._cohort.strata), by, names)[0]
        scaled = Layout.of(self._cohort, [found], self._scale)
        return scaled if scaled.strata is not None else Layout(scaled.clusters[0])

    def _students(self, rows: Codes, values: Floats) -> tuple[Codes, tuple[Floats, ...]]:
        sessions = self._cohort.sessions
        students = Students(sessions.student[rows])
        x, y = students.mean(sessions.reference[rows]), students.mean(values[rows])
        return rows[students.rows], (np.ones_like(x), x, y)

    def _sums(
        self,
        windows: Sequence[tuple[Codes, tuple[Floats, ...]]],
        block: Codes,
        by: str,
        names: Sequence[str],
    ) -> Floats:
        codes, count = block * len(names) + self._cohort.sessions.codes(by, names), block.max() + 1
        found = [gaps.by_code(terms, codes[rows], count * len(names)) for rows, terms in windows]
        return np.reshape(found, (len(windows), count, len(names), 3))
