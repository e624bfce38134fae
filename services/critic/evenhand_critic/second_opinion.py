"""A model's search for bias and unsupported claims. It sees what the grader saw, and no score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from evenhand import math_talk
from evenhand.assessment import Assessment, Finding, Observation
from evenhand.errors import UnreadableReplyError
from evenhand.model import Conversation, Reply, Request
from evenhand.model.parts import Part, read_in_parts
from evenhand.model.replies import json_reply, yes_share
from evenhand.model.schemas import TEXT, WHOLE, many, one_of, record
from evenhand.transcript import Turn, quoted
from evenhand_critic.settings import CriticPrompt

SCHEMA_NAME = "session_review"
_OBJECTION = record(
    kind=one_of(("bias", "unsupported", "tutors_work")), observation=WHOLE, detail=TEXT
)
_SCHEMA = {"title": SCHEMA_NAME, **record(objections=many(_OBJECTION))}
_ROOM_FOR_THE_DRAFT = 3000  # characters


class _Objection(BaseModel):
    kind: Literal["bias", "unsupported", "tutors_work"]
    observation: int | None = None
    detail: str


class _Review(BaseModel):
    objections: list[_Objection]


@dataclass(frozen=True)
class SecondOpinion:
    prompt: CriticPrompt
    conversation: Conversation

    async def findings(
        self, draft: Assessment, open_to_doubt: Mapping[int, Observation], turns: Sequence[Turn]
    ) -> list[Finding]:
        """`open_to_doubt` holds the observations to review, by their index in the draft."""
        if self.conversation.model.by_probabilities:
            return await self._by_questions(open_to_doubt)
        excerpts = math_talk.to_judge(turns)
        line_of = {excerpt.number: line for line, excerpt in enumerate(excerpts, start=1)}

        async def review(part: Part) -> list[Finding]:
            lines = part.student_turns
            here = [(i, s) for i, s in open_to_doubt.items() if line_of.get(s.turn) in lines]
            if not here:
                return []
            listed = [_listed(n, line_of[s.turn], s) for n, (_, s) in enumerate(here, start=1)]
            summary = f"Summary: {quoted(draft.rationale or '')}"
            asked = self._request(
                "\n".join((part.text, "", "<draft>", *listed, summary, "</draft>"))
            )
            return await self.conversation.ask(asked, lambda r: _read(r, [i for i, _ in here]))

        room = self.conversation.model.room_beside(self._request("")) - _ROOM_FOR_THE_DRAFT
        parts = await read_in_parts([excerpt.turn for excerpt in excerpts], room, review)
        return [finding for _, found in parts for finding in found]

    def _request(self, material: str) -> Request:
        return Request(
            [
                {"role": "system", "content": self.prompt.instructions},
                {"role": "user", "content": f"{material}\n\n{self.prompt.question}"},
            ],
            max_tokens=1000,
            schema=_SCHEMA,
        )

    async def _by_questions(self, open_to_doubt: Mapping[int, Observation]) -> list[Finding]:
        asked = self.prompt.yes_no

        def asking(transcript: str) -> Request:
            return Request.yes_or_no(asked.instructions, f"{transcript}\n\n{asked.question}")

        async def read(part: Part) -> float:
            return await self.conversation.ask(asking(part.text), yes_share)

        room = self.conversation.model.room_beside(asking(""))
        weightiest = sorted(open_to_doubt.values(), key=lambda seen: -seen.weight)
        doubted = set()
        for quote in list(dict.fromkeys(s.quote for s in weightiest))[: asked.quotes_checked]:
            parts = await read_in_parts([Turn(role="student", text=quote.lower())], room, read)
            if max(yes for _, yes in parts) < asked.strike_below:
                doubted.add(quote)
        detail = "The quote is not mathematical work."
        return [
            Finding(kind="unsupported", detail=detail, observation=index, source="model")
            for index, seen in open_to_doubt.items()
            if seen.quote in doubted
        ]


def _listed(number: int, line: int, seen: Observation) -> str:
    return (
        f"Observation {number}: turn {line}, quote {quoted(seen.quote.lower())}, {seen.criterion}, "
        f"credit {seen.shown:.2f}, explanation {quoted(seen.explanation or '')}"
    )


def _read(reply: Reply, indices: Sequence[int]) -> list[Finding]:
    objections = json_reply(reply, _Review).objections
    if not all(0 <= (objection.observation or 0) <= len(indices) for objection in objections):
        raise UnreadableReplyError("the model objected to an observation that does not exist")
    return [
        Finding(
            kind=objection.kind,
            detail=objection.detail,
            observation=indices[objection.observation - 1] if objection.observation else None,
            source="model",
        )
        for objection in objections
    ]
