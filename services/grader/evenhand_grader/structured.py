"""The rubric for a model that writes JSON: problems, skills, evidence, then what was shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from evenhand import math_talk
from evenhand.assessment import Observation, Problem
from evenhand.errors import UnreadableReplyError
from evenhand.events.internal import GradingRequested
from evenhand.math_talk import Excerpt
from evenhand.model import Reply, Request
from evenhand.model.parts import Part, read_in_parts
from evenhand.model.replies import json_reply
from evenhand.model.schemas import NUMBER, TEXT, WHOLE, Schema, many, one_of, record
from evenhand.versioned import Versioned
from evenhand_grader.grounding import Grounding
from evenhand_grader.judgement import Draw, Judgement
from evenhand_grader.prompts import Chat, Wording, objections, variant

SCHEMA_NAME = "session_evidence"
_SUPPORTS = ("independent", "prompted", "copied")


class Claim(BaseModel):
    """An observation as the model words it, before code has verified it."""

    turn: int
    quote: str
    skill: str
    criterion: str
    explanation: str = ""
    support: Literal["independent", "prompted", "copied"]
    credit: Annotated[float, Field(ge=0, le=1, strict=True)]


class Report(BaseModel):
    problems: list[Problem]
    observations: list[Claim]
    summary: str = ""


class WorkedExample(Chat):
    reply: Report


class StructuredPrompt(Versioned, Wording):
    paraphrases: tuple[Wording, ...] = ()
    form: str
    objections: str
    styles_shown: int = Field(default=2, ge=1)
    examples: dict[str, tuple[WorkedExample, ...]] = Field(default_factory=dict)

    @property
    def example_sets(self) -> list[list[WorkedExample]]:
        styles = list(self.examples.values())
        turned = [(styles[n:] + styles[:n])[: self.styles_shown] for n in range(len(styles))]
        return [[example for style in shown for example in style] for shown in turned] or [[]]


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
        excerpts = math_talk.to_judge(request.turns)

        async def judge_part(part: Part) -> tuple[Report, list[Observation]]:
            asked = self._request(request, part.text, draw)
            return await draw.conversation.ask(asked, lambda r: self._read(r, part, excerpts))

        room = draw.conversation.model.room_beside(self._request(request, "", draw))
        parts = await read_in_parts([excerpt.turn for excerpt in excerpts], room, judge_part)
        found = [(report, seen) for _, (report, seen) in parts if seen]
        problems = (self._placed(problem) for report, _ in found for problem in report.problems)
        return self.grounding.judgement(
            excerpts,
            list(dict.fromkeys(problems)),
            [observation for _, seen in found for observation in seen],
            " ".join(dict.fromkeys(report.summary for report, _ in found)),
            len(parts),
        )

    def _read(
        self, reply: Reply, part: Part, excerpts: Sequence[Excerpt]
    ) -> tuple[Report, list[Observation]]:
        report = json_reply(reply, Report)
        if any(report == e.reply for style in self.prompt.examples.values() for e in style):
            raise UnreadableReplyError("the model echoed the prompt's example")
        if report.observations and not report.problems:
            raise UnreadableReplyError("the model named no problem for its observations")
        claims: dict[tuple[int, str, str], Claim] = {}
        for claim in report.observations:
            if claim.criterion not in self.grounding.rubric.criteria:
                raise UnreadableReplyError("the model used a criterion that the rubric lacks")
            first = claims.setdefault((claim.turn, claim.quote, claim.criterion), claim)
            if first.credit != claim.credit and first.skill == claim.skill:
                raise UnreadableReplyError("the model gave one piece of work two different credits")
        turns = part.student_turns
        verified = [self._verified(c, excerpts) for c in claims.values() if c.turn in turns]
        kept = [seen for seen in verified if seen]
        if claims and 2 * len(kept) <= len(claims):
            raise UnreadableReplyError("the model quoted words that the student did not write")
        return report, kept

    def _verified(self, claim: Claim, excerpts: Sequence[Excerpt]) -> Observation | None:
        excerpt = excerpts[claim.turn - 1]
        if (quote := excerpt.verify(claim.quote)) is None:
            return None
        skill = self.grounding.skills.get(claim.skill)
        seen = Observation(
            skill=skill.id if skill else claim.skill,
            criterion=claim.criterion,
            turn=excerpt.number,
            quote=quote,
            shown=claim.credit,
            explanation=claim.explanation or None,
        )
        return self.grounding.credited(seen, claim.turn - 1, excerpts, claim.support)

    def _placed(self, problem: Problem) -> Problem:
        """The grade is kept within the years in which the problem's skills are taught."""
        skills = list(filter(None, map(self.grounding.skills.get, problem.skills)))
        grades = [skill.nearest_grade(problem.grade) for skill in skills]
        grade = min(grades, key=lambda near: abs(near - problem.grade), default=problem.grade)
        return problem.model_copy(
            update={"grade": float(grade), "skills": tuple(skill.id for skill in skills)}
        )

    def _request(self, request: GradingRequested, transcript: str, draw: Draw) -> Request:
        prompt = self.prompt
        wording = variant((prompt, *prompt.paraphrases), request.prompt.wording)
        examples = variant(self._examples, request.prompt.examples)
        standing = "\n\n".join((wording.instructions, self._reference, prompt.form, *examples))
        faults = objections(prompt.objections, request.objections)
        return Request(
            [
                {"role": "system", "content": standing},
                {"role": "user", "content": f"{transcript}{faults}\n\n{wording.question}"},
            ],
            max_tokens=2000,
            temperature=draw.temperature,
            seed=draw.number,
            schema=self._schema,
            repeated=draw.repeated,
        )

    @cached_property
    def _examples(self) -> list[list[str]]:
        return [
            [f"Example:\n{one.transcript}\n{one.reply.model_dump_json()}" for one in examples]
            for examples in self.prompt.example_sets
        ]

    @cached_property
    def _reference(self) -> str:
        rubric, skills = self.grounding.rubric, self.grounding.skills.skills
        lines = ["Skills:"]
        lines += [
            f"{s.id}: {s.name}, grades {s.grades[0]}-{s.grades[1]}; {s.evidence}" for s in skills
        ]
        lines += ["", "Criteria:", *(f"{name}: {c.meaning}" for name, c in rubric.criteria.items())]
        lines += ["", "Levels:", *(f"{level.credit:g}: {level.meaning}" for level in rubric.levels)]
        return "\n".join(lines)

    @cached_property
    def _schema(self) -> Schema:
        skill = one_of(skill.id for skill in self.grounding.skills.skills)
        problem = record(kind=TEXT, grade=WHOLE, skills=many(skill), evidence=TEXT)
        claim = record(
            turn=WHOLE,
            quote=TEXT,
            skill=skill,
            criterion=one_of(self.grounding.rubric.criteria),
            explanation=TEXT,
            support=one_of(_SUPPORTS),
            credit=NUMBER,
        )
        report = record(problems=many(problem), observations=many(claim), summary=TEXT)
        return {"title": SCHEMA_NAME, **report}
