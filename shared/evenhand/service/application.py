"""The HTTP application that every service has: its own routes, health, metrics and refusals."""

import logging
import math
import time
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response, status
from fastapi.exception_handlers import http_exception_handler, request_validation_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from evenhand.errors import InputError, UnavailableError
from evenhand.html.pages import render
from evenhand.observability.tracing import Correlation
from evenhand.service import Context
from evenhand.service.access import MetricsAccess, Tokens, viewer
from evenhand.service.readiness import Readiness
from evenhand.validation import mistakes

_MEANINGS = {
    status.HTTP_400_BAD_REQUEST: "The body cannot be read.",
    status.HTTP_401_UNAUTHORIZED: "No valid token was sent.",
    status.HTTP_403_FORBIDDEN: "The token lacks this route's scope.",
    status.HTTP_404_NOT_FOUND: "There is no such thing.",
    status.HTTP_409_CONFLICT: "It cannot be done as things stand; `detail` says why.",
    status.HTTP_413_CONTENT_TOO_LARGE: "The body is over the size limit.",
    status.HTTP_415_UNSUPPORTED_MEDIA_TYPE: "The body's encoding is not one that is read.",
    status.HTTP_422_UNPROCESSABLE_CONTENT: "The request cannot be used; `detail` says why.",
    status.HTTP_429_TOO_MANY_REQUESTS: "Too much is being sent at once. Wait for `Retry-After`.",
    status.HTTP_503_SERVICE_UNAVAILABLE: "The broker or the store is away. Wait for `Retry-After`.",
}
_CONTENT = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}
log = logging.getLogger(__name__)
_SECONDS_BETWEEN_WARNINGS = 10


class RefusedPart(BaseModel):
    loc: list[str | int]
    msg: str
    type: str


class Refusal(BaseModel):
    detail: str | list[RefusedPart]


def refusals(*codes: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, for those that `describe` cannot tell from its shape."""
    return {code: {"description": _MEANINGS[code], "model": Refusal} for code in codes}


def describe(document: dict[str, Any]) -> None:
    """Add what any route can answer that has a token, a name in its path or a body."""
    schemas = document["components"]["schemas"]
    for stock in ("HTTPValidationError", "ValidationError"):  # `detail` may also be one sentence
        schemas.pop(stock, None)
    for path, operations in document["paths"].items():
        for operation in operations.values():
            own = operation["responses"]
            if "HTTPValidationError" in str(own.get("422")):
                del own["422"]
            codes = [401, 403, 422, 503] * ("security" in operation)
            codes += [404] * ("{" in path) + [400, 413] * ("requestBody" in operation)
            usual = {str(n): {"description": _MEANINGS[n], "content": _CONTENT} for n in codes}
            operation["responses"] = dict(sorted((usual | own).items()))


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        describe(document := super().openapi())
        return document


def application(
    context: Context, routers: Iterable[APIRouter], tokens: Tokens, service: str = "ingest"
) -> FastAPI:
    readiness = Readiness(context, service)
    # The stock documentation pages load scripts from other sites, so only the JSON is served.
    app = _Application(title="Evenhand", version=version("evenhand"), docs_url=None, redoc_url=None)
    app.state.tokens, app.state.metrics_access = tokens, MetricsAccess.load()
    app.add_middleware(Correlation)
    for router in (*routers, _operations(context, readiness)):
        app.include_router(router)

    warned_at = -math.inf

    @app.exception_handler(UnavailableError)
    async def unavailable(request: Request, error: UnavailableError) -> Response:
        nonlocal warned_at
        if request.url.path != "/readyz":
            readiness.note(error)
        if time.monotonic() - warned_at >= _SECONDS_BETWEEN_WARNINGS:
            warned_at = time.monotonic()
            log.warning("Requests are answered with 503: %s", error)
        wait = {"Retry-After": str(math.ceil(error.retry_after or 2))}
        return JSONResponse({"detail": str(error)}, status.HTTP_503_SERVICE_UNAVAILABLE, wait)

    @app.exception_handler(InputError)
    async def unusable(_: Request, error: InputError) -> Response:
        return JSONResponse({"detail": str(error)}, status.HTTP_422_UNPROCESSABLE_CONTENT)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        plain = [{**m.found, "loc": m.place, "msg": m.said} for m in mistakes(error.errors())]
        error = RequestValidationError(plain)
        try:
            return await request_validation_exception_handler(request, error)
        except ValueError:  # JSON cannot repeat a NaN, or half of a surrogate pair
            said = [{name: own[name] for name in ("type", "loc", "msg")} for own in error.errors()]
            return JSONResponse({"detail": said}, status.HTTP_422_UNPROCESSABLE_CONTENT)

    @app.exception_handler(status.HTTP_404_NOT_FOUND)
    async def missing(request: Request, error: HTTPException) -> Response:
        in_a_browser = "text/html" in request.headers.get("Accept", "")
        if in_a_browser and not request.url.path.startswith("/v1/"):
            return HTMLResponse(render("evenhand.html", "missing.html"), error.status_code)
        return await http_exception_handler(request, error)

    return app


def _operations(context: Context, readiness: Readiness) -> APIRouter:
    router = APIRouter(tags=["operations"])

    @router.get("/healthz")
    async def alive() -> dict[str, str]:
        """The process is running."""
        return {"status": "ok"}

    @router.get("/readyz", responses=refusals(503))
    async def ready() -> dict[str, str]:
        """The broker answers, the store can be written to, and no provider fails every request."""
        if lack := await readiness.lack():
            raise UnavailableError(lack)
        return {"status": "ok"}

    @router.get(
        "/metrics",
        dependencies=[viewer],
        response_class=Response,
        responses={200: {"content": {"text/plain": {}}}, **refusals(401, 503)},
    )
    def metrics() -> Response:
        """Prometheus metrics. They need a token only if `EVENHAND_METRICS_TOKEN` is set."""
        # This runs in a worker thread, so collectors may block.
        return Response(generate_latest(context.registry), media_type=CONTENT_TYPE_LATEST)

    return router
