"""A client for Evenhand's HTTP routes."""

import asyncio
import json
import os
from collections import deque
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from evenhand.errors import InputError, SetupError, UnavailableError
from evenhand.settings import Settings
from evenhand_cli.folder import Folder

_BATCH_EVENTS = 500
_BATCH_BYTES = 2**20
_TRIES = 6
_POLL_SECONDS = 0.3
_POLLED_AT_ONCE = 32


class Api:
    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client

    async def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Waits out a 503 or a lost connection; every route is safe to call twice."""
        url = self._client.base_url
        for tries in range(1, _TRIES + 1):
            try:
                response = await self._client.request(method, path, **options)
            except httpx.TransportError as error:
                problem = f"Nothing answers at {url} ({type(error).__name__}). Is Evenhand up?"
                pause = 0.2 * tries
            else:
                if response.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                    raise SetupError(f"{url} refused the token. Set EVENHAND_TOKEN.")
                if not response.is_server_error and response.status_code != 429:  # noqa: PLR2004
                    return response
                problem = f"{url} answered {response.status_code}: {response.text[:200]}"
                wait = response.headers.get("Retry-After", "")
                pause = float(wait) if wait.isdigit() else tries
            await asyncio.sleep(pause)
        raise UnavailableError(problem)

    async def json(self, method: str, path: str, **options: Any) -> Any:
        response = await self.request(method, path, **options)
        if not response.is_success:
            raise InputError(
                f"{response.url} answered {response.status_code}: {response.text[:300]}"
            )
        return response.json()

    async def send(self, events: Sequence[Any]) -> dict[str, Any]:
        """The sum of the answers to `POST /v1/events`; indexes count from the first event."""
        total: dict[str, Any] = {"accepted": 0, "duplicates": 0, "rejected": []}
        for start, lines in _batches(events):
            response = await self.request("POST", "/v1/events", content=f"[{','.join(lines)}]")
            if response.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                reason = "larger than the server takes"
                tally: Any = {
                    "rejected": [{"index": i, "reason": reason} for i in range(len(lines))]
                }
            elif response.status_code in (HTTPStatus.ACCEPTED, HTTPStatus.UNPROCESSABLE_ENTITY):
                tally = response.json()
            else:
                raise SetupError(f"{response.url} answered {response.status_code}. Is it ingest?")
            total["accepted"] += tally.get("accepted", 0)
            total["duplicates"] += tally.get("duplicates", 0)
            total["rejected"] += [{**r, "index": start + r["index"]} for r in tally["rejected"]]
        return total

    async def results(
        self, ids: Sequence[str], kind: str = "sessions"
    ) -> AsyncIterator[dict[str, Any]]:
        """The result of each session, or of each of the `answers`, as it stops being `pending`."""
        waiting = deque(dict.fromkeys(ids))
        while waiting:
            # The oldest are the likeliest to be done, but a few stuck ones must not hide the rest.
            asked = [waiting.popleft() for _ in range(min(_POLLED_AT_ONCE, len(waiting)))]
            pending = []
            for name in asked:
                path = f"/v1/{kind}/{quote(name, safe='')}"
                if (result := await self.json("GET", path))["status"] == "pending":
                    pending.append(name)
                else:
                    yield result
            if len(pending) < len(asked):
                waiting.extendleft(reversed(pending))
            else:
                waiting.extend(pending)
                await asyncio.sleep(_POLL_SECONDS)


@asynccontextmanager
async def connected(url: str, token: str) -> AsyncIterator[Api]:
    try:
        address = httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL:
        raise InputError(f"{url} is not an address such as http://127.0.0.1:8000.") from None
    if not token.isascii():
        raise InputError("A token can hold ASCII characters only.")
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    local = address.host in ("127.0.0.1", "localhost", "::1")  # no proxy reaches these
    async with httpx.AsyncClient(
        base_url=address, headers=headers, timeout=120, trust_env=not local
    ) as client:
        yield Api(client)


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


def _batches(events: Sequence[Any]) -> Iterator[tuple[int, list[str]]]:
    lines: list[str] = []
    start = size = 0
    for index, event in enumerate(events):
        line = json.dumps(event, default=str)
        if lines and (len(lines) == _BATCH_EVENTS or size + len(line) > _BATCH_BYTES):
            yield start, lines
            lines, start, size = [], index, 0
        lines.append(line)
        size += len(line)
    if lines:
        yield start, lines
