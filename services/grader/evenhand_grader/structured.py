"""The rubric for a model that writes JSON.

One call reads the whole chat and quotes each attempt, and judges nothing. A second marks them, and
sees nothing of the student's but those quotes and any problem that they brought. If the platform
gave the problems, a third sees those alone and says in which grade they are taught.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from statistics import fmean
from typing import get_args

from evenhand.assessment import Basis, Brought, Observation, Problem, steps
from evenhand.assessment.scoring import TOO_LITTLE
from evenhand.errors import JudgementError, UnreadableReplyError
from evenhand.events.internal import GradingRequested
from evenhand.model import Message, Reply, Request
from evenhand.model.parts import Part, read_in_parts
from evenhand.model.replies import json_reply
from evenhand.model.request import NUMBER, TEXT, WHOLE, Schema, many, one_of, record
from evenhand.transcript import Posed, Turn
from evenhand.transcript.expressions import numbers
from evenhand.transcript.quotes import locate, locate_abridged
from evenhand_grader.judgement import Draw, Grounding, Judgement
from evenhand_grader.prompts import objections, variant
from evenhand_grader.structured_prompt import (
    Attempt,
    Attempts,
    Mark,
    Marks,
    Placing,
    StructuredPrompt,
    Support,
    Talk,
)

SCHEMA_NAME = "session_evidence"
MARKS_SCHEMA_NAME = "session_marks"
_MARK = record(
    turn=WHOLE,
    expected=TEXT,
    basis=one_of((*get_args(Basis), *get_args(Talk))),
    explanation=TEXT,
    grade=NUMBER,
    credit=NUMBER,
)
_MARKS = {
    "title": MARKS_SCHEMA_NAME,
    **record(grade=NUMBER, observations=many(_MARK), summary=TEXT),
}
_USUAL_TOKENS, _TOKENS_A_TURN, _MOST_TOKENS = 2000, 80, 8000
_PLACING = {"title": "session_material", **record(grade=NUMBER)}
_PLACING_TOKENS = 200
_CLAUSE_END = re.compile(r"(?<=[.!?;])\s+|(?<=,)\s+(?=[^\W\d_]{2})|\n")


@dataclass(frozen=True)
class Structured:
    prompt: StructuredPrompt
    grounding: Grounding

    @property
    def version(self) -> str:
        return self.prompt.version

    @property
    def variants(self) -> tuple[int, int]:
        return 1 + len(self.prompt.paraphrases), len(self.prompt.example_sets)

    async def judge(self, request: GradingRequested, draw: Draw) -> Judgement:
        turns = request.turns
        found = await self._found(request, draw, turns)
        attempts = [attempt for each in found for attempt in each.observations]
        if attempts and (start := _overlooked(turns, max(a.turn for a in attempts))):
            found += await self._found(request, draw, turns[start - 1 :], first=start)
            attempts = [attempt for each in found for attempt in each.observations]
        if not attempts:
            raise JudgementError(TOO_LITTLE)
        attempts.sort(key=lambda attempt: attempt.turn)
        problems = list(dict.fromkeys(p for each in found for p in each.problems if p.text))
        shown, lines = steps.work_alone(turns, [(a.turn, a.quote) for a in attempts], problems)
        marked = await self._marked(request, draw, shown)
        given = any(turn.problems for turn in turns)
        marks = {mark.turn: mark for each in marked for mark in each.observations}
        grade = await self._grade_of(turns, draw) if given else fmean(m.grade for m in marked)
        observations = [
            seen
            for attempt, line in zip(attempts, lines, strict=True)
            if (seen := self._observed(attempt, marks[line], grade, turns))
        ]
        placed = self._placed(problems, grade, observations)
        summary = " ".join(dict.fromkeys(each.summary for each in marked))
        return self.grounding.judgement(turns, placed, observations, summary, len(found))

    async def _found(
        self, request: GradingRequested, draw: Draw, turns: Sequence[Turn], first: int = 1
    ) -> list[Attempts]:
        async def find(part: Part) -> Attempts:
            asked = self._request(request, draw, part, marking=False)
            return await draw.conversation.ask(asked, lambda reply: self._attempts(reply, part))

        room = draw.conversation.model.room_beside(self._request(request, draw, marking=False))
        return [found for _, found in await read_in_parts(turns, room, find, first)]

    async def _marked(
        self, request: GradingRequested, draw: Draw, shown: Sequence[Turn]
    ) -> list[Marks]:
        async def mark(part: Part) -> Marks:
            asked = self._request(request, draw, part, marking=True)
            return await draw.conversation.ask(asked, lambda reply: _marks(reply, part))

        room = draw.conversation.model.room_beside(self._request(request, draw, marking=True))
        return [marks for _, marks in await read_in_parts(shown, room, mark)]

    async def _grade_of(self, turns: Sequence[Turn], draw: Draw) -> float:
        """From the platform's problems alone: a marker takes work that went wrong to be harder."""
        problems = [problem.text for turn in turns for problem in turn.problems]

        def asking(lines: Iterable[str]) -> Request:
            messages: list[Message] = [
                {"role": "system", "content": self.prompt.placing},
                {"role": "user", "content": "\n".join(lines)},
            ]
            return Request(messages, _PLACING_TOKENS, draw.temperature, draw.number, _PLACING)

        each = draw.conversation.model.room_beside(asking(())) // len(problems)
        asked = asking(next(Posed(text=text[:each]).lines) for text in problems)
        return (await draw.conversation.ask(asked, lambda r: json_reply(r, Placing))).grade

    def _attempts(self, reply: Reply, part: Part) -> Attempts:
        """With each quote as the student wrote it. One that is not theirs is dropped."""
        found = json_reply(reply, Attempts)
        if self.prompt.is_echo(found):
            raise UnreadableReplyError("the model echoed the prompt's example")
        if any(a.criterion not in self.grounding.rubric.criteria for a in found.observations):
            raise UnreadableReplyError("the model used a criterion that the rubric lacks")
        claimed = {(attempt.turn, attempt.quote): attempt for attempt in found.observations[::-1]}
        turns = part.student_turns
        kept = [
            attempt.model_copy(update={"quote": quote})
            for attempt in reversed(claimed.values())
            if attempt.turn in turns
            and (quote := locate_abridged(attempt.quote, turns[attempt.turn].text))
        ]
        if claimed and 2 * len(kept) <= len(claimed):
            raise UnreadableReplyError("the model quoted words that the student did not write")
        return Attempts(problems=[_as_posed(p, part) for p in found.problems], observations=kept)

    def _observed(
        self, attempt: Attempt, mark: Mark, usual_grade: float, turns: Sequence[Turn]
    ) -> Observation | None:
        if mark.basis == "talk":
            return None
        skills = self.grounding.skills
        skill = skills.get(attempt.skill) or skills.cued_by(attempt.quote) or skills.usual
        grade = usual_grade if mark.grade is None else mark.grade
        seen = Observation(
            skill=skill.id,
            criterion=attempt.criterion,
            turn=attempt.turn,
            quote=attempt.quote,
            shown=mark.credit,
            basis=mark.basis,
            explanation=mark.explanation or None,
            difficulty=self.grounding.rubric.difficulty(
                grade, prompted=attempt.support == "prompted"
            ),
        )
        return self.grounding.checked(seen, turns, copied=attempt.support == "copied")

    def _placed(
        self, problems: Sequence[Brought], grade: float, observations: Sequence[Observation]
    ) -> list[Problem]:
        """Each is named after the skill that most steps show."""
        skills = self.grounding.skills
        ids = [skill for skill, _ in Counter(seen.skill for seen in observations).most_common()]
        main = (skills.get(ids[0]) if ids else None) or skills.usual
        about = Problem(kind=main.name, grade=grade, skills=tuple(ids), evidence=main.evidence)
        return [about.model_copy(update=dict(problem)) for problem in problems] or [about]

    def _request(
        self, request: GradingRequested, draw: Draw, part: Part | None = None, *, marking: bool
    ) -> Request:
        prompt, part = self.prompt, part or Part([])
        wording = variant((prompt, *prompt.paraphrases), request.prompt.wording)
        task = variant(self._tasks, request.prompt.examples)[marking]
        faults = objections(prompt.objections, request.objections)
        needed = min(_TOKENS_A_TURN * len(part.student_turns), _MOST_TOKENS)
        return Request(
            [
                {"role": "system", "content": f"{wording.instructions}\n\n{task}"},
                {"role": "user", "content": f"{part.text}{faults}\n\n{wording.question}"},
            ],
            max_tokens=max(_USUAL_TOKENS, needed),
            temperature=draw.temperature,
            seed=draw.number,
            schema=_MARKS if marking else self._schema,
            repeated=draw.repeated,
        )

    @cached_property
    def _tasks(self) -> list[tuple[str, str]]:
        """For each set of examples, what follows the instructions in the two calls."""
        prompt, rubric = self.prompt, self.grounding.rubric
        skills = (
            s.id if s.standard else f"{s.id} ({s.name})" for s in self.grounding.skills.skills
        )
        criteria = (f"{name} ({each.meaning})" for name, each in rubric.criteria.items())
        levels = (f"{level.credit:g}: {level.meaning}" for level in rubric.levels)
        finding = f"{prompt.form}\nSkills: {' '.join(skills)}\nCriteria: {', '.join(criteria)}"
        marking = "\n".join((prompt.marking, "Credits:", *levels))
        return [
            (
                "\n\n".join((finding, *(example.finding for example in examples))),
                "\n\n".join((marking, *(example.marking for example in examples))),
            )
            for examples in prompt.example_sets
        ]

    @cached_property
    def _schema(self) -> Schema:
        problem = record(posed_in=many(WHOLE), text=TEXT)
        attempt = record(
            turn=WHOLE,
            quote=TEXT,
            skill=TEXT,
            criterion=one_of(self.grounding.rubric.criteria),
            support=one_of(get_args(Support)),
        )
        return {"title": SCHEMA_NAME, **record(problems=many(problem), observations=many(attempt))}


