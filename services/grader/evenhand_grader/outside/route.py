"""A grader behind an HTTP route: what it is sent, and telling its outage from one failure."""

import asyncio
import hashlib
import json
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from http import HTTPStatus
from typing import Any

import httpx

from evenhand.assessment import Usage
from evenhand.assessment.graders import PLACEHOLDER, DeclaredGrader, with_each_text
from evenhand.bus.queued_work import QueuedWork, SetBackError
from evenhand.errors import JudgementError, ModelUnavailableError, SetupError
from evenhand.events.internal import GradingRequested, Work, now
from evenhand.model import Reply
from evenhand.model.failures import seconds_to_wait
from evenhand.model.pacing import CallLimiter
from evenhand.model.stalls import Stalls
from evenhand.transcript import Turn

USUAL_BODY = {"session_id": "{{session_id}}", "messages": "{{messages}}"}
Meter = Callable[[], Awaitable[None]]
"""Counts a call before it is made, or raises `UnavailableError` if none is left."""
LARGEST_REPLY = 2**20
_TRIES = 3
_PAUSE_SECONDS = 0.25
_LONGEST_RETRY_AFTER = 60
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_ABOUT_THE_SESSION = (400, 413, 422)
_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]+: [ -~]*", re.ASCII)
_CONTROL = (Turn(role="tutor", text="What is 6 * 7?"), Turn(role="student", text="6 * 7 = 42"))


def fields_of(request: GradingRequested) -> dict[str, Any]:
    """A twin has an id of its own: under the session's, it could be cached or kept as the score."""
    work, turns = request.work, [turn for turn in request.turns if turn.text]
    messages = [{"role": turn.role, "text": turn.text} for turn in turns]
    own_id = hashlib.sha256(json.dumps([work.id, messages]).encode()).hexdigest()[:32]
    return {
        "session_id": work.session_id if work.purpose == "live" else own_id,
        "messages": messages,
        # One line a turn, so that a student cannot write a line of the tutor's.
        "transcript": "\n".join(f"{t.role.title()}: {' '.join(t.text.split())}" for t in turns),
        "subject": work.course,
        "concept": request.concept,
        "problems": [
            {**problem.model_dump(), "turn": number}
            for number, turn in enumerate(turns, start=1)
            for problem in turn.problems
        ],
    }


def filled(template: Any, fields: Mapping[str, Any]) -> Any:
    """A placeholder that stands alone keeps its type."""

    def fill(text: str) -> Any:
        alone = PLACEHOLDER.fullmatch(text)
        return fields[alone[1]] if alone else filled_text(text, fields)

    return with_each_text(template, fill)


def filled_text(template: str, fields: Mapping[str, Any]) -> str:
    """In one pass, so that a placeholder in a student's words stays as they wrote it."""

    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value or ""

    return PLACEHOLDER.sub(lambda found: text(fields[found[1]]), template)


class _CallFailedError(Exception):
    """It is not yet known whether the grader fails on this session or on all."""


