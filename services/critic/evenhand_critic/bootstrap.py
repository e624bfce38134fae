"""Builds the critic service from its settings."""

from evenhand.service import Context, Service
from evenhand_critic import service
from evenhand_critic.short_answers import service as answers


async def bootstrap(context: Context) -> Service:
    return Service.of(await service.build(context), await answers.build(context))
