"""The AsyncAPI document: a channel for each stream, and who sends to it or takes from it."""

import inspect
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel

from evenhand.answers import events as answers
from evenhand.bus import topology
from evenhand.bus.permissions import SENDS
from evenhand.events import internal, reports
from evenhand.events.inbound import EVENT_TYPES
from evenhand.events.internal import Event
from evenhand_cli.specifications.schemas import schemas_of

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