class GraderRoute:
    def __init__(self, name: str, declared: DeclaredGrader, meter: Meter) -> None:
        self._name, self._declared, self._meter = name, declared, meter
        self._url = _address(name, declared.url or "")
        self._headers = httpx.Headers({"Content-Type": "application/json"})
        for header, value in declared.headers.items():
            if not _HEADER.fullmatch(f"{header}: {value}"):
                raise SetupError(f"The header {header!r} of the grader {name!r} is not ASCII text.")
            self._headers[header] = value.strip()
        self._headers["Accept-Encoding"] = "identity"  # a size limit needs the true size
        self._certificates = httpx.create_ssl_context()
        self._gate = CallLimiter(declared.concurrency)
        self._stalls = Stalls(f"The grader {name!r}", self._gate, declared.timeout)
        self._not_before = self._answered_at = float("-inf")

    async def reply(self, request: GradingRequested, queued: QueuedWork | None) -> Reply:
        """A failure is laid to the session only if it recurs while other requests are answered."""
        live = request.work.purpose == "live"
        for tries in range(2 if queued and queued.has_failed else 1, _TRIES + 1):
            try:
                async with (
                    self._gate.place(live=live),
                    self._stalls.watching("", partial(self._control, request), queued),
                ):
                    return await self._call(request, queued)
            except _CallFailedError as error:
                failure, failed_at = str(error), time.time()
            if queued:
                queued.note_delay()
            # Its other tries wait in the queue, where they hold up no fresh work.
            steps_back = queued and not queued.has_failed
            await asyncio.sleep(0 if steps_back else _PAUSE_SECONDS * tries)
            if self._answered_at < failed_at:
                async with self._gate.place(live=live):
                    await self._control(request)
            if steps_back:
                raise SetBackError(f"The grader {self._name!r} {failure}, but answers others.")
        raise JudgementError(f"the grader {failure}")

    async def _control(self, request: GradingRequested) -> bool:
        """Raises unless a made-up session is answered."""
        work = Work(session_id="", ended_at=now(), purpose="probe", parent=request.work.id)
        try:
            await self._call(GradingRequested(student_key="control", work=work, turns=_CONTROL))
        except JudgementError:
            pass  # it is there, and has read the request
        except _CallFailedError as error:
            raise self._away(str(error)) from None
        return True

    async def _call(self, request: GradingRequested, queued: QueuedWork | None = None) -> Reply:
        body = filled(self._declared.body or USUAL_BODY, fields_of(request))
        if (pause := self._not_before - time.monotonic()) > 0:
            raise self._away("asked for a pause", pause)
        await self._meter()
        if queued:
            await queued.require_unerased()
        try:
            async with asyncio.timeout(self._declared.timeout):
                return await self._post(body)
        except (httpx.ConnectError, httpx.ProxyError):
            raise self._away("cannot be reached") from None
        except TimeoutError:
            raise _CallFailedError(f"gave no reply in {self._declared.timeout:g} s") from None
        except httpx.HTTPError as error:  # its message may hold the address, and so a key
            raise _CallFailedError(f"broke off ({type(error).__name__})") from None

    async def _post(self, body: Any) -> Reply:
        """No redirect is followed: a transcript goes to the address in the file alone."""
        content = json.dumps(body, default=str).encode()
        local = self._url.host in ("localhost", "127.0.0.1", "::1")  # no proxy could reach it
        async with (
            httpx.AsyncClient(verify=self._certificates, timeout=None, trust_env=not local) as http,  # noqa: S113 (the caller's covers the whole call)
            http.stream("POST", self._url, content=content, headers=self._headers) as response,
        ):
            self._check(response.status_code, response.headers)
            read = bytearray()
            async for chunk in response.aiter_bytes():
                read += chunk
                if len(read) > LARGEST_REPLY:
                    raise JudgementError("the grader's reply is over 1 MiB")
        price = self._declared.usd_per_call
        usage = Usage(calls=1, cost_usd=price or 0, unpriced_calls=int(price is None))
        return Reply(text=read.decode("utf-8-sig", "replace"), usage=usage)

    def _check(self, status: int, headers: Mapping[str, str]) -> None:
        said = f"answered {status}"
        if status in _BUSY:
            if (pause := seconds_to_wait(headers)) is not None:
                pause = min(max(pause, 0.1), _LONGEST_RETRY_AFTER)
                self._not_before = max(self._not_before, time.monotonic() + pause)
            busy = self._away(said, pause)
            if pause is None and status == HTTPStatus.SERVICE_UNAVAILABLE:
                busy.answered_at = self._answered_at  # a gateway says this of a crash as well
            raise busy
        if not (httpx.codes.is_success(status) or status in _ABOUT_THE_SESSION):
            raise _CallFailedError(said)
        self._answered_at = time.time()
        if status in _ABOUT_THE_SESSION:
            raise JudgementError(f"the grader {said}")

    def _away(self, what: str, pause: float | None = None) -> ModelUnavailableError:
        return ModelUnavailableError(f"The grader {self._name!r} {what}.", pause)


def _address(name: str, written: str) -> httpx.URL:
    try:
        url = httpx.URL(written)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) >= 2**16:
        raise SetupError(f"The `url` of the grader {name!r} is not an http or https address.")
    return url
