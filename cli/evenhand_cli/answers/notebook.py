"""What the model has said, kept on disk: a run resumes, and an item keeps its plan."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from typing_extensions import override

from evenhand.answers.memory import Memory
from evenhand.errors import SetupError
from evenhand.settings import Settings


@dataclass
class Notebook(Memory):
    """It holds plans and probabilities under hashes, and none of a student's words."""

    connection: sqlite3.Connection
    server: str
    """Two servers may give one name to different models."""
    stale: int = 0
    """Rows up to this one are passed over, and replaced."""

    @override
    async def get(self, key: str) -> str | None:
        row = self.connection.execute(
            "SELECT value FROM notes WHERE server = ? AND key = ? AND id > ?",
            (self.server, key, self.stale),
        ).fetchone()
        return None if row is None else str(row[0])

    @override
    async def keep(self, key: str, value: str) -> str:
        self.connection.execute(
            "REPLACE INTO notes (server, key, value) VALUES (?, ?, ?)", (self.server, key, value)
        )
        return value


@contextmanager
def notebook(settings: Settings, *, fresh: bool = False) -> Iterator[Notebook]:
    path = settings.cache / "answers.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as connection:
            connection.executescript(
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; "
                "CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY AUTOINCREMENT, "
                "server TEXT, key TEXT, value TEXT, UNIQUE (server, key))"
            )
            (last,) = connection.execute("SELECT coalesce(max(id), 0) FROM notes").fetchone()
            yield Notebook(connection, settings.api_base or "", last if fresh else 0)
    except sqlite3.DatabaseError as error:
        raise SetupError(f"{path} cannot be used ({error}). It is a cache: delete it.") from None
