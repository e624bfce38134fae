"""Sharing one transaction among workers that need the store at the same time.

A transaction costs far more than a row does. So those who arrive while one is running share the
next. Nobody waits for a group to fill, and each hears back only once the group has committed.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import sqlalchemy as sa

from evenhand.errors import SetupError, StudentErasedError, UnavailableError
from evenhand.store.database import Store, erased

Asked = TypeVar("Asked")
Found = TypeVar("Found")


@dataclass(frozen=True)
class _Call(Generic[Asked, Found]):
    student_key: str
    asked: Asked
    found: asyncio.Future[Found]


class Grouped(Generic[Asked, Found]):
    """As `Store.read_about` or `write_about`, for `work` that answers many questions in order.

    `transaction` is the store's `read` or its `write`.
    """

    def __init__(
        self,
        transaction: Callable[[Callable[[sa.Connection], Any]], Awaitable[Any]],
        work: Callable[[sa.Connection, Sequence[Asked]], Sequence[Found]],
    ) -> None:
        self._transaction = transaction
        self._work = work
        self._waiting: list[_Call[Asked, Found]] = []
        self._serving: asyncio.Task[None] | None = None

    async def __call__(self, student_key: str, asked: Asked) -> Found:
        call: _Call[Asked, Found] = _Call(
            student_key, asked, asyncio.get_running_loop().create_future()
        )
        self._waiting.append(call)
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return await call.found

    async def _serve(self) -> None:
        while group := [call for call in self._waiting if not call.found.cancelled()]:
            self._waiting = []
            await self._settle(group)

    async def _settle(self, group: list[_Call[Asked, Found]]) -> None:
        try:
            outcomes = await self._transaction(lambda db: self._outcomes(db, group))
        except Exception as error:  # noqa: BLE001 (each caller raises it)
            if len(group) > 1 and not isinstance(error, UnavailableError | SetupError):
                for call in group:  # find the one at fault, so that it fails no other
                    await self._settle([call])
                return
            outcomes = [error] * len(group)
        for call, outcome in zip(group, outcomes, strict=True):
            if call.found.cancelled():
                continue
            if isinstance(outcome, Exception):
                call.found.set_exception(outcome)
            else:
                call.found.set_result(outcome)

    def _outcomes(
        self, connection: sa.Connection, group: list[_Call[Asked, Found]]
    ) -> list[Found | Exception]:
        gone = erased(connection, {call.student_key for call in group})
        asked = [call.asked for call in group if call.student_key not in gone]
        found = iter(self._work(connection, asked) if asked else ())
        return [
            StudentErasedError("The student has been erased.")
            if call.student_key in gone
            else next(found)
            for call in group
        ]


class ErasureCheck:
    """Looks for students' tombstones, in one read for all who ask at once."""

    def __init__(self, store: Store) -> None:
        # A grouped call looks for the tombstone before its work, so it needs no work of its own.
        self._read: Grouped[None, None] = Grouped(store.read, lambda _, asked: asked)

    async def require_unerased(self, student_key: str) -> None:
        """Raises `StudentErasedError` if the student has been erased."""
        await self._read(student_key, None)
