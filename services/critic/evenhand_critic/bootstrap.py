"""Builds the critic service from its settings."""

from evenhand.service import Context, Service
from evenhand_critic import answers, service


async def bootstrap(context: Context) -> Service:
    return Service.of(await service.build(context), await answers.build(context))
