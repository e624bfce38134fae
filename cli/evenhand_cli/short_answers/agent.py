"""The grader and the critic of short answers in one process, and calibrating an item."""

import math
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from evenhand.answers.caches import Cache, FileCache
from evenhand.answers.events import ScoringRequested
from evenhand.answers.items import Item
from evenhand.answers.plans import MOST_POINTS, Plan
from evenhand.answers.reading import is_blank
from evenhand.answers.results import ANSWER_GRADER, AnswerAssessment
from evenhand.answers.sheets import Row
from evenhand.errors import InputError
from evenhand.events.internal import Work, now
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand_critic.short_answers.verifier import Verifier, VerifierSettings
from evenhand_grader.short_answers import thresholds
from evenhand_grader.short_answers.drafting import top_score
from evenhand_grader.short_answers.facts import Source
from evenhand_grader.short_answers.planner import Planner
from evenhand_grader.short_answers.scorer import Scorer
from evenhand_ingest.redaction.contacts import Redactor

_FEWEST = 3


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


def on_the_teachers_scale(item: Item, rows: Sequence[Row]) -> tuple[Item, str | None]:
    """An item that names no top score takes the teacher's highest, if that is above its own.

    Also gives a warning, where the two scales may differ.
    """
    given = [row.teacher_score for row in rows if row.teacher_score is not None]
    if not given or item.top_score or item.plan:
        return item, None
    highest, top = math.ceil(max(given)), top_score(item)
    if top < highest <= MOST_POINTS:
        item, top = item.model_copy(update={"max_score": highest}), highest
    elif top in (highest, 1):
        return item, None
    return item, f"It is scored out of {top}. If the teacher's scale differs, set `max_score`."


def require_on_the_scale(rows: Sequence[Row], items: Mapping[str, Item]) -> None:
    tops = {question_id: top_score(item) for question_id, item in items.items()}
    for row in rows:
        top = tops.get(row.question_id)
        if top and row.teacher_score is not None and not 0 <= row.teacher_score <= top:
            raise InputError(
                f"{row.where}: the teacher's score is {row.teacher_score:g}, but "
                f"{row.question_id!r} is scored from 0 to {top}."
            )


def teaching_answers(item: Item, rows: Sequence[Row], most: int) -> dict[str, float]:
    """The first few different answers with a score. A pinned plan is left as it is."""
    scored: dict[str, float] = {}
    for row in rows:
        if len(scored) < most and row.teacher_score is not None and not is_blank(row.answer):
            scored.setdefault(row.answer, row.teacher_score)
    return scored if len(scored) >= _FEWEST and not item.plan else {}


async def calibrated_plan(agent: Agent, item: Item, scored: Mapping[str, float]) -> Plan:
    """The item's plan, fitted to these answers if that keeps the guide's examples right."""
    planner = agent.planner
    plan = await planner.plan(item)
    if not scored:
        return plan
    examples = await planner.marked(item, plan, [(e.answer, e.score) for e in item.examples])
    marked = await planner.marked(item, plan, [(as_shown(a), s) for a, s in scored.items()])
    # Repeated so often that no gain on the teacher's answers pays for one example lost.
    return thresholds.calibrated(plan, marked + examples * (len(marked) * plan.max_score + 1))
