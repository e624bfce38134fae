"""Remembering what a model said, so that the same question always gets the same answer."""

import asyncio
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from weakref import WeakValueDictionary

import sqlalchemy as sa
from typing_extensions import override

from evenhand.events.answers import ScoringRequested
from evenhand.store import Store, insert_new
from evenhand.store.words import ARRIVAL

_in_hand: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class Memory(ABC):
    async def recall(self, about: object, make: Callable[[], Awaitable[str]]) -> str:
        """What is kept under `about`; else what `make` gives, which is kept. A failure is not."""
        key = hashlib.sha256(json.dumps(about).encode()).hexdigest()
        async with _in_hand.setdefault(key, asyncio.Lock()):  # a twin waits for the first call
            if (known := await self.get(key)) is not None:
                return known
            return await self.keep(key, await make())

    @abstractmethod
    async def get(self, key: str) -> str | None: ...

    @abstractmethod
    async def keep(self, key: str, value: str) -> str:
        """Gives the value that stands: the first, should two processes offer one."""


class Forgetful(Memory):
    """For probes and repeats, which must reach the model every time."""

    @override
    async def get(self, key: str) -> str | None:
        return None

    @override
    async def keep(self, key: str, value: str) -> str:
        return value


@dataclass(frozen=True)
class StoredMemory(Memory):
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


def opinions_for(request: ScoringRequested, store: Store, table: sa.Table) -> Memory:
    return StoredMemory(store, table, request) if request.work.purpose == "live" else Forgetful()
