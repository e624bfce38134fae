"""A platform's own prompt, put to a model as the platform would put it."""

from dataclasses import dataclass

from evenhand.assessment.graders import PLACEHOLDER, DeclaredGrader
from evenhand.errors import ModelRejectedError, RefusalError, UnavailableError
from evenhand.events.internal import GradingRequested
from evenhand.model import Message, Model, Reply, Request
from evenhand_grader.outside.route import Meter
from evenhand_grader.outside.templates import fields_of, filled_text

_MOST_TOKENS = 2000


@dataclass(frozen=True)
class PlatformPrompt:
    declared: DeclaredGrader
    model: Model
    meter: Meter

    async def reply(self, request: GradingRequested) -> Reply:
        """It is asked once: a reply with no score is a fault of the prompt, and is counted."""
        await self.meter()
        asked = Request(self._messages(request), _MOST_TOKENS, self.declared.temperature)
        work = request.work
        try:
            reply = await self.model.complete(asked, live=work.purpose == "live", run=work.run)
        except ModelRejectedError as error:  # their key must not stop our own grading
            raise UnavailableError(str(error)) from None
        if reply.refused:
            raise RefusalError("the model refused to answer")
        return reply

    def _messages(self, request: GradingRequested) -> list[Message]:
        """A prompt with no place for the session is the system message, and the session follows."""
        prompt, fields = self.declared.prompt or "", fields_of(request)
        text = filled_text(prompt, fields)
        if {"messages", "transcript"}.intersection(PLACEHOLDER.findall(prompt)):
            return [{"role": "user", "content": text}]
        session = fields["transcript"]
        return [{"role": "system", "content": text}, {"role": "user", "content": session}]
