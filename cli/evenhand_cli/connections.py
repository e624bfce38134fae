"""Reaching the running service, the store and the broker that a command is meant for.

The store and the broker are imported when needed, as many commands only call a route.
"""

import asyncio
import getpass
import json
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from evenhand.client import Addresses, AsyncClient
from evenhand.errors import InputError, SetupError, UnavailableError
from evenhand.local.folder import Folder, located
from evenhand.settings import Settings
from evenhand.terminal import notes, out, plain

if TYPE_CHECKING:
    from evenhand.bus.connection import Bus
    from evenhand.store import Store

T = TypeVar("T")
OPERATOR = "migrate"
POLL_SECONDS = 0.5


def credentials(url: str | None, data: Path | None) -> tuple[str, str]:
    """The address and token to use. `up`'s own token is sent to `up` and nowhere else."""
    settings = Settings.load(data=data)
    folder = Folder(settings.data)
    own = folder.announced.get("url")
    url = (url or own or f"http://127.0.0.1:{settings.port}").rstrip("/")
    is_own = url.replace("//localhost:", "//127.0.0.1:") == own
    token = os.environ.get("EVENHAND_TOKEN") or (folder.read("token") if is_own else None)
    if not token:
        raise SetupError(f"Set EVENHAND_TOKEN to a token for {url}, or start `evenhand up`.")
    return url, token.strip()


def url_unless_store(url: str | None, data: Path | None) -> str | None:
    """For a command that can use either. The store comes first, as it needs no service to be up."""
    return url or (None if Settings.load(data=data).database_url else Addresses.load().url)


def existing_store(settings: Settings) -> "Store":
    from evenhand.store import Store

    if settings.database_url is None:
        raise SetupError(
            f"There is no store in {settings.data}. Name the data folder with --data, or set "
            "EVENHAND_DATABASE_URL."
        )
    store = Store.of(settings)
    if store.is_sqlite and not Path(file := str(store.engine.url.database)).exists():
        raise SetupError(f"There is no store at {file}. Check EVENHAND_DATABASE_URL.")
    return store


@contextmanager
def current_store(settings: Settings) -> Iterator["Store"]:
    """One whose schema is this version's."""
    from evenhand.store import migrate

    with closing(existing_store(settings)) as store:
        migrate.require_current(store)
        yield store


def with_store_and_bus(data: Path | None, action: Callable[["Store", "Bus"], Awaitable[T]]) -> T:
    from nats.js.errors import NotFoundError

    from evenhand.bus.connection import BROKER_ERRORS, Bus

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


def with_client(
    url: str | None, data: Path | None, action: Callable[[AsyncClient], Awaitable[T]]
) -> T:
    async def connected() -> T:
        async with AsyncClient(*credentials(url, data)) as client:
            return await action(client)

    return asyncio.run(connected())


async def ask(client: AsyncClient, method: str, path: str, body: Any = None, **query: Any) -> Any:
    """The route's answer. A refusal is raised in the server's own words."""
    response = await client.request(
        method,
        path,
        params={name: value for name, value in query.items() if value is not None},
        content=None if body is None else json.dumps(body),
        headers={"Content-Type": "application/json"},
    )
    if response.is_success:
        return response.json()
    said = f"{response.url} answered {response.status_code}."
    with suppress(ValueError, LookupError, TypeError):
        if isinstance(detail := response.json()["detail"], list):
            said = f"{detail[0]['loc'][-1]}: {detail[0]['msg']}."
        elif detail != response.reason_phrase:
            said = detail
    raise InputError(plain(said))


def operator() -> str | None:
    """Who to name in the log."""
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return None


def say(text: str) -> None:
    out.print(plain(text), soft_wrap=True)


def warn(warnings: list[str]) -> None:
    for warning in warnings:
        notes.print(f"Warning: {plain(warning)}", style="yellow")
