"""The OpenAPI and AsyncAPI documents, made from the code that they describe."""

import inspect
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter
from prometheus_client import CollectorRegistry
from pydantic import BaseModel, SecretStr
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from evenhand.answers import events as answers
from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.bus.permissions import SENDS
from evenhand.events import internal, reports
from evenhand.events.inbound import EVENT_TYPES
from evenhand.events.internal import Event
from evenhand.model.launch import Models
from evenhand.service import Context
from evenhand.service.access import Tokens
from evenhand.service.application import application
from evenhand.settings import Settings
from evenhand.store import Store, migrate, pseudonyms
from evenhand_cli import serving

WITH_ROUTES = ("ingest", "monitor", "reports")
_INTRODUCTION = (
    f"A platform publishes to `{topology.INBOX_SUBJECT}` and may consume "
    f"`{topology.NOTICES.subjects[0]}`. The other channels are Evenhand's own, and may change."
)
_DEAD_LETTER = {
    "summary": "A message that kept failing, as it was sent.",
    "headers": {
        "type": "object",
        "properties": {
            name: {"type": "string"} for name in ("Evenhand-Subject", "Evenhand-Reason")
        },
    },
}
_TOMBSTONE = {"summary": "Empty. Its subject names a store, and a student erased from it."}
_NOT_EVENTS: dict[str, dict[str, Any]] = {
    "EVENHAND_DEAD": {"DeadLetter": _DEAD_LETTER},
    "EVENHAND_TOMBSTONES": {"Tombstone": _TOMBSTONE},
}


def schemas_of(
    kinds: Iterable[type[BaseModel]], mode: JsonSchemaMode = "validation"
) -> tuple[dict[type, dict[str, Any]], dict[str, Any]]:
    """A reference to each kind's schema, and the schemas that those refer to."""
    references, found = models_json_schema(
        [(kind, mode) for kind in kinds], ref_template="#/components/schemas/{model}"
    )
    return {kind: reference for (kind, _), reference in references.items()}, found["$defs"]


async def openapi(names: tuple[str, ...] = WITH_ROUTES) -> dict[str, Any]:
    """The services are built on an empty store, and never started or connected."""
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings.load(
            nats_url=SecretStr("nats://unused.invalid"),
            database_url=SecretStr(f"sqlite:///{scratch}/empty.db"),
        )
        with closing(Store.of(settings)) as store:
            migrate.upgrade(store)
            pseudonyms.create_key(store)
            bus = Bus(settings, "openapi")
            context = Context(settings, bus, store, CollectorRegistry(), Models(settings))
            routers: list[APIRouter] = []
            for builders in serving.builders(names).values():
                for build in builders:
                    routers += (await build(context)).routers
            document = application(context, routers, Tokens()).openapi()
    if posting := document["paths"].get("/v1/events"):
        _describe_events(posting["post"], document["components"]["schemas"])
    return document


def _describe_events(operation: dict[str, Any], components: dict[str, Any]) -> None:
    """The route reads its body itself, so that one bad event does not reject the others."""
    references, schemas = schemas_of(EVENT_TYPES.values())
    components |= schemas
    components["Event"] = {"oneOf": list(references.values()), "required": ["type"]}
    event = {"$ref": "#/components/schemas/Event"}
    operation["requestBody"] = {
        "required": True,
        "content": {
            "application/json": {"schema": {"oneOf": [event, {"type": "array", "items": event}]}},
            "application/x-ndjson": {"schema": {"type": "string"}},
        },
    }


def asyncapi() -> dict[str, Any]:
    carried: dict[topology.Stream, list[type[BaseModel]]] = {s: [] for s in topology.STREAMS}
    carried[topology.INBOX] += EVENT_TYPES.values()
    carried[topology.OUTSIDE].append(internal.GradingRequested)
    for kind in sorted(set(_event_kinds()), key=lambda kind: kind.__name__):
        carried[_stream_of(kind)].append(kind)
    references, schemas = schemas_of(kind for kinds in carried.values() for kind in kinds)
    channels = {
        stream.name: _channel(stream, {k.__name__: {"payload": references[k]} for k in kinds})
        for stream, kinds in carried.items()
    }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Evenhand", "version": version("evenhand"), "description": _INTRODUCTION},
        "defaultContentType": "application/json",
        "servers": {"nats": {"host": "127.0.0.1:4222", "protocol": "nats"}},
        "channels": channels,
        "operations": dict(_operations()),
        "components": {"schemas": schemas},
    }


def _channel(stream: topology.Stream, messages: dict[str, Any]) -> dict[str, Any]:
    channel: dict[str, Any] = {
        "address": stream.subjects[0].replace(">", "{kind}.{student_key}"),
        "messages": _NOT_EVENTS.get(stream.name, messages),
    }
    if stream is not topology.INBOX:
        channel["parameters"] = {
            "kind": {"description": "The lane, purpose, queue or kind of event."},
            "student_key": {"description": "A keyed hash of the student's id."},
        }
    return channel


def _operations() -> Iterator[tuple[str, dict[str, Any]]]:
    def operation(action: str, stream: topology.Stream, summary: str) -> dict[str, Any]:
        channel = {"$ref": f"#/channels/{stream.name}"}
        return {"action": action, "channel": channel, "summary": summary}

    for service, subjects in SENDS.items():
        for subject in subjects:
            stream, said = topology.stream_of(subject), f"{service} publishes to {subject}"
            yield f"{service}-to-{subject.split('.')[1]}", operation("send", stream, said)
    for queue in topology.QUEUES:
        yield (
            queue.name,
            operation("receive", queue.stream, f"{queue.service} takes {queue.subject}"),
        )


def _event_kinds() -> Iterator[type[Event]]:
    for module in (answers, internal, reports):
        for kind in vars(module).values():
            if inspect.isclass(kind) and issubclass(kind, Event) and not inspect.isabstract(kind):
                yield kind


class _AnyEvent:
    """Stands in for an event's fields, which decide only the second word of its topic."""

    def __getattr__(self, _: str) -> "_AnyEvent":
        return self


def _stream_of(kind: type[Event]) -> topology.Stream:
    topic = inspect.getattr_static(kind, "topic").fget(_AnyEvent())
    return topology.stream_of(f"evenhand.{topic}")
