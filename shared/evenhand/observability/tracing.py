"""Following a piece of work across services: a correlation id always, and traces on request.

Spans are named for a route's template or a queue. The stock instrumentations are not used, because
they record paths, subjects and exception messages, which can identify or quote a student.
"""

import os
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evenhand.observability import logs

CORRELATION_HEADER = "Evenhand-Correlation-Id"
REQUEST_HEADER = "X-Request-Id"

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
_UNTRACED = ("/healthz", "/readyz", "/metrics")
_PLAIN_ID = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_propagator = TraceContextTextMapPropagator()
# Not the global provider: FastAPI and litellm would add spans of their own to that one.
_tracers: list[trace.Tracer] = []


@contextmanager
def exporting(service: str) -> Iterator[None]:
    """Send spans over OTLP/HTTP for the length of the block, if the environment names where."""
    if not any(map(os.environ.get, _ENDPOINTS)):
        yield
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    name = os.environ.get("OTEL_SERVICE_NAME") or f"evenhand-{service}"
    provider = TracerProvider(resource=Resource.create({"service.name": name}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    _tracers.append(tracer := provider.get_tracer("evenhand"))
    try:
        yield
    finally:
        _tracers.remove(tracer)
        provider.shutdown()


def is_exporting() -> bool:
    return bool(_tracers)


def calling(name: str) -> AbstractContextManager[trace.Span]:
    """Around a call to another system, as part of the work in hand."""
    return _span(name, trace.SpanKind.CLIENT, None)


def carried() -> dict[str, str]:
    """Headers that tie a message to the work that is publishing it."""
    headers = {CORRELATION_HEADER: found} if (found := logs.correlation_id()) else {}
    if _tracers:
        _propagator.inject(headers)
    return headers


@contextmanager
def handling(queue: str, headers: Mapping[str, str] | None) -> Iterator[None]:
    """Around the handling of a message that came with `headers`."""
    headers = headers or {}
    with (
        logs.correlated(_usable(headers.get(CORRELATION_HEADER))),
        _span(f"process {queue}", trace.SpanKind.CONSUMER, headers) as span,
    ):
        span.set_attributes({"messaging.system": "nats", "messaging.consumer.group.name": queue})
        yield


class Correlation:
    """ASGI middleware: takes the caller's request id or makes one, and answers with it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _UNTRACED:
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        request_id = _usable(headers.get(REQUEST_HEADER))
        with logs.correlated(request_id), _span("HTTP", trace.SpanKind.SERVER, headers) as span:

            async def answer(message: Message) -> None:
                if message["type"] == "http.response.start":
                    MutableHeaders(scope=message)[REQUEST_HEADER] = request_id
                    span.set_attribute("http.response.status_code", message["status"])
                    if route := getattr(scope.get("route"), "path", None):
                        span.update_name(f"{scope['method']} {route}")
                await send(message)

            await self._app(scope, receive, answer)


def _usable(offered: str | None) -> str:
    return offered if offered and _PLAIN_ID.fullmatch(offered) else secrets.token_hex(16)


@contextmanager
def _span(
    name: str, kind: trace.SpanKind, headers: Mapping[str, str] | None
) -> Iterator[trace.Span]:
    if not _tracers:
        yield trace.INVALID_SPAN
        return
    with _tracers[-1].start_as_current_span(
        name,
        None if headers is None else _propagator.extract(headers),
        kind,
        {"evenhand.correlation_id": logs.correlation_id() or ""},
        record_exception=False,
        set_status_on_exception=False,
    ) as span:
        try:
            yield span
        except Exception as error:
            span.set_status(trace.StatusCode.ERROR, type(error).__name__)
            raise
