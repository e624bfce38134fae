"""From a request to an outside grader's assessment. No critic sees it: it is watched as it is."""

import hashlib
import json
from dataclasses import dataclass
from typing import Self

from evenhand.assessment import Assessment, Provenance, Usage
from evenhand.assessment.graders import DeclaredGrader
from evenhand.assessment.scale import level_of
from evenhand.errors import JudgementError
from evenhand.events.internal import GradingRequested
from evenhand.model import Reply, ReplyCache
from evenhand.model.launch import Models
from evenhand_grader.outside.prompt import PlatformPrompt
from evenhand_grader.outside.route import GraderRoute, Meter
from evenhand_grader.outside.scores import score_in
from evenhand_grader.outside.templates import fields_of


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

    async def assess(self, request: GradingRequested) -> Assessment:
        """Raises `UnavailableError` during an outage or past a limit, so that the work waits."""
        usage, made_by = Usage(calls=1, unpriced_calls=1), self.provenance
        try:
            reply = await self._reply(request)
            usage, made_by = reply.usage, made_by.model_copy(update={"simulated": reply.simulated})
            score = score_in(reply, self.declared)
        except JudgementError as error:
            return Assessment(status="unscored", reason=str(error), provenance=made_by, usage=usage)
        level = level_of(score)
        return Assessment(
            status="graded", score=score, level=level, provenance=made_by, usage=usage
        )

    async def _reply(self, request: GradingRequested) -> Reply:
        if self.cache is None:
            return await self.source.reply(request)
        asked = json.dumps([self.declared.model_dump_json(), fields_of(request)])
        key = hashlib.sha256(asked.encode()).hexdigest()
        if (kept := self.cache.get(key)) is not None:
            return kept.model_copy(update={"usage": Usage()})
        self.cache.put(key, reply := await self.source.reply(request))
        return reply
