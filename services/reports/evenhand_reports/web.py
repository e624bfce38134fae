"""What the pages and the API share: templates, security headers, and a limit on request size."""

import base64
import hashlib
from collections.abc import Callable, Coroutine
from importlib.resources import files
from typing import Any

from fastapi import HTTPException, Request, Response, status
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute
from markupsafe import Markup
from starlette.types import Message
from typing_extensions import override

from evenhand.html.pages import render

_STYLE = "".join(
    (files(package) / "templates" / name).read_text(encoding="utf-8")
    for package, name in (("evenhand.html", "page.css"), ("evenhand_reports", "style.css"))
)
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()

PRIVATE = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # a report's address is its key
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def page(template: str, status_code: int = status.HTTP_200_OK, /, **values: Any) -> Response:
    style = Markup(_STYLE)  # noqa: S704 (our own files)
    text = render("evenhand_reports", template, style=style, **values)
    return HTMLResponse(text, status_code, PRIVATE)


def see(location: str) -> Response:
    return RedirectResponse(location, status.HTTP_303_SEE_OTHER, PRIVATE)


async def form_of(request: Request) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    async with request.form(max_files=0) as form:
        for name, value in form.multi_items():
            fields.setdefault(name, []).append(str(value))
    return fields


class SmallBodies(APIRoute):
    """FastAPI reads a whole body before it checks a token, so the size is checked as it comes."""

    largest = 64 * 1024

    @override
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def bounded(request: Request) -> Response:
            size = 0

            async def receive() -> Message:
                nonlocal size
                message = await request.receive()
                size += len(message.get("body", b""))
                if size > self.largest:
                    raise HTTPException(
                        status.HTTP_413_CONTENT_TOO_LARGE,
                        f"The body is over {self.largest} bytes.",
                    )
                return message

            return await handle(Request(request.scope, receive))

        return bounded


class CaseForms(SmallBodies):
    """A case's form holds the reading of every whiteboard, changed or not."""

    largest = 1024 * 1024
