"""The doctor's check of the model: one short call."""

from collections.abc import AsyncIterator

from evenhand.errors import JudgementError, UnavailableError
from evenhand.model.launch import Models
from evenhand.model.request import Request
from evenhand.settings import Settings
from evenhand_cli.operating.doctor.findings import Finding

_SECONDS = 60
_QUESTION = "Is 2 + 2 = 4? Answer Yes or No."


async def findings(settings: Settings) -> AsyncIterator[Finding]:
    if settings.model is None:
        yield Finding("warning", "Not checked.", "Name the model with --model or EVENHAND_MODEL.")
        return
    impatient = {"model_patience": 0, "model_timeout": settings.model_timeout or _SECONDS}
    async with Models(settings.model_copy(update=impatient)) as models:
        model = await models.get()
        try:
            reply = await model.complete(Request([{"role": "user", "content": _QUESTION}], 16))
        except (UnavailableError, JudgementError) as error:
            fix = "Check --api-base or EVENHAND_API_BASE, and the provider's status and quota."
            yield Finding("problem", str(error), fix)
            return
    yield Finding("ok", f"{model.name} answers.")
    if reply.simulated or settings.model == "local":
        fix = "For real students, choose another model and run `evenhand qualify` on it."
        yield Finding("warning", "This model is only for trying Evenhand.", fix)
