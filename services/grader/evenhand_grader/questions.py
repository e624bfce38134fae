"""The rubric for a small model: narrow yes/no questions, read through token probabilities.

Such a model cannot name skills or copy quotes, so code does both and the model only judges.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Self

from pydantic import Field, model_validator

from evenhand import math_talk
from evenhand.assessment import Observation, Problem
from evenhand.errors import JudgementError, SetupError
from evenhand.events.internal import GradingRequested
from evenhand.math_talk import Excerpt
from evenhand.model import Request
from evenhand.model.parts import Part as TranscriptPart
from evenhand.model.parts import read_in_parts
from evenhand.model.replies import yes_share
from evenhand.scoring import TOO_LITTLE
from evenhand.versioned import Part, Versioned
from evenhand_grader import evidence
from evenhand_grader.grounding import Grounding
from evenhand_grader.judgement import Draw, Judgement
from evenhand_grader.prompts import Example, variant

_BARE_RESULT = 3  # words, as in "its 60 dollars"
_SURELY = 0.9  # small models lean to Yes, so only this much overrules code that found no math


class Question(Part):
    criterion: str
    text: str
    yes_is_bad: bool = False
    midpoints: dict[str, float] = Field(
        default_factory=dict, description="By model: the probability of Yes that means undecided."
    )

    def shown(self, yes: float, model: str) -> float:
        """The odds of Yes are divided by the odds of the model's midpoint."""
        midpoint = self.midpoints.get(model, 1 / 2)
        share = yes * (1 - midpoint) / (yes * (1 - midpoint) + (1 - yes) * midpoint)
        return 1 - share if self.yes_is_bad else share


class Paraphrase(Part):
    instructions: str
    questions: tuple[str, ...]


class QuestionsPrompt(Versioned):
    instructions: str
    questions: tuple[Question, ...] = Field(min_length=1)
    paraphrases: tuple[Paraphrase, ...] = ()
    any_math: str
    examples: tuple[Example, ...] = ()
    example_sets: tuple[tuple[Example, ...], ...] = ()
    turns_judged: int = Field(ge=1)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if any(len(other.questions) != len(self.questions) for other in self.paraphrases):
            raise ValueError("a paraphrase must reword every question")
        if not all(0 < m < 1 for question in self.questions for m in question.midpoints.values()):
            raise ValueError("a midpoint must lie between 0 and 1")
        return self

    def worded(self, number: int) -> Paraphrase:
        texts = tuple(question.text for question in self.questions)
        shipped = Paraphrase(instructions=self.instructions, questions=texts)
        return variant((shipped, *self.paraphrases), number)


