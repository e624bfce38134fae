"""Incidents and explanations: their routes, their metric and their upkeep."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query, status
from prometheus_client import Metric
from prometheus_client.registry import Collector
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from evenhand.assessment import OUR_GRADER
from evenhand.errors import InputError
from evenhand.events.inbound import Id, Label, Text
from evenhand.events.internal import now
from evenhand.probes.battery import ProbeSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import require
from evenhand.service.application import refusals
from evenhand.store import incidents
from evenhand.store.tables.incidents import incidents as table
from evenhand_monitor.analyses.gaps.watch import Watch
from evenhand_monitor.analyses.incidents.tracking import IncidentTracker
from evenhand_monitor.records import incidents as records
from evenhand_monitor.records.incidents import IncidentRecord

_REVIEW_SECONDS = 10
_A_RETRY = timedelta(minutes=1)
_HISTORY_PATIENCE = 1

Words = Annotated[Text, AfterValidator(str.strip), Field(min_length=1, max_length=4000)]


class Signed(BaseModel):
    who: Id
    text: Words | None = None


class Remark(Signed):
    text: Words


class ExplanationQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    grader: Label = OUR_GRADER


class IncidentQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    open: bool | None = None
    grader: str | None = None


class IncidentList(BaseModel):
    incidents: list[IncidentRecord]


class IncidentMetrics(Collector):
    def __init__(self, tracker: IncidentTracker) -> None:
        self._desk = tracker

    def collect(self) -> Iterator[Metric]:
        metric = Metric(
            "evenhand_incident", "The number of a group's newest open incident.", "gauge"
        )
        newest = {(own.grader, own.by, own.group): own.id for own in reversed(self._desk.open)}
        for (grader, by, group), number in newest.items():
            metric.add_sample(metric.name, {"grader": grader, "by": by, "group": group}, number)
        yield metric


def _one(connection: sa.Connection, number: int) -> IncidentRecord:
    try:
        incidents.read(connection, number)
    except InputError as error:
        raise HTTPException(status.HTTP_404_NOT_FOUND, str(error)) from None
    return records.every(connection, table.c.id == number)[0]


def _add(connection: sa.Connection, number: int, kind: str, said: Signed) -> IncidentRecord:
    """The same entry again within a minute is a client's retry."""
    entries = [own for own in _one(connection, number).log if now() - own.at < _A_RETRY]
    if (kind, said.who, said.text) not in [(own.kind, own.who, own.text) for own in entries]:
        incidents.record(connection, "monitor", kind, said.text, incident=number, who=said.who)
    return _one(connection, number)


async def build(context: Context, watch: Watch) -> Service:
    store, tracker = context.store, IncidentTracker(context.store, watch, ProbeSettings.load())
    context.registry.register(IncidentMetrics(tracker))
    router = APIRouter(prefix="/v1", tags=["incidents"])

    @router.get("/explanations", dependencies=[require("read")])
    async def explain(query: Annotated[ExplanationQuery, Query()]) -> dict[str, Any]:
        """Since when, where and through what each under-scored group is scored too low."""
        report = await watch.report(query.grader, _HISTORY_PATIENCE)
        return {
            "grader": query.grader,
            "used": report["used"],
            "reference_sd": report["reference_sd"],
            "explanations": await tracker.explanations(query.grader),
            "notes": report["notes"],
        }

    @router.get("/incidents", dependencies=[require("read")])
    async def list_incidents(query: Annotated[IncidentQuery, Query()]) -> IncidentList:
        """The newest first."""
        await tracker.bring_up_to_date()
        found = await store.read(records.every)
        found = [own for own in found if query.open in (None, own.ended_at is None)]
        return IncidentList(incidents=[own for own in found if query.grader in (None, own.grader)])

    @router.get("/incidents/{number}", dependencies=[require("read")])
    async def get_incident(number: int) -> IncidentRecord:
        """Its evidence, explanation, scope, log and repair."""
        await tracker.bring_up_to_date()
        return await store.read(lambda db: _one(db, number))

    @router.post("/incidents/{number}/acknowledge", dependencies=[require("admin")])
    async def acknowledge_incident(number: int, said: Signed) -> IncidentRecord:
        """Say who has taken it on. This silences nothing."""
        return await store.write(lambda db: _add(db, number, records.ACKNOWLEDGED, said))

    @router.post("/incidents/{number}/notes", dependencies=[require("admin")])
    async def note_incident(number: int, said: Remark) -> IncidentRecord:
        """Add a note. Name no student in it, as an erasure cannot find them there."""
        return await store.write(lambda db: _add(db, number, records.NOTE, said))

    @router.post(
        "/incidents/{number}/close", dependencies=[require("admin")], responses=refusals(409)
    )
    async def close_incident(number: int, said: Remark) -> IncidentRecord:
        """End one whose finding has lapsed, as when the test scores were wrong. Else 409."""
        await tracker.bring_up_to_date()
        incident = await store.read(lambda db: _one(db, number))
        if incident.ended_at is None and tracker.stands(incident):
            raise HTTPException(
                status.HTTP_409_CONFLICT,
                f"The finding behind incident {number} still stands. Repair it, or correct the "
                "events that misled it. To quiet the page, use a silence in Alertmanager.",
            )
        await store.write(lambda db: records.end(db, number, "closed", said.text, said.who))
        return await store.read(lambda db: _one(db, number))

    return Service(routers=[router], periodic_jobs=[PeriodicJob(tracker.review, _REVIEW_SECONDS)])
