"""Pausing through the store, which works while every service is down; or through `--url`."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from evenhand.client import AsyncClient
from evenhand.store import pause
from evenhand_cli import api
from evenhand_cli.folder import located
from evenhand_cli.stores import current_store
from evenhand_cli.terminal import out, plain


def begin(reason: str | None, url: str | None, data: Path | None) -> None:
    if url:
        begun = asyncio.run(_over_http("PUT", url, data, json={"reason": reason}))
    else:
        begun = _in_store(lambda db: pause.begin(db, reason), data)
    out.print(f"Scores are paused {_since(begun)}", soft_wrap=True)
    out.print("Events keep queueing. `evenhand resume` releases them.")


def end(url: str | None, data: Path | None) -> None:
    ended = asyncio.run(_over_http("DELETE", url, data)) if url else _in_store(pause.end, data)
    if ended.paused:
        out.print(f"Scores are flowing again. They were paused {_since(ended)}", soft_wrap=True)
    else:
        out.print("Scores were not paused.")


def show(url: str | None, data: Path | None) -> None:
    found = asyncio.run(_over_http("GET", url, data)) if url else _in_store(pause.current, data)
    said = f"Scores are paused {_since(found)}" if found.paused else "Scores are not paused."
    out.print(said, soft_wrap=True)


def _since(found: pause.Pause) -> str:
    why = f": {plain(found.reason)}" if found.reason else "."
    return f"since {found.since:%Y-%m-%d %H:%M} UTC{why}"


def _in_store(change: Callable[[sa.Connection], pause.Pause], data: Path | None) -> pause.Pause:
    with current_store(located(data)) as store, store.transaction(writes=True) as connection:
        return change(connection)


async def _over_http(method: str, url: str, data: Path | None, **body: Any) -> pause.Pause:
    async with AsyncClient(*api.credentials(url, data)) as client:
        return pause.Pause.model_validate(await client.json(method, "/v1/pause", **body))