@dataclass(frozen=True)
class Questions:
    prompt: QuestionsPrompt
    grounding: Grounding

    def __post_init__(self) -> None:
        for question in self.prompt.questions:
            if question.criterion not in self.grounding.rubric.criteria:
                raise SetupError(
                    f"The prompt asks about {question.criterion}; the rubric lacks it."
                )

    @property
    def version(self) -> str:
        return self.prompt.version

    @property
    def variants(self) -> tuple[int, int]:
        return 1 + len(self.prompt.paraphrases), 1 + len(self.prompt.example_sets)

    async def judge(self, request: GradingRequested, draw: Draw) -> Judgement:
        excerpts = math_talk.to_judge(request.turns)
        own = [index for index, excerpt in enumerate(excerpts) if excerpt.role == "student"]
        if not own:
            raise JudgementError(TOO_LITTLE)
        if not math_talk.excerpts(request.turns):
            said = [excerpts[index] for index in own]
            if max(await self._ask(self.prompt.any_math, said, request, draw)) < _SURELY:
                raise JudgementError(TOO_LITTLE)
        problem = self._problem(request.concept, excerpts)
        skill, model = problem.skills[0], draw.conversation.model.name
        judged = results_in_setting(excerpts, self.prompt.turns_judged)
        texts = self.prompt.worded(request.prompt.wording).questions
        observations, parts = evidence.unrevised(excerpts, skill), 1
        for index, about in judged:
            excerpt = about[-1]
            for question, text in zip(self.prompt.questions, texts, strict=True):
                answers = await self._ask(text, about, request, draw)
                parts = max(parts, len(answers))
                seen = Observation(
                    skill=skill,
                    criterion=question.criterion,
                    turn=excerpt.number,
                    quote=excerpt.passages[-1],
                    shown=question.shown(fmean(answers), model),
                )
                observations.append(self.grounding.credited(seen, index, excerpts, "independent"))
        rationale = (
            f"The model judged the result in the last {len(judged)} of the student's {len(own)} "
            "math turns; code checked the calculations in all of them."
        )
        return self.grounding.judgement(excerpts, [problem], observations, rationale, parts)

    def _problem(self, concept: str | None, excerpts: Sequence[Excerpt]) -> Problem:
        """Placed by how the work was posed, so that a student's choice of words cannot move it."""
        posed = " ".join(excerpt.text for excerpt in _opening(excerpts))
        skill = self.grounding.skills.cued_by(f"{concept or ''} {posed}")
        low, high = skill.grades
        # A band that starts in kindergarten is mostly met at its top, in a tutoring chat.
        grade = math.ceil((low + high) / 2) if low else high
        return Problem(kind=skill.name, grade=grade, skills=(skill.id,), evidence=skill.evidence)

    async def _ask(
        self, question: str, about: Sequence[Excerpt], request: GradingRequested, draw: Draw
    ) -> list[float]:
        """The probability of Yes, for each part that the excerpts had to be read in."""
        prompt = self.prompt
        examples = variant((prompt.examples, *prompt.example_sets), request.prompt.examples)
        standing = prompt.worded(request.prompt.wording).instructions + "".join(
            f"\n\n{example.transcript}\n{example.reply}" for example in examples
        )

        def asking(transcript: str) -> Request:
            return Request.yes_or_no(standing, f"{transcript}\n\n{question}", seed=draw.number)

        async def read(part: TranscriptPart) -> float:
            return await draw.conversation.ask(asking(part.text), yes_share)

        room = draw.conversation.model.room_beside(asking(""))
        return [yes for _, yes in await read_in_parts([e.turn for e in about], room, read)]


def results_in_setting(excerpts: Sequence[Excerpt], most: int) -> list[tuple[int, list[Excerpt]]]:
    """The student's last results: each one's index, and what a model is shown, ending with it."""
    own = [index for index, excerpt in enumerate(excerpts) if excerpt.role == "student"]
    worked = [index for index in own if _is_result(index, excerpts)] or own
    return [(n, [*_setting(n, excerpts), _conclusion(excerpts[n])]) for n in worked[-most:]]


def _opening(excerpts: Sequence[Excerpt]) -> Sequence[Excerpt]:
    """The turn in which the work was posed: the first with a number, else the very first."""
    return [e for e in excerpts if _has_digit(e.text)][:1] or excerpts[:1]


def _is_result(index: int, excerpts: Sequence[Excerpt]) -> bool:
    """So few turns are judged that a stray remark with a number must not take one's place."""
    text = excerpts[index].text
    answers = index > 0 and excerpts[index - 1].role == "tutor"
    return _has_digit(text) and (answers or "=" in text or len(text.split()) <= _BARE_RESULT)


def _conclusion(excerpt: Excerpt) -> Excerpt:
    """A turn's last sentence of work. Shown the whole, a small model rewards fluent prose."""
    worked = [p for p in excerpt.passages if _has_digit(p)] or list(excerpt.passages)
    return replace(excerpt, passages=(worked[-1],))


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _setting(index: int, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
    """The opening problem, and the tutor's turn that this one answers."""
    turn = excerpts[index]
    asked = [excerpt for excerpt in excerpts[max(0, index - 1) : index] if excerpt.role == "tutor"]
    before = [excerpt for excerpt in (*_opening(excerpts), *asked) if excerpt.number < turn.number]
    return sorted(set(before), key=lambda excerpt: excerpt.number)
