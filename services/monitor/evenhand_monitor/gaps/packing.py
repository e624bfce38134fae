"""A ledger as the parts of a checkpoint: its sums as JSON, and its latest sessions as Parquet.

Sessions are sharded by the first character of the key, so an erasure rewrites a sixteenth of them.
"""

import io
from collections.abc import Iterable

import numpy as np
import polars as pl
from pydantic import BaseModel

from evenhand.fairness.tally import Tally
from evenhand_monitor.gaps.frames import frame_of
from evenhand_monitor.gaps.ledger import GraderLedger, Ledger

Cell = list[list[float]]

_SHARD = pl.col("student").str.head(1).alias("shard")


class SeriesSums(BaseModel):
    total: Cell
    reported: dict[str, dict[str, Cell]]
    trimmed: bool


class GraderSums(BaseModel):
    series: dict[str, SeriesSums]
    rows: dict[str, int]
    standing: list[tuple[str, str, int]]
    trimmed: bool


class LedgerSums(BaseModel):
    graders: dict[str, GraderSums]
    dimensions: list[str]
    asked: dict[str, int]


def sums_of(ledger: Ledger) -> LedgerSums:
    graders = {name: _sums_of(own) for name, own in ledger.graders.items()}
    # One that nobody has any more keeps its place only against those that were turned away.
    kept = [by for by in ledger.dimensions if by in ledger.asked or ledger.ignored_dimensions]
    return LedgerSums(graders=graders, dimensions=kept, asked=ledger.asked)


def _sums_of(grader: GraderLedger) -> GraderSums:
    series = {
        version: SeriesSums(
            total=own.tally.total.tolist(),
            reported={
                by: {name: cell.tolist() for name, cell in cells.items()}
                for by, cells in own.tally.reported.items()
            },
            trimmed=own.tail.trimmed,
        )
        for version, own in grader.series.items()
    }
    standing = [(*state, count) for state, count in (+grader.standing).items()]
    return GraderSums(
        series=series, rows=+grader.rows, standing=standing, trimmed=grader.seen.trimmed
    )


def sessions_held(ledger: Ledger) -> pl.DataFrame:
    """Of every tail, with the shard of each."""
    frames = [frame_of([], ()).with_columns(seen=True)]
    for grader in ledger.graders.values():
        frames.append(grader.seen.rows.with_columns(seen=True))
        frames += [own.tail.rows.with_columns(seen=False) for own in grader.series.values()]
    return pl.concat(frames, how="diagonal").with_columns(_SHARD)


def hashes(held: pl.DataFrame) -> dict[str, int]:
    """Of each shard, whatever the order of its rows. They hold only within this process."""
    each = held.select("shard", hash=held.hash_rows())
    return dict(each.group_by("shard").agg(pl.col("hash").sum()).iter_rows())


def packed(held: pl.DataFrame, shard: str) -> bytes:
    """Parquet, since Arrow's own format may carry strings of rows that were filtered out."""
    own, file = held.filter(shard=shard).drop("shard"), io.BytesIO()
    pl.DataFrame([column for column in own if column.count()]).write_parquet(file, statistics=False)
    return file.getvalue()


def fill(ledger: Ledger, sums: LedgerSums, shards: Iterable[bytes]) -> None:
    """Make an empty ledger the one that these came from."""
    empty = frame_of([], ()).with_columns(seen=True)
    held = pl.concat([empty, *map(pl.read_parquet, shards)], how="diagonal")
    ledger.dimensions.update(sums.dimensions)
    ledger.asked.update(sums.asked)

    def rows(**same: object) -> pl.DataFrame:
        return held.filter(**same).drop("seen")

    for name, kept in sums.graders.items():
        grader = ledger.graders[name] = ledger.grader(name)
        grader.rows.update(kept.rows)
        grader.standing.update({(version, state): n for version, state, n in kept.standing})
        grader.seen.resume(rows(grader=name, seen=True), trimmed=kept.trimmed)
        for version, own in kept.series.items():
            series = grader.series_of(version)
            series.tail.resume(rows(grader=name, seen=False, version=version), trimmed=own.trimmed)
            reported = {
                by: {group: np.array(cell) for group, cell in cells.items()}
                for by, cells in own.reported.items()
            }
            series.tally = Tally(np.array(own.total), reported)
