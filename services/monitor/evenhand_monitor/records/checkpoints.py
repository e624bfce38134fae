"""What would take all of history to work out again, kept in the store. It is only ever a cache.

A part is sealed with its name, the release and the settings that it depends on. So one that is
damaged, misplaced or out of date is never parsed, and reads as missing.
"""

import hashlib
import logging
import time
from dataclasses import dataclass
from importlib.metadata import version
from typing import Generic, TypeVar

import pydantic_core
import sqlalchemy as sa
from pydantic import TypeAdapter, ValidationError

from evenhand.errors import UnavailableError
from evenhand.store import Store, upsert
from evenhand.store.tables.monitor import checkpoint_parts

T = TypeVar("T")
_part = checkpoint_parts.c
log = logging.getLogger(__name__)
SLOW_SECONDS = 0.25
"""Figures that take less than this to work out are not stored."""
_GOOD_FOR_SECONDS = 6 * 3600


class Seal:
    """Reads and writes parts with a digest of the release and the settings that made them."""

    def __init__(self, *settings: object) -> None:
        self._made_with = pydantic_core.to_json([version("evenhand"), *settings])

    def digest(self, name: str, body: bytes) -> str:
        return hashlib.sha256(b"\0".join([self._made_with, name.encode(), body])).hexdigest()

    def read(self, connection: sa.Connection, name: str) -> bytes | None:
        stored = sa.select(_part.digest, sa.cast(_part.body, sa.LargeBinary)).filter_by(name=name)
        digest, body = connection.execute(stored).first() or (None, b"")
        return body if digest == self.digest(name, body) else None

    def write(self, connection: sa.Connection, name: str, body: bytes) -> None:
        row = {"name": name, "digest": self.digest(name, body), "body": body}
        upsert(connection, checkpoint_parts, [row])


class Checkpoint(Generic[T]):
    """One value, as JSON."""

    def __init__(self, name: str, kind: type[T], *settings: object) -> None:
        self._name, self._json, self.seal = name, TypeAdapter(kind), Seal(*settings)

    def read(self, connection: sa.Connection) -> T | None:
        body = self.seal.read(connection, self._name)
        try:
            return None if body is None else self._json.validate_json(body)
        except ValidationError:  # from another commit of the same release
            return None

    def write(self, connection: sa.Connection, value: T) -> None:
        self.seal.write(connection, self._name, self._json.dump_json(value))

    def exists(self, connection: sa.Connection) -> bool:
        """True even for one that is damaged or out of date."""
        return bool(connection.scalar(sa.select(sa.exists().where(_part.name == self._name))))

    def drop(self, connection: sa.Connection) -> None:
        connection.execute(checkpoint_parts.delete().filter_by(name=self._name))


@dataclass(frozen=True)
class Dated(Generic[T]):
    figures: T
    at: float


class SlowFigures(Generic[T]):
    """A checkpoint of figures that are slow to work out, so that a restart can skip the work.

    The figures must name no student. To erase one, work them out again and `keep` them.
    """

    def __init__(self, store: Store, name: str, kind: type[T], *settings: object) -> None:
        self._store = store
        self._checkpoint: Checkpoint[Dated[T]] = Checkpoint(name, Dated[kind], *settings)  # type: ignore[valid-type]
        self.current = False
        """The store holds no figures but the last that this process worked out."""

    async def resume(self) -> T | None:
        kept = await self._store.read(self._checkpoint.read)
        return kept.figures if kept and 0 <= time.time() - kept.at < _GOOD_FOR_SECONDS else None

    async def keep(self, figures: T, took: float) -> None:
        """A store that takes no writes must not hold back the figures."""
        self.current = False
        try:
            if took >= SLOW_SECONDS:
                dated = Dated(figures, time.time())
                await self._store.write(lambda db: self._checkpoint.write(db, dated))
            elif await self._store.read(self._checkpoint.exists):
                await self._store.write(self._checkpoint.drop)
            self.current = True
        except UnavailableError as error:
            log.warning("A checkpoint is not yet saved: %s", error)

    def require_current(self) -> None:
        """Call this before an erasure counts as done, as old figures may still be stored."""
        if not self.current:
            raise UnavailableError("The monitor's checkpoint could not be written.")
