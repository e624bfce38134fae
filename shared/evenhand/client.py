"""Clients of Evenhand's HTTP routes. Both wait out a 429, a 5xx or a lost connection."""

import asyncio
import json
import weakref
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from http import HTTPStatus
from typing import Any, Self, cast
from urllib.parse import quote

import httpx
from anyio.from_thread import start_blocking_portal
from pydantic import BaseModel, Field
from pydantic_core import to_json
from typing_extensions import TypedDict

from evenhand.assessment import OUR_GRADER
from evenhand.errors import InputError, SetupError, UnavailableError
from evenhand.fairness.report import FairnessReport
from evenhand.settings import Environment

Event = Mapping[str, Any] | BaseModel

_BATCH_EVENTS = 500
_BATCH_BYTES = 2**20
_TRIES = 6
_POLL_SECONDS = 0.3
_POLLED_AT_ONCE = 32
_INGEST_ROUTES = tuple(
    f"/v1/{name}" for name in ("events", "sessions", "scores", "items", "answers", "pause")
)


class Addresses(Environment):
    url: str | None = Field(
        default=None, description="The address that commands call, unless `--url` gives another."
    )
    ingest_url: str | None = Field(
        default=None,
        description="Where commands send events, if `EVENHAND_URL` reaches only the monitor.",
    )

    def of_ingest(self, url: str) -> str:
        """Empty unless `url` is the one that it goes with, as a token must not go elsewhere."""
        paired = self.ingest_url and self.url and self.url.rstrip("/") == url.rstrip("/")
        return str(_address(self.ingest_url or "")).rstrip("/") if paired else ""


class Rejection(TypedDict):
    index: int
    reason: str


class SendResult(TypedDict):
    accepted: int
    duplicates: int
    rejected: list[Rejection]


class SessionResult(TypedDict, total=False):
    """The fields that most callers read. `score` is None unless `status` is `graded`."""

    session_id: str
    status: str
    score: float | None
    reason: str | None
    level: str | None
    interval: dict[str, float] | None
    observations: list[dict[str, Any]]
    images: dict[str, int]


