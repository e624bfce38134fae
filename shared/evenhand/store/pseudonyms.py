"""Keyed hashes that stand for students on the bus, in subjects and in most tables."""

import hmac
import json
import secrets as randomness

import sqlalchemy as sa

from evenhand.store import Store, insert_new
from evenhand.store.tables.identity import secrets

_NAME = "pseudonyms"


class Pseudonyms:
    """The key lives in the store: with any other, a student's records could not be found again."""

    def __init__(self, key: str) -> None:
        self._key = key.encode()

    @classmethod
    def stored(cls, connection: sa.Connection) -> "Pseudonyms":
        found = sa.select(secrets.c.value).where(secrets.c.name == _NAME)
        return cls(connection.execute(found).scalar_one())

    @classmethod
    def throwaway(cls) -> "Pseudonyms":
        return cls(randomness.token_hex(32))

    def student(self, student_id: str) -> str:
        return self.digest("student", student_id)

    def digest(self, *parts: str) -> str:
        """Keyed, because a plain hash of a short id or of a race is easily reversed."""
        return hmac.digest(self._key, json.dumps(parts).encode(), "sha256").hex()[:32]


def create_key(store: Store) -> None:
    with store.transaction(writes=True) as connection:
        insert_new(connection, secrets, [{"name": _NAME, "value": randomness.token_hex(32)}])