def _overlooked(turns: Sequence[Turn], last_found: int) -> int | None:
    """Where to look again, if the student replies with mathematics after the last step found."""
    for exchange in steps.exchanges(turns):
        said = (turns[number - 1].text for number in exchange.replied)
        if exchange.asked and exchange.asked[0] > last_found and any(map(steps.has_notation, said)):
            return exchange.asked[0]
    return None


def _as_posed(problem: Brought, part: Part) -> Brought:
    """The model's wording of a problem stands if it brings no number that the chat lacks.

    Else the problem is the clauses of the student's lines that hold mathematics.
    """
    posed_in = tuple(turn for turn in problem.posed_in if turn in part.student_turns)
    text = problem.text.strip() if posed_in else ""
    if not text or not set(numbers(text)) <= set(
        numbers(" ".join(t.text for _, t in part.numbered))
    ):
        said = (_CLAUSE_END.split(part.student_turns[turn].text) for turn in posed_in)
        text = " ".join(filter(steps.has_notation, chain.from_iterable(said)))
    return problem.model_copy(update={"posed_in": posed_in, "text": text})


def _marks(reply: Reply, part: Part) -> Marks:
    marks, lines = json_reply(reply, Marks), part.student_turns
    given: dict[int, float] = {}
    for mark in marks.observations:
        if given.setdefault(mark.turn, mark.credit) != mark.credit:
            raise UnreadableReplyError("the model gave one piece of work two different credits")
    if not given.keys() >= lines.keys():
        raise UnreadableReplyError("the model left a step unmarked")
    told = [turn.text for _, turn in part.numbered if turn.role == "tutor"]

    def founded(mark: Mark) -> Mark:
        """An answer that no line of the tutor's holds was inferred from their reaction."""
        if mark.basis == "tutor" and not any(locate(mark.expected, text) for text in told):
            return mark.model_copy(update={"basis": "unknown"})
        return mark

    kept = [founded(mark) for mark in marks.observations if mark.turn in lines]
    return marks.model_copy(update={"observations": kept})
