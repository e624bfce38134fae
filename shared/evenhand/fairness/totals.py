"""A series of any length, as sums by grade, cluster and group.

They give the gaps that all of its rows would, as long as it has one test, on one scale, with no
impossible scores. Rows are needed to screen references and to put several tests on one scale.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from evenhand.fairness import gaps
from evenhand.fairness.cohort import Cohort, commonest, in_name_order, joint
from evenhand.fairness.gaps import Spread
from evenhand.fairness.sessions import NOT_REPORTED, Codes, Labels, Sessions, Students
from evenhand.fairness.tally import DRAFT, FINAL, RETEST, ROWS, Tally
from evenhand.stats.sequences import Floats

_KEYS = ("kind", "by", "grade", "cluster", "group")
_TERMS = {FINAL: ("n", "x", "y"), DRAFT: ("draft_n", "draft_x", "draft_y")}
SCHEMA = pl.Schema(
    dict.fromkeys(_KEYS, pl.String()) | dict.fromkeys(_TERMS[FINAL] + _TERMS[DRAFT], pl.Float64())
)
_EVERYONE = ""
_PARTS_AT_ONCE = 8
_SAME_SPREAD = 1.1


class Totals:
    """Totals of different students add and subtract. Each student must have one grade."""

    def __init__(self, kinds: Sequence[str], cells: pl.DataFrame | None = None) -> None:
        """`kinds` are the kinds of cluster that a session may have."""
        self._kinds = kinds
        self.tallies: dict[tuple[str, str], Tally] = {}
        """By grade and test."""
        self._parts = [pl.DataFrame(schema=SCHEMA) if cells is None else cells]

    @property
    def sessions(self) -> int:
        return sum(own.sessions for own in self.tallies.values())

    @property
    def cells(self) -> pl.DataFrame:
        """Students' sums in each cluster and grade: of everyone, and of each reported group."""
        self._merge()
        return self._parts[0]

    def add(self, sessions: Sessions, sign: int) -> None:
        """All the compared sessions of some students."""
        grade, test = (
            in_name_order(own, len(sessions)) for own in (sessions.within, sessions.test)
        )
        strata = joint(grade.codes, test.codes)
        for stratum in np.unique(strata):
            rows = np.flatnonzero(strata == stratum)
            key = grade.names[grade.codes[rows[0]]], test.names[test.codes[rows[0]]]
            self.tallies.setdefault(key, Tally()).add(Tally.of(sessions.take(rows)), sign)
            if not self.tallies[key].sessions:
                del self.tallies[key]
        self._parts.append(pl.concat(pl.collect_all(self._cells_of(sessions, grade, sign))))
        if len(self._parts) > _PARTS_AT_ONCE:
            self._merge()

    def can_stand_for_rows(self, latest: Cohort) -> bool:
        """An impossible value or another scale among the older tests would change their spread."""
        if len(latest.impossible) or latest.scales > 1 or len({t for _, t in self.tallies}) > 1:
            return False
        alike = (len(self.tallies) > 1) == latest.strata.any()
        rows = Spread.of(np.array([own.total[ROWS] for own in self.tallies.values()]))
        whole, recent = np.sqrt(rows.xx.sum() / self.sessions), latest.sessions.reference.std()
        alike &= recent / _SAME_SPREAD <= whole <= recent * _SAME_SPREAD
        return bool(alike) and list(self.clusters()) == list(latest.clusters)

    def clusters(self) -> dict[str, int]:
        """How many there are of each kind that some student has."""
        each = {k: self.cells.filter(kind=k, by=_EVERYONE)["cluster"].unique() for k in self._kinds}
        return {kind: len(names) for kind, names in each.items() if (names != "").any()}

    def tally(self) -> Tally:
        """Less the differences between grades, as a cohort's sessions are."""
        whole = Tally()
        for own, shifts in zip(self.tallies.values(), self._shifts(), strict=True):
            reported = {
                by: {name: _shifted(cell, shifts) for name, cell in cells.items()}
                for by, cells in own.reported.items()
            }
            whole.add(Tally(_shifted(own.total, shifts), reported, own.inverse_sessions))
        return whole

    def placed(
        self, kind: str | None, by: str, names: Sequence[str], layer: int
    ) -> tuple[Codes, Codes, Codes, tuple[Floats, ...]]:
        """Strata, clusters of that kind, and groups, with the n, x and y that each adds."""
        cells = self.cells.filter(pl.col("by").is_in([by, _EVERYONE]), kind=kind or self._kinds[0])
        grades = pl.Enum([grade for grade, _ in self.tallies])
        stratum = cells["grade"].cast(grades).to_physical().cast(pl.Int64).to_numpy()
        cluster = cells["cluster"].rank("dense").cast(pl.Int64).to_numpy() - 1
        group, silent = Labels.of(cells["group"]).codes_in(names), names.index(NOT_REPORTED)
        n, x, y = (cells[term].to_numpy() for term in _TERMS[layer])
        shift_x, shift_y = self._shifts()[stratum, layer].T
        # Everyone starts as not reported, and each reported group is then taken out of that.
        said = np.flatnonzero(group != silent)
        terms = tuple(np.append(own, -own[said]) for own in (n, x + n * shift_x, y + n * shift_y))
        stratum, cluster = (np.append(own, own[said]) for own in (stratum, cluster))
        return stratum, cluster, np.append(group, np.full(len(said), silent)), terms

    def _shifts(self) -> Floats:
        """By grade and layer, what moves the grade's mean x and y to everyone's."""
        totals = np.array([own.total for own in self.tallies.values()])
        each, everyone = Spread.of(totals), Spread.of(totals.sum(axis=0))
        shifts = np.stack([everyone.x - each.x, everyone.y - each.y], axis=-1)
        shifts[..., 0], shifts[:, FINAL, 1] = shifts[:, ROWS, None, 0], shifts[:, ROWS, 1]
        shifts[:, RETEST] = shifts[:, ROWS] = 0
        return shifts

    def _cells_of(self, sessions: Sessions, grade: Labels, sign: int) -> Iterator[pl.LazyFrame]:
        students = Students(sessions.student)
        draft = np.full(len(sessions), np.nan) if sessions.draft is None else sessions.draft
        columns = {}
        for layer, values in ((FINAL, sessions.score), (DRAFT, draft)):
            share = students.mean(known := np.isfinite(values))
            for term, own in zip(_TERMS[layer], (1, sessions.reference, values), strict=True):
                total = students.mean(np.where(known, own, 0))
                columns[term] = sign * total / np.where(share, share, 1)

        def named(labels: Labels) -> pl.Series:
            return pl.Series(labels.names, dtype=pl.String).gather(labels.codes[students.rows])

        each = pl.DataFrame({"grade": named(grade), **columns}).lazy()
        groups: dict[str, pl.Expr | pl.Series] = {_EVERYONE: pl.lit(_EVERYONE)}
        groups |= {by: named(own) for by, own in sessions.groups.items()}
        for kind in self._kinds:
            codes, names = in_name_order(sessions.clusters.get(kind), len(sessions))
            cluster = named(Labels(commonest(sessions.student, codes), names))
            for by, group in groups.items():
                cells = each.with_columns(
                    kind=pl.lit(kind), by=pl.lit(by), cluster=cluster, group=group
                )
                yield cells.filter(pl.col("group") != NOT_REPORTED).group_by(_KEYS).sum()

    def _merge(self) -> None:
        if len(self._parts) > 1:
            self._parts = [pl.concat(self._parts).group_by(_KEYS).sum().filter(pl.col("n") > 0)]


def _shifted(layers: Floats, shifts: Floats) -> Floats:
    swapped = [0, 2, 1, 5, 4, 3]  # x for y, as only y can be rescaled
    moved = gaps.rescaled(layers[:, swapped], 1, shifts[:, 0])[:, swapped]
    return gaps.rescaled(moved, 1, shifts[:, 1])
