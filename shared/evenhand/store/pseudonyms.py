"""Keyed hashes that stand for students on the bus, in subjects and in most tables."""

import hmac
import json
import re
import secrets as randomness

import sqlalchemy as sa

from evenhand.store import Store, insert_new
from evenhand.store.database import erased
from evenhand.store.tables.identity import secrets
from evenhand.store.tables.ingest import receipts

_NAME = "pseudonyms"
_TOKEN = re.compile(r"\w(?:[\w.@+-]*\w)?")
_WORD_OR_FIGURE = re.compile(r"[^\W\d_]+|\d{1,4}")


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


def without_student_ids(connection: sa.Connection, text: str | None) -> str | None:
    """For what staff type, which outlives an erasure. An id that could be a word or a year stays.

    The id is replaced and the text is not refused, so that nothing delays a pause or a rollback.
    """
    tokens = {token for token in _TOKEN.findall(text or "") if not _WORD_OR_FIGURE.fullmatch(token)}
    if not (text and tokens):
        return text
    pseudonyms, key = Pseudonyms.stored(connection), receipts.c.student_key
    by_key = {pseudonyms.student(token): token for token in tokens}
    known = connection.scalars(sa.select(key).where(key.in_(by_key)).distinct()).all()
    ids = {by_key[own] for own in (*known, *erased(connection, by_key))}
    return _TOKEN.sub(lambda token: "[student]" if token[0] in ids else token[0], text)


def create_key(store: Store) -> None:
    with store.transaction(writes=True) as connection:
        insert_new(connection, secrets, [{"name": _NAME, "value": randomness.token_hex(32)}])
