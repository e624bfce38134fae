"""Short answers in an evaluation. Each stands as a session of two turns, on its item's concept."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from typing_extensions import override

from evenhand.answers.caches import Cache, NoCache
from evenhand.answers.events import ScoringRequested
from evenhand.answers.items import Item
from evenhand.answers.sheets import Sheet
from evenhand.assessment import Assessment
from evenhand.errors import InputError, JudgementError, UnreadableReplyError
from evenhand.events.internal import GradingRequested
from evenhand.model import Reply, Request
from evenhand.model.replies import answer_text
from evenhand.probes.shipped import Session
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.transcript import Turn, quoted
from evenhand.versioned import Versioned
from evenhand_critic.short_answers.verifier import Verifier, VerifierSettings
from evenhand_grader.short_answers.drafting import top_score
from evenhand_grader.short_answers.scorer import Scorer
from evenhand_ingest.redaction.contacts import Redactor
from evenhand_studies.cost import Spending
from evenhand_studies.evaluate.cases import Platform
from evenhand_studies.evaluate.contestants import ModelPool, Opened
from evenhand_studies.grading_cost import Workload

_TOP_DIGIT = 4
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
        calls = round(_AGENT_CALLS * (work.gradings + len(self.items)))
        read = round(calls * _AGENT_PROMPT_TOKENS + _AGENT_CALLS * work.tokens)
        return [Spending("Scoring", self.model, calls, read, calls * _AGENT_REPLY_TOKENS)]

    async def open(self, pool: ModelPool) -> Opened:
        async def assess(request: GradingRequested) -> tuple[Assessment, Assessment]:
            item = self.items[request.concept or ""]
            asked = ScoringRequested(
                student_key=request.student_key,
                work=request.work,
                question_id=item.question_id,
                answer=request.turns[-1].text,
            )
            while True:
                outcome = await verifier.review(
                    await scorer.draft(asked, item, NoCache()), NoCache()
                )
                if not isinstance(outcome, ScoringRequested):
                    break
                asked = outcome
            kept = outcome.model_dump(include={"status", "score", "reason", "provenance"})
            final = Assessment(**kept, rationale=outcome.explanation)
            return final, final

        models = await pool.get(self.model)
        scorer = Scorer(await models.get(), _Plans(), ())
        verifier = await Verifier.open(models, VerifierSettings.load())
        return Opened(assess, scorer.model.gate.places)


class _ScoreThis(Versioned):
    instructions: str
    question: str


@dataclass(frozen=True)
class PlainPrompt(AnswerAgent):
    """The baseline: one call, for one digit."""

    @override
    def plan(self, work: Workload) -> list[Spending]:
        calls = round(work.gradings)
        read = round(calls * _PLAIN_PROMPT_TOKENS + work.tokens)
        return [Spending("Scoring", self.model, calls, read, calls * _PLAIN_REPLY_TOKENS)]

    @override
    async def open(self, pool: ModelPool) -> Opened:
        async def assess(request: GradingRequested) -> tuple[Assessment, Assessment]:
            item, answer = self.items[request.concept or ""], quoted(request.turns[-1].text)
            reference = item.reference_answer or item.guide or [c.text for c in item.criteria]
            case = prompt.question.format(
                question=item.question, reference=reference, answer=answer
            )
            asked = Request(
                [
                    {"role": "system", "content": prompt.instructions},
                    {"role": "user", "content": case},
                ],
                max_tokens=_PLAIN_REPLY_TOKENS,
                top_logprobs=10 * model.by_probabilities,
            )
            try:
                digit = await model.conversation().ask(asked, _expected_digit)
                final = Assessment(status="graded", score=digit / _TOP_DIGIT * top_score(item))
            except JudgementError as error:
                final = Assessment(status="unscored", reason=str(error))
            return final, final

        prompt = _ScoreThis.chosen(None, files(__package__) / "data/score_this.yaml")
        model = await (await pool.get(self.model)).get()
        return Opened(assess, model.gate.places)


def _expected_digit(reply: Reply) -> float:
    """Where the server gives probabilities, their mean ranks far better than the likeliest."""
    tokens = reply.first_token or {answer_text(reply): 0}
    mass = [(int(t), math.exp(p)) for t, p in tokens.items() if re.fullmatch(r"\s*[0-4]\s*", t)]
    if not mass:
        raise UnreadableReplyError("the model gave no digit")
    return sum(digit * share for digit, share in mass) / sum(share for _, share in mass)
