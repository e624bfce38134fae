"""Builds the ingest service from its settings."""

from evenhand.service import Context, Service
from evenhand_ingest import items, outbox, pausing, scores, service, students
from evenhand_ingest.boards import service as boards


async def bootstrap(context: Context) -> Service:
    parts = (service, boards, students, items, pausing, scores, outbox)
    return Service.of(*[await part.build(context) for part in parts])
