"""An operator's requests to the running services."""

import asyncio
import getpass
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from evenhand.client import AsyncClient
from evenhand.errors import InputError
from evenhand_cli import api
from evenhand_cli.terminal import notes, out, plain

T = TypeVar("T")

POLL_SECONDS = 0.5


def run(url: str | None, data: Path | None, action: Callable[[AsyncClient], Awaitable[T]]) -> T:
    async def connected() -> T:
        async with AsyncClient(*api.credentials(url, data)) as client:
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