class AsyncClient:
    """Use as `async with AsyncClient(url, token=token) as client`."""

    def __init__(self, url: str | httpx.AsyncClient, token: str = "") -> None:
        """An httpx client may stand for the address, with its own headers, proxy or transport."""
        self._client = url if isinstance(url, httpx.AsyncClient) else _http(url, token)
        self._ingest = Addresses.load().of_ingest(url) if isinstance(url, str) else ""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._client.aclose()

    async def send(
        self, events: Iterable[Event], *, backfill: bool = False, update: bool = False
    ) -> SendResult:
        """Post any number of events in batches. A rejection's index counts from the first.

        `backfill` work gives way to live work and notifies nobody. With `update`, an event that
        differs from the one with its key corrects it.
        """
        how = {name: "true" for name, on in (("backfill", backfill), ("update", update)) if on}
        total: SendResult = {"accepted": 0, "duplicates": 0, "rejected": []}
        for start, lines in _batches(events):
            response = await self.request(
                "POST", "/v1/events", params=how, content=f"[{','.join(lines)}]"
            )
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
            total["rejected"] += [r | {"index": start + r["index"]} for r in tally["rejected"]]
        return total

    async def session(self, session_id: str, *, wait: bool = False) -> SessionResult:
        """With `wait`, once it is no longer `pending`."""
        while True:
            result: SessionResult = await self.json("GET", _path("sessions", session_id))
            if not wait or result["status"] != "pending":
                return result
            await asyncio.sleep(_POLL_SECONDS)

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
                if (result := await self.json("GET", _path(kind, name)))["status"] == "pending":
                    pending.append(name)
                else:
                    yield result
            if len(pending) < len(asked):
                waiting.extendleft(reversed(pending))
            else:
                waiting.extend(pending)
                await asyncio.sleep(_POLL_SECONDS)

    async def fairness(
        self, grader: str = OUR_GRADER, filters: Mapping[str, str] | None = None
    ) -> FairnessReport:
        """`filters`, such as `{"subject": "Geometry"}`, need the `analyse` scope."""
        asked = {**(filters or {}), "grader": grader}
        report = await self.json("GET", "/v1/fairness", params=asked)
        return cast("FairnessReport", report)

    async def progress_report(self, student_id: str) -> dict[str, Any]:
        return dict(await self.json("GET", f"{_path('students', student_id)}/report"))

    async def erase(self, student_id: str) -> dict[str, Any]:
        return dict(await self.json("DELETE", _path("students", student_id)))

    async def json(self, method: str, path: str, **options: Any) -> Any:
        """Any route's answer. One that is no success raises `InputError`."""
        response = await self.request(method, path, **options)
        if not response.is_success:
            raise InputError(f"{response.url} answered {response.status_code}: {_why(response)}")
        return response.json()

    async def request(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Tried up to six times, as `Retry-After` says; every route is safe to call twice."""
        elsewhere = self._ingest if path.startswith(_INGEST_ROUTES) else ""
        url = elsewhere or self._client.base_url
        for tries in range(1, _TRIES + 1):
            try:
                response = await self._client.request(method, elsewhere + path, **options)
            except httpx.TransportError as error:
                problem = f"Nothing answers at {url} ({type(error).__name__}). Is Evenhand up?"
                pause = 0.2 * tries
            else:
                status = response.status_code
                if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                    why = f" {_why(response)}" * (status == HTTPStatus.FORBIDDEN)
                    raise SetupError(f"{url} refused the token.{why} Set EVENHAND_TOKEN.")
                if not response.is_server_error and status != HTTPStatus.TOO_MANY_REQUESTS:
                    return response
                problem = f"{url} answered {status}: {response.text[:200]}"
                wait = response.headers.get("Retry-After", "")
                pause = float(wait) if wait.isdigit() else tries
            await asyncio.sleep(pause * (tries < _TRIES))
        raise UnavailableError(problem, pause)


class Client:
    """`AsyncClient` for code that does not await. It works inside a notebook's event loop too."""

    def __init__(self, url: str, token: str) -> None:
        self._client, self._stack = AsyncClient(url, token), ExitStack()
        self._call = self._stack.enter_context(start_blocking_portal()).call
        self._stack.callback(self._call, self._client.aclose)
        weakref.finalize(self, self._stack.close)  # else one that is never closed hangs the exit

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: Any) -> None:  # noqa: PYI036 (handed on)
        self._stack.__exit__(*raised)

    def close(self) -> None:
        self._stack.close()

    def send(
        self, events: Iterable[Event], *, backfill: bool = False, update: bool = False
    ) -> SendResult:
        return self._call(partial(self._client.send, events, backfill=backfill, update=update))

    def session(self, session_id: str, *, wait: bool = False) -> SessionResult:
        result: SessionResult = self._call(partial(self._client.session, session_id, wait=wait))
        return result

    def fairness(
        self, grader: str = OUR_GRADER, filters: Mapping[str, str] | None = None
    ) -> FairnessReport:
        return self._call(self._client.fairness, grader, filters)

    def progress_report(self, student_id: str) -> dict[str, Any]:
        return self._call(self._client.progress_report, student_id)

    def erase(self, student_id: str) -> dict[str, Any]:
        return self._call(self._client.erase, student_id)

    def json(self, method: str, path: str, **options: Any) -> Any:
        return self._call(partial(self._client.json, method, path, **options))


def _address(url: str) -> httpx.URL:
    try:
        return httpx.URL(url if "://" in url else f"http://{url}")
    except httpx.InvalidURL:
        raise InputError(f"{url} is not an address such as http://127.0.0.1:8000.") from None


def _http(url: str, token: str) -> httpx.AsyncClient:
    address = _address(url)
    if not (token and token.isascii()):
        raise InputError("A token is needed, and can hold ASCII characters only.")
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    local = address.host in ("127.0.0.1", "localhost", "::1")  # no proxy reaches these
    return httpx.AsyncClient(base_url=address, headers=headers, timeout=120, trust_env=not local)


def _why(response: httpx.Response) -> str:
    """The route's own words, without their JSON."""
    try:
        detail = response.json()["detail"]
        if isinstance(detail, str):
            return detail
        return "; ".join(f"{problem['loc'][-1]}: {problem['msg']}" for problem in detail)
    except (ValueError, LookupError, TypeError):
        return response.text[:300]


def _path(kind: str, name: str) -> str:
    return f"/v1/{kind}/{quote(name, safe='')}"


def _batches(events: Iterable[Event]) -> Iterator[tuple[int, list[str]]]:
    lines: list[str] = []
    start = size = 0
    for index, event in enumerate([events] if isinstance(events, Mapping | BaseModel) else events):
        if isinstance(event, BaseModel):
            line = to_json(event, exclude_none=True).decode()
        else:
            line = json.dumps(event, default=str)
        if lines and (len(lines) == _BATCH_EVENTS or size + len(line) > _BATCH_BYTES):
            yield start, lines
            lines, start, size = [], index, 0
        lines.append(line)
        size += len(line)
    if lines:
        yield start, lines
