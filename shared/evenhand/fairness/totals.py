"""A series of any length, as sums by stratum, cluster and group.

They give the gaps that all of its rows would, behind the same screen.

How each stratum must be stretched and shifted is known only once all the rows are in, and a
student may have sessions in several. So a student is split into a *piece* for each stratum: the
share of their sessions that it holds, and what those add to their mean reference and mean score.
Any stretch and shift can then be applied to the sums of the products of each student's pieces.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenhand.fairness import gaps
from evenhand.fairness.cohort import Move, Moves, onto_one_scale
from evenhand.fairness.screen import Screen
from evenhand.fairness.sessions import NOT_REPORTED, Codes, Labels, Sessions, Students
from evenhand.fairness.strata import Stratum, commonest, in_name_order, ranks
from evenhand.fairness.tally import DRAFT, FINAL, ROWS, Tally
from evenhand.stats.sequences import Floats

_PIECE = ("share", "x", "y")
_PRODUCTS = {f"{one}_{other}": (one, other) for one, other in product(_PIECE, repeat=2)}
_OF_A_TALLY = [0, 1, 2, 4, 5, 8]
"""Where n, x, y, xx, xy and yy lie among the products."""
_TERMS = {
    layer: {f"{prefix}{term}": term for term in ("n", *_PIECE)}
    for layer, prefix in ((FINAL, ""), (DRAFT, "draft_"))
}
_EVERYONE = ""
_UNITS = "units"
_NOBODY = 1e-9


class Sums:
    """A table of sums by some keys. A row goes once every unit in it has been taken out."""

    def __init__(self, names: Sequence[str], codes: Sequence[str], terms: Iterable[str]) -> None:
        self._keys, self._terms = [*names, *codes], list(terms)
        types = dict.fromkeys(names, pl.String()) | dict.fromkeys(codes, pl.UInt32())
        self._schema = pl.Schema(types | dict.fromkeys([*self._terms, _UNITS], pl.Float64()))
        self._parts = [pl.DataFrame(schema=self._schema)]

    def add(self, rows: pl.DataFrame, sign: int) -> None:
        sums = pl.col(self._terms).sum() * sign, (pl.len().cast(pl.Int64) * sign).alias(_UNITS)
        self._parts.append(rows.group_by(self._keys).agg(sums).cast(self._schema))
        if sum(map(len, self._parts[1:])) > len(self._parts[0]) / 2:
            self._merge()

    def resume(self, table: pl.DataFrame) -> None:
        self._parts = [table]

    @property
    def table(self) -> pl.DataFrame:
        self._merge()
        return self._parts[0]

    def _merge(self) -> None:
        if len(self._parts) > 1:
            merged = pl.concat(self._parts).group_by(self._keys).sum()
            self._parts = [merged.filter(pl.col(_UNITS) > 0)]


def _products() -> Sums:
    return Sums(("by", "group"), ("layer", "stratum", "stratum_other"), _PRODUCTS)


def _cells() -> Sums:
    terms = [*_TERMS[FINAL], *_TERMS[DRAFT]]
    return Sums(("by", "group", "kind", "cluster"), ("home", "stratum"), terms)


@dataclass(frozen=True)
class PlacedCells:
    """The cells of some totals as columns, on one scale."""

    kinds: Sequence[str]
    kind: Labels
    by: Labels
    group: Labels
    cluster: Codes
    """In the order of their names."""
    home: Codes
    terms: Mapping[int, tuple[Floats, ...]]
    """By layer."""

    def of(
        self, kind: str | None, by: str, names: Sequence[str], layer: int
    ) -> tuple[Codes, Codes, Codes, tuple[Floats, ...]]:
        """Strata, clusters of that kind, and groups, with the n, x and y that each adds."""
        rows = np.flatnonzero(
            _among(self.kind, kind or self.kinds[0]) & _among(self.by, by, _EVERYONE)
        )
        group, silent = self.group.take(rows).codes_in(names), names.index(NOT_REPORTED)
        # Everyone starts as not reported, and each reported group is then taken out of that.
        said = rows[group != silent]
        terms = tuple(np.append(own[rows], -own[said]) for own in self.terms[layer])
        both, group = np.append(rows, said), np.append(group, np.full(len(said), silent))
        return self.home[both], ranks(self.cluster[both]), group, terms


def _among(labels: Labels, *names: str) -> NDArray[np.bool_]:
    return np.array([own in names for own in labels.names], dtype=bool)[labels.codes]


@dataclass
class Totals:
    """Students can be added and taken out. Each must have one grade."""

    kinds: Sequence[str]
    """Of cluster that a session may have."""
    screen: Screen
    strata: list[Stratum] = field(default_factory=list)
    """The tables name a stratum by its place here."""
    impossible: int = 0
    inverse_sessions: float = 0
    products: Sums = field(default_factory=_products)
    """Of a piece in `stratum` with one in `stratum_other`: for everyone, and for each group."""
    cells: Sums = field(default_factory=_cells)
    """The pieces themselves, by their students' commonest cluster and stratum (`home`)."""

    def add(self, given: Sessions, sign: int) -> None:
        """All the compared sessions of some students."""
        strata, wrong = self.screen.applied(given, given.ended_at)
        self.impossible += sign * int(wrong.sum())
        if not len(sessions := given.take(~wrong)):
            return
        self.strata += [own for own in strata.names if own not in self.strata]
        places, codes = np.array([*map(self.strata.index, strata.names)]), strata.codes[~wrong]
        stratum, home = places[codes], places[commonest(sessions.student, codes)]
        self.inverse_sessions += sign * float((1 / Students(sessions.student).sessions).sum())
        pieces = pl.concat(_pieces(sessions, stratum))
        pairs = pieces.join(pieces, on=("layer", "unit"), suffix="_other").with_columns(
            (pl.col(one) * pl.col(f"{other}_other")).alias(name)
            for name, (one, other) in _PRODUCTS.items()
        )
        for rows in _by_group(pairs, sessions):
            self.products.add(rows, sign)
        pieces = _side_by_side(pieces)
        pieces = pieces.with_columns(home=home[pieces["row"].to_numpy()])
        for kind in self.kinds:
            codes, names = in_name_order(sessions.clusters.get(kind), len(sessions))
            cluster = _named(Labels(commonest(sessions.student, codes), names), pieces)
            for rows in _by_group(
                pieces.with_columns(cluster=cluster, kind=pl.lit(kind)), sessions
            ):
                self.cells.add(rows, sign)

    def clusters(self, kind: str) -> int:
        return self.cells.table.filter(kind=kind, by=_EVERYONE)["cluster"].n_unique()

    def moves(self) -> Moves:
        return onto_one_scale(self.strata, self._of_strata(ROWS)[:, _OF_A_TALLY])

    def tally(self) -> Tally:
        """On one scale, and less the differences between strata, as a cohort's sessions are."""
        table, maps = self.products.table, self._maps()
        layer = table["layer"].to_numpy()
        one, other = (maps[layer, table[side].to_numpy()] for side in ("stratum", "stratum_other"))
        products = one @ table[list(_PRODUCTS)].to_numpy().reshape(-1, 3, 3) @ other.mT
        sums = products.reshape(-1, len(_PRODUCTS))[:, _OF_A_TALLY]
        found = Tally(inverse_sessions=self.inverse_sessions)
        for by, group, rows in table.with_row_index().group_by("by", "group").agg("index").rows():
            cell = gaps.by_code(tuple(sums[rows].T), layer[rows], len(found.total))
            cell[:, 0] = cell[:, 0].round()
            if by == _EVERYONE:
                found.total = cell
            else:
                found.reported.setdefault(by, {})[group] = cell
        return found

    def placed(self) -> PlacedCells:
        cells, maps = self.cells.table, self._maps()
        stratum, terms = cells["stratum"].to_numpy(), {}
        for layer, columns in _TERMS.items():
            n, *piece = (cells[term].to_numpy() for term in columns)
            x, y = (np.einsum("rj,jr->r", maps[layer, :, term][stratum], piece) for term in (1, 2))
            terms[layer] = n, x, y
        kind, by, group, cluster = (
            Labels.of(cells[key]) for key in ("kind", "by", "group", "cluster")
        )
        by_name = np.argsort(np.argsort(cluster.names))[cluster.codes]
        home = cells["home"].cast(pl.Int64).to_numpy()
        return PlacedCells(self.kinds, kind, by, group, by_name, home, terms)

    def _of_strata(self, layer: int) -> Floats:
        """Everyone's products, by stratum."""
        own = self.products.table.filter(by=_EVERYONE, layer=layer)
        terms = tuple(own[name].to_numpy() for name in _PRODUCTS)
        return gaps.by_code(terms, own["stratum"].to_numpy(), len(self.strata))

    def _maps(self) -> Floats:
        """By layer and stratum, the matrix that turns a piece into what a cohort would hold."""
        moves, maps = self.moves(), np.tile(np.eye(3), (ROWS + 1, len(self.strata), 1, 1))
        each = np.reshape([moves.get(own.scale, Move()) for own in self.strata], (-1, 4))
        maps[..., [1, 1, 2, 2], [1, 0, 2, 0]] = each

        def to_the_common_mean(layer: int) -> Floats:
            # A student's shares add up to 1, so the products with them are the plain sums.
            sums = np.einsum("sij,sj->si", maps[ROWS], self._of_strata(layer)[:, ::3])
            everyone, own = (
                part / np.fmax(part[..., :1], _NOBODY) for part in (sums.sum(axis=0), sums)
            )
            return np.asarray(everyone - own)[:, 1:]

        maps[FINAL, :, 1:, 0] += to_the_common_mean(ROWS)
        maps[DRAFT, :, 1, 0] = maps[FINAL, :, 1, 0]
        maps[DRAFT, :, 2, 0] += to_the_common_mean(DRAFT)[:, 1]
        return maps


