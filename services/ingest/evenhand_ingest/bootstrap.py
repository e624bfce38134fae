"""Builds the ingest service from its settings."""

from evenhand.service import Context, Service
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_ingest import erasure, misfiling, notes, outbox, routes
from evenhand_ingest.admission import Admission
from evenhand_ingest.boards import service as boards
from evenhand_ingest.inbox import inbox
from evenhand_ingest.intake import Intake
from evenhand_ingest.settings import Eligibility, Limits, WhiteboardSettings


async def _intake(context: Context) -> Service:
    pseudonyms = await context.store.read(Pseudonyms.stored)
    admission = Admission(
        pseudonyms, Eligibility.load(), Limits.load(), whiteboards=WhiteboardSettings.load()
    )
    intake = Intake(admission, context.store, context.bus)
    return Service(subscriptions=[inbox(intake)], routers=[routes.event_routes(intake)])


async def bootstrap(context: Context) -> Service:
    return Service.of(
        await _intake(context),
        await boards.build(context),
        await erasure.build(context),
        await misfiling.build(context),
        await notes.build(context),
        await routes.item_routes(context),
        await routes.pause_routes(context),
        await routes.score_routes(context),
        await outbox.build(context),
    )
