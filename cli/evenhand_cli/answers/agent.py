"""The grader and the critic of short answers in one process, with no broker or store."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from evenhand.answers.caches import Cache, FileCache
from evenhand.answers.events import ScoringRequested
from evenhand.answers.items import Item
from evenhand.answers.planner import Planner
from evenhand.answers.plans import Plan
from evenhand.answers.results import ANSWER_GRADER, AnswerAssessment
from evenhand.answers.scorer import Scorer
from evenhand.answers.sources import Source
from evenhand.answers.verifier import Verifier, VerifierSettings
from evenhand.events.internal import Work, now
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand_ingest.redaction import Redactor


@dataclass(frozen=True)
class Agent:
    scorer: Scorer
    verifier: Verifier
    memory: Cache

    @classmethod
    async def open(cls, models: Models, memory: Cache, sources: Sequence[Source] = ()) -> "Agent":
        verifier = await Verifier.open(models, VerifierSettings.load())
        return cls(Scorer(await models.get(), memory, sources), verifier, memory)

    @property
    def planner(self) -> Planner:
        return Planner(self.scorer.model.conversation(), self.memory)

    async def assess(self, item: Item, answer: str, plan: Plan | None = None) -> AnswerAssessment:
        """Plan, score and verify, and go round again for as long as the critic allows."""
        outcome: ScoringRequested | AnswerAssessment = ScoringRequested(
            student_key="offline",
            work=Work(session_id="offline", ended_at=now(), grader=ANSWER_GRADER),
            question_id=item.question_id,
            answer=as_shown(answer),
        )
        while isinstance(outcome, ScoringRequested):
            drafted = await self.scorer.draft(outcome, item, self.memory, plan)
            outcome = await self.verifier.review(drafted, self.memory)
        return outcome


def as_shown(answer: str) -> str:
    """Without contact details, as ingest would pass it on."""
    return Redactor()(answer)


@asynccontextmanager
async def opened(
    settings: Settings, sources: Sequence[Source] = (), *, fresh: bool = False
) -> AsyncIterator[Agent]:
    cache = FileCache.in_folder(settings.cache, settings.api_base, fresh=fresh)
    async with Models(settings) as models:
        yield await Agent.open(models, cache, sources)
