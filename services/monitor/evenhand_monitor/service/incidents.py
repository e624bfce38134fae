"""The routes for incidents and explanations, and the job that keeps incidents up to date."""

from datetime import timedelta
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Query, status
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from evenhand.assessment import OUR_GRADER
from evenhand.bus import notes
from evenhand.errors import InputError
from evenhand.events.inbound import Id, Label, Text
from evenhand.events.internal import now
from evenhand.probes.battery import ProbeSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.service.access import Exact, require
from evenhand.service.application import refusals
from evenhand.store import incidents
from evenhand.store.pseudonyms import without_student_ids
from evenhand_monitor.analyses.incidents.tracking import IncidentTracker
from evenhand_monitor.metrics.incidents import IncidentMetrics
from evenhand_monitor.publishing.gaps import PublishedGaps
from evenhand_monitor.publishing.incidents import in_steps
from evenhand_monitor.records import incidents as records
from evenhand_monitor.records.incidents import IncidentRecord

_REVIEW_SECONDS = 10
_A_RETRY = timedelta(minutes=1)
_HISTORY_PATIENCE = 1

NoteText = Annotated[Text, AfterValidator(str.strip), Field(min_length=1, max_length=4000)]


class Signed(BaseModel):
    who: Id
    text: NoteText | None = None


class Remark(Signed):
    text: NoteText


class ExplanationQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    grader: Label = OUR_GRADER


class IncidentQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    open: bool | None = None
    grader: str | None = None


class IncidentList(BaseModel):
    incidents: list[IncidentRecord]


def _found(connection: sa.Connection, number: int) -> IncidentRecord:
    try:
        return records.numbered(connection, number)
    except InputError as error:
        raise HTTPException(status.HTTP_404_NOT_FOUND, str(error)) from None


def _add_to_log(connection: sa.Connection, number: int, kind: str, entry: Signed) -> IncidentRecord:
    """The same entry again within a minute is a client's retry."""
    entries = [own for own in _found(connection, number).log if now() - own.at < _A_RETRY]
    text = without_student_ids(connection, entry.text)
    if (kind, entry.who, text) not in [(own.kind, own.who, own.text) for own in entries]:
        incidents.record(connection, "monitor", kind, text, incident=number, who=entry.who)
    return _found(connection, number)


async def build(context: Context, gaps: PublishedGaps) -> Service:
    store, watch = context.store, gaps.watch
    tracker = IncidentTracker(store, watch, ProbeSettings.load())
    context.registry.register(IncidentMetrics(tracker))
    router = APIRouter(prefix="/v1", tags=["incidents"])

    async def shown(found: list[IncidentRecord], *, exact: bool) -> list[IncidentRecord]:
        if exact:
            return found
        await gaps.publish()
        found = [in_steps(own, gaps) for own in found]
        await gaps.save()
        return found

    @router.get("/explanations", dependencies=[require("analyse")])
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

    @router.get("/incidents", dependencies=[require("read", "analyse")])
    async def list_incidents(
        query: Annotated[IncidentQuery, Query()], exact: Exact
    ) -> IncidentList:
        """The newest first."""
        await tracker.bring_up_to_date()
        found = await store.read(records.every)
        found = [own for own in found if query.open in (None, own.ended_at is None)]
        found = [own for own in found if query.grader in (None, own.grader)]
        return IncidentList(incidents=await shown(found, exact=exact))

    @router.get("/incidents/{number}", dependencies=[require("read", "analyse")])
    async def get_incident(number: int, exact: Exact) -> IncidentRecord:
        """Its evidence, explanation, scope, log and repair."""
        await tracker.bring_up_to_date()
        found = await store.read(lambda db: _found(db, number))
        return (await shown([found], exact=exact))[0]

    @router.post("/incidents/{number}/acknowledge", dependencies=[require("admin")])
    async def acknowledge_incident(number: int, entry: Signed) -> IncidentRecord:
        """Say who has taken it on. This silences nothing."""
        entry.text = await notes.from_staff(context.bus, entry.text)
        return await store.write(lambda db: _add_to_log(db, number, records.ACKNOWLEDGED, entry))

    @router.post("/incidents/{number}/notes", dependencies=[require("admin")])
    async def note_incident(number: int, entry: Remark) -> IncidentRecord:
        """Add a note. Names and other personal details are removed from it."""
        entry.text = await notes.from_staff(context.bus, entry.text) or ""
        return await store.write(lambda db: _add_to_log(db, number, records.NOTE, entry))

    @router.post(
        "/incidents/{number}/close", dependencies=[require("admin")], responses=refusals(409)
    )
    async def close_incident(number: int, entry: Remark) -> IncidentRecord:
        """End one whose finding has lapsed, as when the test scores were wrong. Else 409."""
        await tracker.bring_up_to_date()
        incident = await store.read(lambda db: _found(db, number))
        if incident.ended_at is None and tracker.stands(incident):
            raise HTTPException(
                status.HTTP_409_CONFLICT,
                f"The finding behind incident {number} still stands. Repair it, or correct the "
                "events that misled it. To quiet the page, use a silence in Alertmanager.",
            )
        text = await notes.from_staff(context.bus, entry.text)
        why = await store.read(lambda db: without_student_ids(db, text))
        await store.write(lambda db: records.end(db, number, "closed", why or "", entry.who))
        return await store.read(lambda db: _found(db, number))

    return Service(routers=[router], periodic_jobs=[PeriodicJob(tracker.review, _REVIEW_SECONDS)])
