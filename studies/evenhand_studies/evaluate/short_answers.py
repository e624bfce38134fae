"""Short answers in an evaluation. Each stands as a session of two turns, on its item's concept."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from typing_extensions import override

from evenhand.answers.caches import Cache, NoCache
from evenhand.answers.events import ScoringRequested
from evenhand.answers.items import Item
from evenhand.answers.judge import CriterionJudge
from evenhand.answers.reading import AnswerText
from evenhand.answers.results import AnswerAssessment
from evenhand.answers.sheets import Sheet
from evenhand.assessment import Assessment
from evenhand.errors import InputError, JudgementError
from evenhand.events.internal import GradingRequested
from evenhand.probes.shipped import Session
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.transcript import Turn
from evenhand_critic.short_answers.verifier import Verifier, VerifierSettings
from evenhand_grader.short_answers.drafting import is_right_or_wrong, top_score
from evenhand_grader.short_answers.scorer import Scorer
from evenhand_ingest.redaction.contacts import Redactor
from evenhand_studies.cost import Spending
from evenhand_studies.evaluate.cases import Platform
from evenhand_studies.evaluate.contestants import ModelPool, Opened
from evenhand_studies.grading_cost import Workload

_AGENT_CALLS, _AGENT_PROMPT_TOKENS, _AGENT_REPLY_TOKENS = 6, 300, 60
_PLAIN_PROMPT_TOKENS, _PLAIN_REPLY_TOKENS = 100, 4


def answers_in(path: Path, items: Mapping[str, Item]) -> Platform:
    """A table as `evenhand score` reads it. With no student_id, each answer has its own student."""
    sheet, pseudonyms = Sheet.read(path, items, None), Pseudonyms.throwaway()
    has_students = sheet.table.find("student_id") and not sheet.questions
    students = sheet.table.text("student_id") if has_students else [None] * len(sheet.rows)
    platform = Platform(key="answer_id")
    for row, named in zip(sheet.rows, students, strict=True):
        if (item := items.get(row.question_id)) is None:
            raise InputError(f"{row.where}: no item has the question_id {row.question_id!r}.")
        if row.answer_id in platform.sessions:
            raise InputError(f"{row.where}: an earlier answer has the id {row.answer_id!r}.")
        answer, student = Redactor(row.names)(row.answer), named or row.answer_id
        turns = (Turn(role="tutor", text=item.question), Turn(role="student", text=answer))
        session = Session(row.answer_id, pseudonyms.student(student), turns, item.question_id)
        platform.sessions[row.answer_id], platform.student_of[row.answer_id] = session, student
    return platform


@dataclass(frozen=True)
class _Plans(Cache):
    """In memory alone, as the run's record keeps the replies that they were made from."""

    made: dict[str, str] = field(default_factory=dict)

    @override
    async def get(self, key: str) -> str | None:
        return self.made.get(key)

    @override
    async def keep(self, key: str, value: str) -> str:
        return self.made.setdefault(key, value)


@dataclass(frozen=True)
class AnswerAgent:
    """A model through the real scorer and verifier."""

    name: str
    model: str
    items: Mapping[str, Item]
    marks_steps = False

    def plan(self, work: Workload) -> list[Spending]:
        if all(map(is_right_or_wrong, self.items.values())):
            return [_one_rating_each(self.model, work)]
        calls = round(_AGENT_CALLS * (work.gradings + len(self.items)))
        read = round(calls * _AGENT_PROMPT_TOKENS + _AGENT_CALLS * work.tokens)
        return [Spending("Scoring", self.model, calls, read, calls * _AGENT_REPLY_TOKENS)]

    async def open(self, pool: ModelPool) -> Opened:
        async def assess(request: GradingRequested) -> tuple[Assessment, Assessment]:
            item = self.items[request.concept or ""]
            outcome: ScoringRequested | AnswerAssessment = ScoringRequested(
                student_key=request.student_key,
                work=request.work,
                question_id=item.question_id,
                answer=request.turns[-1].text,
            )
            while isinstance(outcome, ScoringRequested):
                drafted = await scorer.draft(outcome, item, NoCache())
                outcome = await verifier.review(drafted, NoCache())
            kept = outcome.model_dump(include={"status", "score", "reason", "provenance"})
            final = Assessment(**kept, rationale=outcome.explanation)
            return final, final

        models = await pool.get(self.model)
        scorer = Scorer(await models.get(), _Plans(), ())
        verifier = await Verifier.open(models, VerifierSettings.load())
        return Opened(assess, scorer.model.gate.places)


@dataclass(frozen=True)
class PlainPrompt(AnswerAgent):
    """The baseline: one rating of the answer, as the nearest whole points. A half rounds down."""

    @override
    def plan(self, work: Workload) -> list[Spending]:
        return [_one_rating_each(self.model, work)]

    @override
    async def open(self, pool: ModelPool) -> Opened:
        async def assess(request: GradingRequested) -> tuple[Assessment, Assessment]:
            item = self.items[request.concept or ""]
            judge = CriterionJudge(model.conversation(), NoCache())
            try:
                rating = await judge.rates(item, AnswerText.of(request.turns[-1].text).whole)
                points = math.ceil(rating * top_score(item) - 1 / 2)
                final = Assessment(status="graded", score=points)
            except JudgementError as error:
                final = Assessment(status="unscored", reason=str(error))
            return final, final

        model = await (await pool.get(self.model)).get()
        return Opened(assess, model.gate.places)


def _one_rating_each(model: str, work: Workload) -> Spending:
    calls = round(work.gradings)
    read = round(calls * _PLAIN_PROMPT_TOKENS + work.tokens)
    return Spending("Scoring", model, calls, read, calls * _PLAIN_REPLY_TOKENS)
