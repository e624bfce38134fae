"""The OpenAPI document: every service's routes, as one address presents them."""

import tempfile
from contextlib import closing
from typing import Any

from fastapi import APIRouter
from prometheus_client import CollectorRegistry
from pydantic import SecretStr

from evenhand.bus.connection import Bus
from evenhand.events.inbound import EVENT_TYPES
from evenhand.model.launch import Models
from evenhand.service import Context
from evenhand.service.access import Tokens
from evenhand.service.application import application
from evenhand.settings import Settings
from evenhand.store import Store, migrate, pseudonyms
from evenhand_cli import services
from evenhand_cli.specifications.schemas import schemas_of

WITH_ROUTES = ("ingest", "monitor", "reports")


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
            for builders in services.builders(names).values():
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
