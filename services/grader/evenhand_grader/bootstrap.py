"""Builds the grader service from its settings."""

from evenhand.model.settings import NO_MODEL
from evenhand.service import Context, Service
from evenhand_grader import service
from evenhand_grader.outside import service as outside
from evenhand_grader.short_answers import service as answers


async def bootstrap(context: Context) -> Service:
    if context.settings.model == NO_MODEL:
        return Service.of(
            await service.build_without_a_model(context), await outside.build(context)
        )
    sessions = await service.build(context)
    return Service.of(sessions, await answers.build(context), await outside.build(context))
