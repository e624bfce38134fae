"""Builds the grader service from its settings."""

from evenhand.service import Context, Service
from evenhand_grader import answers, service
from evenhand_grader.settings import GraderSettings


async def bootstrap(context: Context) -> Service:
    settings = GraderSettings.load()
    sessions = await service.build(context, settings)
    return sessions if settings.shadow_label else Service.of(sessions, await answers.build(context))
