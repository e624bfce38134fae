"""Who is compared with whom, and how the groups are spread over grades and clusters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import gaps, sessions
from evenhand.fairness.cohort import Cohort
from evenhand.fairness.gaps import Scale
from evenhand.fairness.sessions import Codes, Students
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.strata import joint
from evenhand.fairness.tally import DRAFT, FINAL
from evenhand.fairness.totals import Totals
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
    schoolmates: Floats | None = None
    """Blocks of one cluster and stratum, if students are compared only within those."""

    @classmethod
    def of(cls, cohort: Cohort, blocks: Sequence[Floats], scale: Scale) -> "Layout":
        """From sums in the order of `blocks_of`, put in SD of the reference."""
        scaled = [in_sd(own, scale) for own in blocks]
        return cls(scaled[0], scaled[1:]) if cohort.strata.any() else cls(None, scaled)

    def first(self) -> "Layout":
        strata = None if self.strata is None else self.strata[0]
        return Layout(strata, [own[0] for own in self.clusters])

    def among(self, schoolmates: Floats) -> "Layout":
        return Layout(self.strata, (), schoolmates)


def in_sd(blocks: Floats, scale: Scale) -> Floats:
    """The n, x and y of each block and group, in SD of the reference."""
    unit = 1 / np.nan_to_num(scale.sd, nan=np.inf)
    factors = np.stack([np.ones_like(unit), unit, unit * scale.stretch], axis=-1)
    return blocks[..., :3] * factors[..., None, None, :]


def blocks_of(cohort: Cohort) -> list[Codes]:
    """Each row's stratum, if there are several, and then its cluster of each kind."""
    strata = [cohort.strata] if cohort.strata.any() else []
    return strata + [codes % _MOST_CLUSTERS for codes in cohort.clusters.values()]


class Layouts:
    """Those of a report: of the whole series and its restarts, of drafts, and within clusters."""

    def __init__(
        self,
        cohort: Cohort,
        totals: Totals | None,
        restarts: Sequence[int],
        scales: tuple[Scale, Scale],
    ) -> None:
        """The cohort is the whole series, or with `totals` the part of it that is kept.

        `restarts` are how many sessions each covers. `scales` are those of scores and drafts.
        """
        self._cohort, (self._scale, self._draft_scale) = cohort, scales
        self._kinds: list[str | None] = [*[None] * bool(cohort.strata.any()), *cohort.clusters]
        self._cells = totals.placed() if totals and self._kinds else None
        sessions, everyone = cohort.sessions, np.arange(len(cohort.sessions))
        spans = [everyone[-count:] for count in restarts] if self._kinds else []
        self._restarts = [self._students(rows, sessions.score) for rows in spans]
        draft = np.full(len(sessions), np.nan) if sessions.draft is None else sessions.draft
        self._whole = {
            layer: self._students(np.flatnonzero(np.isfinite(values)), values)
            for layer, values in ((FINAL, sessions.score), (DRAFT, draft))
            if totals is None
        }

    def scores(self, by: str, names: Sequence[str]) -> Layout:
        group, found = self._cohort.sessions.codes(by, names), []
        for kind, block in zip(self._kinds, blocks_of(self._cohort), strict=True):
            whole, own, terms = self._in_blocks(kind, by, names, FINAL)
            windows = [(whole, own, terms)]
            windows += [(block[rows], group[rows], terms) for rows, terms in self._restarts]
            count = max(whole.max(initial=0), block.max()) + 1
            found.append(np.array([_sums(*window, len(names), count) for window in windows]))
        return Layout.of(self._cohort, found, self._scale)

    def drafts(self, by: str, names: Sequence[str]) -> Layout:
        found = [
            _sums(*self._in_blocks(kind, by, names, DRAFT), len(names)) for kind in self._kinds
        ]
        return Layout.of(self._cohort, found, self._draft_scale)

    def within_clusters(self, by: str, names: Sequence[str]) -> list[Floats]:
        """For each kind of cluster, the blocks of schoolmates."""
        found = []
        for kind in self._cohort.clusters:
            stratum, cluster, group, terms = self._placed(kind, by, names, FINAL)
            sums = _sums(joint(cluster, stratum), group, terms, len(names))
            found.append(in_sd(sums, self._scale))
        return found

    def _students(self, rows: Codes, values: Floats) -> tuple[Codes, tuple[Floats, ...]]:
        sessions = self._cohort.sessions
        students = Students(sessions.student[rows])
        x, y = students.mean(sessions.reference[rows]), students.mean(values[rows])
        return rows[students.rows], (np.ones_like(x), x, y)

    def _placed(
        self, kind: str | None, by: str, names: Sequence[str], layer: int
    ) -> tuple[Codes, Codes, Codes, tuple[Floats, ...]]:
        """As `PlacedCells.of`, whether the series is held as sums or as rows."""
        if self._cells is not None:
            return self._cells.of(kind, by, names, layer)
        cohort, (rows, terms) = self._cohort, self._whole[layer]
        cluster = cohort.strata if kind is None else cohort.clusters[kind]
        return cohort.strata[rows], cluster[rows], cohort.sessions.codes(by, names)[rows], terms

    def _in_blocks(
        self, kind: str | None, by: str, names: Sequence[str], layer: int
    ) -> tuple[Codes, Codes, tuple[Floats, ...]]:
        stratum, cluster, group, terms = self._placed(kind, by, names, layer)
        return stratum if kind is None else cluster % _MOST_CLUSTERS, group, terms


def _sums(
    block: Codes, group: Codes, terms: tuple[Floats, ...], groups: int, blocks: int = 0
) -> Floats:
    blocks = blocks or block.max(initial=0) + 1
    return gaps.by_code(terms, block * groups + group, blocks * groups).reshape(blocks, groups, -1)
