"""From a request to an outside grader's assessment. No critic sees it: it is watched as it is."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import jmespath

from evenhand.assessment import Assessment, Provenance, Usage, scale
from evenhand.assessment.graders import PLACEHOLDER, DeclaredGrader
from evenhand.assessment.scoring import level_at
from evenhand.bus.queued_work import QueuedWork
from evenhand.errors import (
    JudgementError,
    ModelRejectedError,
    RefusalError,
    UnavailableError,
    UnreadableReplyError,
)
from evenhand.events.internal import GradingRequested
from evenhand.model import Message, Model, Reply, ReplyCache, Request
from evenhand.model.launch import Models
from evenhand.model.replies import json_objects
from evenhand_grader.outside.route import GraderRoute, Meter, fields_of, filled_text

_MOST_TOKENS = 2000
_NUMBER = re.compile(r"\s*-?[0-9]{1,15}(\.[0-9]+)?\s*")


@dataclass(frozen=True)
class PlatformPrompt:
    declared: DeclaredGrader
    model: Model
    meter: Meter

    async def reply(self, request: GradingRequested, queued: QueuedWork | None) -> Reply:
        """It is asked once: a reply with no score is a fault of the prompt, and is counted."""
        await self.meter()
        asked = Request(self._messages(request), _MOST_TOKENS, self.declared.temperature)
        work = request.work
        try:
            reply = await self.model.complete(
                asked, live=work.purpose == "live", run=work.run, queued=queued
            )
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


def score_in(reply: Reply, declared: DeclaredGrader) -> float:
    """On the platform's scale."""
    found = [_at(declared.score, document) for document in _documents(reply, declared)]
    if not (scores := {_number(value) for value in found if value is not None}):
        raise UnreadableReplyError(f"the grader's reply has no score at {declared.score}")
    if len(scores) > 1:
        raise UnreadableReplyError("the grader gave two different scores")
    (score,), ours = scores, scale.current().range
    low, high = declared.scale or ours
    if not low <= score <= high:
        raise UnreadableReplyError(f"the grader's score is not from {low:g} to {high:g}")
    first, last = declared.onto or ours
    if (first, last) == (low, high):
        return float(score)
    return first + (score - low) * (last - first) / (high - low)


def _documents(reply: Reply, declared: DeclaredGrader) -> Sequence[Any]:
    """A model may put its JSON in a code fence or in prose. A route may not."""
    if declared.prompt:
        return json_objects(reply)
    try:
        return [json.loads(reply.text)]
    except (ValueError, RecursionError):
        raise UnreadableReplyError("the grader's reply is not JSON") from None


def _at(path: str, document: Any) -> Any:
    try:
        return jmespath.search(path, document)
    except (ValueError, TypeError, ArithmeticError):  # such as `sum` of text, or `ceil` of NaN
        return None


def _number(value: Any) -> float:
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return float(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise UnreadableReplyError("the grader's score is not a number")
    return value


@dataclass(frozen=True)
class OutsideGrader:
    declared: DeclaredGrader
    source: GraderRoute | PlatformPrompt
    provenance: Provenance
    cache: ReplyCache | None = None

    @classmethod
    async def open(cls, name: str, declared: DeclaredGrader, models: Models, meter: Meter) -> Self:
        declared = declared.with_secrets(name)
        source: GraderRoute | PlatformPrompt
        if declared.model:
            model = await models.apart(declared.model, declared.api_base, declared.concurrency)
            source = PlatformPrompt(declared, model, meter)
        else:
            source = GraderRoute(name, declared, meter)
        provenance = Provenance(
            model=declared.model or name,
            version=declared.series,
            strategy="outside",
            prompt_version=declared.series,
        )
        return cls(declared, source, provenance)

    async def assess(
        self, request: GradingRequested, queued: QueuedWork | None = None
    ) -> Assessment:
        """Raises `UnavailableError` during an outage or past a limit, so that the work waits."""
        usage, made_by = Usage(calls=1, unpriced_calls=1), self.provenance
        try:
            reply = await self._reply(request, queued)
            usage, made_by = reply.usage, made_by.model_copy(update={"simulated": reply.simulated})
            score = score_in(reply, self.declared)
        except JudgementError as error:
            return Assessment(status="unscored", reason=str(error), provenance=made_by, usage=usage)
        level = level_at(score, None)
        return Assessment(
            status="graded", score=score, level=level, provenance=made_by, usage=usage
        )

    async def _reply(self, request: GradingRequested, queued: QueuedWork | None) -> Reply:
        if self.cache is None:
            return await self.source.reply(request, queued)
        asked = json.dumps([self.declared.model_dump_json(), fields_of(request)])
        key = hashlib.sha256(asked.encode()).hexdigest()
        if (kept := self.cache.get(key)) is not None:
            return kept.model_copy(update={"usage": Usage()})
        self.cache.put(key, reply := await self.source.reply(request, queued))
        return reply
