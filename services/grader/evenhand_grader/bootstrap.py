"""Builds the grader service from its settings."""

import os

from evenhand.errors import SetupError
from evenhand.model.settings import NO_MODEL
from evenhand.service import Context, Service
from evenhand_grader import service
from evenhand_grader.outside import service as outside
from evenhand_grader.short_answers import service as answers


async def bootstrap(context: Context) -> Service:
    if os.environ.get("EVENHAND_SHADOW_LABEL"):  # ignored, it would put an untried grader live
        raise SetupError(
            "EVENHAND_SHADOW_LABEL is no longer supported, and without it this grader would score "
            "students. Remove this grader, and register it with `evenhand candidates add`."
        )
    if context.settings.model == NO_MODEL:
        return Service.of(
            await service.build_without_a_model(context), await outside.build(context)
        )
    sessions = await service.build(context)
    return Service.of(sessions, await answers.build(context), await outside.build(context))
