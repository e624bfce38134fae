"""Reaching the store and the broker from a command."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from nats.js.errors import NotFoundError

from evenhand.bus.connection import BROKER_ERRORS, Bus
from evenhand.errors import SetupError, UnavailableError
from evenhand.settings import Settings
from evenhand.store import Store, migrate
from evenhand_cli.folder import located

T = TypeVar("T")

OPERATOR = "migrate"


def existing_store(settings: Settings) -> Store:
    if settings.database_url is None:
        raise SetupError(
            f"There is no store in {settings.data}. Name the data folder with --data, or set "
            "EVENHAND_DATABASE_URL."
        )
    store = Store.of(settings)
    if store.is_sqlite and not Path(file := str(store.engine.url.database)).exists():
        raise SetupError(f"There is no store at {file}. Check EVENHAND_DATABASE_URL.")
    return store


def run(data: Path | None, action: Callable[[Store, Bus], Awaitable[T]]) -> T:
    settings = located(data)

    async def connected() -> T:
        with closing(existing_store(settings)) as store:
            migrate.require_current(store)
            async with Bus(settings, OPERATOR) as bus:
                return await action(store, bus)

    try:
        return asyncio.run(connected())
    except NotFoundError:
        raise SetupError("The broker lacks a stream or a queue. Run `evenhand migrate`.") from None
    except BROKER_ERRORS as error:
        raise UnavailableError(f"The broker failed ({error}). Try `evenhand doctor`.") from None
