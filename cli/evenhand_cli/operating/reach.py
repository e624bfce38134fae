"""Reaching the store and the broker from a command."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from nats.js.errors import NotFoundError

from evenhand.bus.connection import BROKER_ERRORS, Bus
from evenhand.errors import SetupError, UnavailableError
from evenhand.store import Store
from evenhand_cli.folder import located
from evenhand_cli.stores import current_store, existing_store

__all__ = ["OPERATOR", "existing_store", "run"]

T = TypeVar("T")

OPERATOR = "migrate"


def run(data: Path | None, action: Callable[[Store, Bus], Awaitable[T]]) -> T:
    settings = located(data)

    async def connected() -> T:
        with current_store(settings) as store:
            async with Bus(settings, OPERATOR) as bus:
                return await action(store, bus)

    try:
        return asyncio.run(connected())
    except NotFoundError:
        raise SetupError("The broker lacks a stream or a queue. Run `evenhand migrate`.") from None
    except BROKER_ERRORS as error:
        raise UnavailableError(f"The broker failed ({error}). Try `evenhand doctor`.") from None
