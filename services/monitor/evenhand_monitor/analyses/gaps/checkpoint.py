"""The mirror's checkpoint: its ledger at one moment, and the students who have changed since.

Sessions are sharded by the first character of the key, so an erasure rewrites a sixteenth of them.

A change records its students' results as the checkpoint has them, in its own transaction. A start
takes those out of the ledger and puts in what the store now holds, as the running mirror does. So
wherever a monitor is killed, the two together are as good as a full read.

Each change also leaves a new stamp. A monitor that finds one that it does not know has been
overtaken by another, or its store has gone back in time, and it starts from the store again.
"""

import logging
import secrets
from collections.abc import Collection, Iterable
from typing import NamedTuple

import polars as pl
import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, TypeAdapter

from evenhand.assessment import scale
from evenhand.fairness.screen import Screen
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.strata import Stratum
from evenhand.fairness.totals import Totals
from evenhand.store import insert_new, upsert
from evenhand.store.tables.monitor import checkpoint_changes, checkpoint_parts, checkpoint_stamps
from evenhand_monitor.analyses.gaps.ledger import GraderLedger, Ledger
from evenhand_monitor.analyses.gaps.mirror import Mirror
from evenhand_monitor.analyses.gaps.series import Series
from evenhand_monitor.records import joined
from evenhand_monitor.records.checkpoints import Checkpoint
from evenhand_monitor.records.joined import frame_of
from evenhand_monitor.settings import GapSettings

_SHARD = pl.col("student").str.head(1).alias("shard")
_NOTHING_HELD = frame_of([], ()).with_columns(tail=pl.lit(""))
log = logging.getLogger(__name__)
_NAME = "gaps"
_LAYOUT = 5
"""Raise it when, between releases, the same store would give another ledger."""
_STUDENTS_AT_ONCE = 5000
_RESULTS = TypeAdapter(list[joined.Joined])
_part, _change = checkpoint_parts.c, checkpoint_changes.c
_OURS = _part.name.startswith(_NAME)
_STAMP = sa.select(checkpoint_stamps.c.stamp, checkpoint_stamps.c.changes)
_STAMP_LOCKED = _STAMP.with_for_update()


