"""Remembering what a model said, so that the same question always gets the same answer."""

import asyncio
import hashlib
import json
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote
from weakref import WeakValueDictionary

import sqlalchemy as sa
from typing_extensions import override

from evenhand.answers.events import ScoringRequested
from evenhand.bus.queued_work import QueuedWork, SetBackError
from evenhand.model import Reply, ReplyCache
from evenhand.store import Store, insert_new
from evenhand.store.schema import ARRIVAL

_TWIN_SECONDS = 30
_turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class Cache(ABC):
    async def get_or_make(
        self, about: object, make: Callable[[], Awaitable[str]], queued: QueuedWork | None
    ) -> str:
        """What is kept under `about`; else what `make` gives, which is kept. A failure is not."""
        key = hashlib.sha256(json.dumps(about).encode()).hexdigest()
        turn = _turns.setdefault(key, asyncio.Lock())  # a twin waits for the first call
        try:
            async with asyncio.timeout(_TWIN_SECONDS if queued else None):
                await turn.acquire()
        except TimeoutError:  # else the twins of a call that hangs could hold every worker
            raise SetBackError("The model has yet to answer the same question.") from None
        try:
            if (known := await self.get(key)) is not None:
                return known
            return await self.keep(key, await make())
        finally:
            turn.release()

    @abstractmethod
    async def get(self, key: str) -> str | None: ...

    @abstractmethod
    async def keep(self, key: str, value: str) -> str:
        """Gives the value that stands: the first, should two processes offer one."""


class NoCache(Cache):
    """For probes and repeats, which must reach the model every time."""

    @override
    async def get(self, key: str) -> str | None:
        return None

    @override
    async def keep(self, key: str, value: str) -> str:
        return value


@dataclass(frozen=True)
class StoreCache(Cache):
    """Shared by all replicas. What was asked about a `request` is erased with its student."""

    store: Store
    table: sa.Table
    request: ScoringRequested | None = None

    @override
    async def get(self, key: str) -> str | None:
        return await self.store.read(lambda db: self._value(db, key))

    @override
    async def keep(self, key: str, value: str) -> str:
        row: dict[str, object] = {"key": key, "value": value}

        def write(connection: sa.Connection) -> str:
            insert_new(connection, self.table, [row])
            return self._value(connection, key) or value

        if self.request is None:
            return await self.store.write(write)
        row |= {"student_key": self.request.student_key, ARRIVAL: self.request.work.accepted_at}
        return await self.store.write_about(self.request.student_key, write)

    def _value(self, connection: sa.Connection, key: str) -> str | None:
        found = sa.select(self.table.c.value).where(self.table.c.key == key)
        value: str | None = connection.scalar(found)
        return value


@dataclass(frozen=True)
class FileCache(Cache):
    """For the command. It holds plans and probabilities under hashes, and no student's words."""

    replies: ReplyCache
    server: str = ""
    """Two servers may give one name to different models."""
    fresh: bool = False
    """Pass over, and replace, what earlier runs kept."""
    _kept: set[str] = field(default_factory=set)

    @override
    async def get(self, key: str) -> str | None:
        found = None if self.fresh and key not in self._kept else self.replies.get(self._own(key))
        return found.text if found else None

    @override
    async def keep(self, key: str, value: str) -> str:
        self._kept.add(key)
        self.replies.put(self._own(key), Reply(text=value))
        return value

    def _own(self, key: str) -> str:
        return key + quote(self.server)

    @classmethod
    def in_folder(cls, folder: Path, server: str | None, *, fresh: bool = False) -> "FileCache":
        replies, earlier = ReplyCache(folder / "answers.jsonl"), folder / "answers.sqlite"
        if earlier.exists():  # as release 0.2.0 kept them; an item must keep its plan
            with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(earlier)) as notes:
                for at, key, value in notes.execute("SELECT server, key, value FROM notes"):
                    replies.put(key + quote(at), Reply(text=value))
            earlier.replace(earlier.with_suffix(".sqlite.imported"))
        return cls(replies, server or "", fresh)


def opinions_for(request: ScoringRequested, store: Store, table: sa.Table) -> Cache:
    return StoreCache(store, table, request) if request.work.purpose == "live" else NoCache()