def _pieces(sessions: Sessions, stratum: Codes) -> Iterator[pl.DataFrame]:
    """Of each layer. A piece's `unit` is its student, or in the layer of rows its session."""
    rows = pl.DataFrame({"stratum": stratum, "x": sessions.reference}).with_row_index("row")
    layers = (
        (FINAL, sessions.student, sessions.score),
        (DRAFT, sessions.student, sessions.draft),
        (ROWS, np.arange(len(sessions)), sessions.score),
    )
    for layer, unit, scores in layers:
        if scores is not None:
            own = rows.with_columns(layer=layer, unit=unit, share=1.0, y=scores)
            sums = own.filter(np.isfinite(scores)).group_by("layer", "unit", "stratum")
            yield sums.agg(pl.col("row").first(), pl.col(_PIECE).sum()).with_columns(
                pl.col(_PIECE) / pl.col("share").sum().over("unit")
            )


def _side_by_side(pieces: pl.DataFrame) -> pl.DataFrame:
    """One row for the pieces of a student's scores and drafts in one stratum."""

    def of(layer: int) -> pl.DataFrame:
        # A student is counted with their first piece, as shares would not add up to exactly 1.
        first = pl.col("stratum") == pl.col("stratum").min().over("unit")
        own = pieces.filter(layer=layer).with_columns(n=first.cast(pl.Float64))
        return own.select("unit", "stratum", "row", **_TERMS[layer])

    return of(FINAL).join(of(DRAFT).drop("row"), on=("unit", "stratum"), how="left")


def _by_group(rows: pl.DataFrame, sessions: Sessions) -> Iterator[pl.DataFrame]:
    """The rows as everyone's, and then in each dimension as their reported groups'."""
    yield rows.with_columns(by=pl.lit(_EVERYONE), group=pl.lit(_EVERYONE))
    for by, groups in sessions.groups.items():
        own = rows.with_columns(by=pl.lit(by), group=_named(groups, rows))
        yield own.filter(pl.col("group") != NOT_REPORTED)


def _named(labels: Labels, rows: pl.DataFrame) -> pl.Series:
    return pl.Series(labels.names, dtype=pl.String).gather(labels.codes[rows["row"].to_numpy()])