class StoredTotals(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    screen: Screen
    strata: list[Stratum]
    impossible: int
    inverse_sessions: float
    products: bytes
    cells: bytes

    @classmethod
    def of(cls, totals: Totals) -> "StoredTotals":
        return cls(
            screen=totals.screen,
            strata=totals.strata,
            impossible=totals.impossible,
            inverse_sessions=totals.inverse_sessions,
            products=joined.packed(totals.products.table),
            cells=joined.packed(totals.cells.table),
        )

    def restored(self) -> Totals:
        totals = Totals(
            joined.CLUSTERS, self.screen, self.strata, self.impossible, self.inverse_sessions
        )
        totals.products.resume(pl.read_parquet(self.products))
        totals.cells.resume(pl.read_parquet(self.cells))
        return totals


class SeriesSums(BaseModel):
    totals: StoredTotals | None
    trimmed: dict[str, bool]
    """For each of its tails."""

    @classmethod
    def of(cls, series: Series) -> "SeriesSums":
        trimmed = {name: tail.trimmed for name, tail in _tails(series).items()}
        return cls(
            totals=StoredTotals.of(series.totals) if series.totals else None, trimmed=trimmed
        )


def _tails(series: Series) -> dict[str, joined.Tail]:
    return {"sample": series.sample, "latest": series.tail}


class GraderSums(BaseModel):
    series: dict[str, SeriesSums]
    rows: dict[str, int]
    standing: list[tuple[tuple[str, str], int]]
    replaced: list[tuple[tuple[str, str], int]]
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
    return GraderSums(
        series={version: SeriesSums.of(own) for version, own in grader.series.items()},
        rows=+grader.rows,
        standing=list((+grader.standing).items()),
        replaced=list((+grader.replaced).items()),
        trimmed=grader.seen.trimmed,
    )


def sessions_held(ledger: Ledger) -> pl.DataFrame:
    """Of every tail, with the shard of each."""
    frames = [_NOTHING_HELD]
    for grader in ledger.graders.values():
        frames.append(grader.seen.rows.with_columns(tail=pl.lit("seen")))
        for series in grader.series.values():
            frames += [own.rows.with_columns(tail=pl.lit(n)) for n, own in _tails(series).items()]
    return pl.concat(frames, how="diagonal").with_columns(_SHARD)


def hashes(held: pl.DataFrame) -> dict[str, int]:
    """Of each shard, whatever the order of its rows. They hold only within this process."""
    each = held.select("shard", hash=held.hash_rows())
    return dict(each.group_by("shard").agg(pl.col("hash").sum()).iter_rows())


def packed(held: pl.DataFrame, shard: str) -> bytes:
    own = held.filter(shard=shard).drop("shard")
    return joined.packed(pl.DataFrame([column for column in own if column.count()]))


def fill(ledger: Ledger, sums: LedgerSums, shards: Iterable[bytes]) -> None:
    """Make an empty ledger the one that these came from."""
    held = pl.concat([_NOTHING_HELD, *map(pl.read_parquet, shards)], how="diagonal")
    ledger.dimensions.update(sums.dimensions)
    ledger.asked.update(sums.asked)

    def rows(**same: object) -> pl.DataFrame:
        return held.filter(**same).drop("tail")

    for name, kept in sums.graders.items():
        grader = ledger.graders[name] = ledger.grader(name)
        grader.rows.update(kept.rows)
        grader.standing.update(dict(kept.standing))
        grader.replaced.update(dict(kept.replaced))
        grader.seen.resume(rows(grader=name, tail="seen"), trimmed=kept.trimmed)
        for version, own in kept.series.items():
            series = grader.series_of(version)
            series.totals = own.totals.restored() if own.totals else None
            for which, tail in _tails(series).items():
                tail.resume(
                    rows(grader=name, tail=which, version=version), trimmed=own.trimmed[which]
                )


class LedgerContents(BaseModel):
    sums: LedgerSums
    through: str | None
    shards: dict[str, str]
    """The digest of each, by the name of its part."""


class PackedLedger(NamedTuple):
    contents: LedgerContents
    shards: dict[str, bytes]
    """Those that the store lacks."""


class MirrorCheckpoint:
    """As with its mirror: one call at a time. After a transaction that wrote, call `committed`."""

    def __init__(self, mirror: Mirror, fairness: FairnessSettings, settings: GapSettings) -> None:
        self._mirror, self._days = mirror, settings.reference_days
        made_with = _LAYOUT, fairness, self._days, settings.max_dimensions, scale.current()
        self._contents = Checkpoint(_NAME, LedgerContents, *made_with)
        self._seal = self._contents.seal
        self._stamps: list[str] = []
        """The store's last, and that of a write that may not have gone through."""
        self._unusable_at: str | None = None
        self._shards: dict[str, tuple[int, str]] = {}
        self.changes: int | None = None
        """How many students have changed since the checkpoint; None if there is none."""
        self.through: str | None = ""
        """How far history had been read by then."""

    def open(self, connection: sa.Connection) -> None:
        """The first time, bring the mirror to where the checkpoint lets it be."""
        if not self._stamps:
            self._load(connection)

    def note(self, connection: sa.Connection, students: Collection[str]) -> None:
        """In the transaction that changes them, before it does."""
        self._take_over(connection)
        self._mirror.note(connection, students)
        if self.changes is not None:
            results = self._mirror.noted
            if not self._mirror.whole:  # the checkpoint may have got further
                results = joined.by_student(joined.joined(connection, students, self._days))
            rows = [self._change(key, results.get(key, [])) for key in students]
            self.changes += insert_new(connection, checkpoint_changes, rows)
        self._stamp(connection)

    def pack(self, connection: sa.Connection) -> PackedLedger:
        """The slow half of saving, which need not hold up the store's writers."""
        self.open(connection)
        self._mirror.settle(connection)
        stored = set(connection.scalars(sa.select(_part.digest).where(_OURS)))
        held, digests, lacking = sessions_held(self._mirror.ledger), {}, {}
        for shard, rows_hash in hashes(held).items():
            name = f"{_NAME}/{shard}"
            earlier_hash, digest = self._shards.get(name, (None, ""))
            if rows_hash != earlier_hash or digest not in stored:
                lacking[name] = packed(held, shard)
                digest = self._seal.digest(name, lacking[name])
            self._shards[name], digests[name] = (rows_hash, digest), digest
        sums = sums_of(self._mirror.ledger)
        contents = LedgerContents(sums=sums, through=self._mirror.through, shards=digests)
        return PackedLedger(contents, lacking)

    def save(self, connection: sa.Connection, packed: PackedLedger) -> bool:
        """False if the store had moved on, so that it must be packed again."""
        if current := self._take_over(connection):
            unwanted = _part.name.not_in(packed.contents.shards)
            connection.execute(checkpoint_parts.delete().where(_OURS, unwanted))
            connection.execute(checkpoint_changes.delete())
            for name, body in packed.shards.items():
                self._seal.write(connection, name, body)
            self._contents.write(connection, packed.contents)
            self.changes, self.through = 0, packed.contents.through
        self._stamp(connection)
        return current

    def committed(self) -> None:
        self._stamps = self._stamps[-1:]

    def _take_over(self, connection: sa.Connection) -> bool:
        """Hold off other writers; gives whether the mirror was still that of this store."""
        stamp, self.changes = connection.execute(_STAMP_LOCKED).first() or ("", None)
        if not (current := stamp in self._stamps):
            self._load(connection)
        self._stamps = [stamp]
        if stamp == self._unusable_at:  # it can be neither kept up nor reached by an erasure
            connection.execute(checkpoint_parts.delete().where(_OURS))
            connection.execute(checkpoint_changes.delete())
            self.changes = None
        return current

    def _stamp(self, connection: sa.Connection) -> None:
        self._stamps.append(stamp := secrets.token_hex(16))
        row = {"name": _NAME, "stamp": stamp, "changes": self.changes}
        upsert(connection, checkpoint_stamps, [row])

    def _change(self, student_key: str, results: list[joined.Joined]) -> dict[str, str]:
        body = _RESULTS.dump_json(results)
        digest = self._seal.digest(student_key, body)
        return {"student_key": student_key, "digest": digest, "results": body.decode()}

    def _load(self, connection: sa.Connection) -> None:
        self._stamps, self._shards, self._unusable_at = [], {}, None
        stamp, self.changes = connection.execute(_STAMP).first() or ("", None)
        if self.changes is None or not self._restore(connection):
            if self.changes is not None:
                log.warning(
                    "The checkpoint is damaged, or from other settings or another release. "
                    "Reading all of history."
                )
            self._mirror.start_again()
            self._unusable_at, self.changes, self.through = stamp, None, ""
        self._stamps = [stamp]

    def _restore(self, connection: sa.Connection) -> bool:
        if (contents := self._contents.read(connection)) is None:
            return False
        shards = [self._seal.read(connection, name) or b"" for name in contents.shards]
        if [*map(self._seal.digest, contents.shards, shards)] != [*contents.shards.values()]:
            return False
        read = sa.true() if contents.through is None else _change.student_key <= contents.through
        changes = connection.execute(sa.select(*_change, read.label("read"))).all()
        if len(changes) != self.changes or any(
            row.digest != self._seal.digest(row.student_key, str(row.results).encode())
            for row in changes
        ):
            return False
        self._mirror.start_again(through=contents.through)
        fill(self._mirror.ledger, contents.sums, shards)
        self.through, changes = contents.through, [row for row in changes if row.read]
        for first in range(0, len(changes), _STUDENTS_AT_ONCE):
            for row in changes[first : first + _STUDENTS_AT_ONCE]:
                self._mirror.noted[row.student_key] = _RESULTS.validate_json(row.results)
            self._mirror.take_in(connection)
        return True
