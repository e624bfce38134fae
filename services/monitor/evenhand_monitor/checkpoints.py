"""What would take all of history to work out again, kept in the store. It is only ever a cache.

A part is sealed with its name, the release and the settings that it depends on. So one that is
damaged, misplaced or out of date is never parsed, and reads as missing.
"""

import hashlib
from importlib.metadata import version
from typing import Generic, TypeVar

import pydantic_core
import sqlalchemy as sa
from pydantic import TypeAdapter, ValidationError

from evenhand.store import upsert
from evenhand.store.tables.monitor import checkpoint_parts

T = TypeVar("T")

_part = checkpoint_parts.c


class Seal:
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
        """Whether or not it can be used."""
        return bool(connection.scalar(sa.select(sa.exists().where(_part.name == self._name))))

    def drop(self, connection: sa.Connection) -> None:
        connection.execute(checkpoint_parts.delete().filter_by(name=self._name))
