"""Builds the grader service from its settings."""

from evenhand.model.settings import NO_MODEL
from evenhand.service import Context, Service
from evenhand_grader import answers, idle, service
from evenhand_grader.outside import service as outside
from evenhand_grader.settings import GraderSettings


async def bootstrap(context: Context) -> Service:
    if context.settings.model == NO_MODEL:
        return Service.of(await idle.build(context), await outside.build(context))
    settings = GraderSettings.load()
    sessions = await service.build(context, settings)
    if settings.shadow_label:
        return sessions
    return Service.of(sessions, await answers.build(context), await outside.build(context))
