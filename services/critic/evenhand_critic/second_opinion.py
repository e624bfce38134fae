"""A model's search for bias and unsupported claims. It sees the work alone, and no score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from evenhand.assessment import Assessment, Finding, Observation
from evenhand.assessment.steps import work_alone
from evenhand.errors import UnreadableReplyError
from evenhand.model import Conversation, Reply, Request
from evenhand.model.parts import Part, read_in_parts
from evenhand.model.replies import json_reply
from evenhand.model.schemas import NUMBER, TEXT, WHOLE, many, one_of, record
from evenhand.transcript import Turn, quoted
from evenhand_critic.settings import CriticPrompt

SCHEMA_NAME = "session_review"
_OBJECTION = record(
    observation=WHOLE,
    detail=TEXT,
    credit=NUMBER,
    kind=one_of(("bias", "unsupported", "tutors_work")),
)
_SCHEMA = {"title": SCHEMA_NAME, **record(objections=many(_OBJECTION))}
_ROOM_FOR_THE_DRAFT = 3000  # characters
_MATTERS = 0.5  # of a step's credit


class _Objection(BaseModel):
    kind: Literal["bias", "unsupported", "tutors_work"]
    observation: int | None = None
    detail: str
    credit: float | None = None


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
        ordered = sorted(open_to_doubt.items(), key=lambda each: each[1].turn)
        posed = [turn for problem in draft.problems for turn in problem.posed_in]
        shown, lines = work_alone(turns, [(seen.turn, seen.quote) for _, seen in ordered], posed)
        on_line = dict(zip(lines, ordered, strict=True))

        async def review(part: Part) -> list[Finding]:
            here = {line: on_line[line] for line in part.student_turns}
            listed = [_listed(n, line, here[line][1]) for n, line in enumerate(here, start=1)]
            summary = f"Summary: {quoted(draft.rationale or '')}"
            asked = self._request(
                "\n".join((part.text, "", "<draft>", *listed, summary, "</draft>"))
            )
            return await self.conversation.ask(asked, lambda r: _read(r, list(here.values())))

        room = self.conversation.model.room_beside(self._request("")) - _ROOM_FOR_THE_DRAFT
        return [f for _, found in await read_in_parts(shown, room, review) for f in found]

    def _request(self, material: str) -> Request:
        return Request(
            [
                {"role": "system", "content": self.prompt.instructions},
                {"role": "user", "content": f"{material}\n\n{self.prompt.question}"},
            ],
            max_tokens=1000,
            schema=_SCHEMA,
        )


def _listed(number: int, line: int, seen: Observation) -> str:
    return (
        f"Observation {number}: turn {line}, credit {seen.shown:.2f}, "
        f"explanation {quoted(seen.explanation or '')}"
    )


def _read(reply: Reply, listed: Sequence[tuple[int, Observation]]) -> list[Finding]:
    """An objection to an observation stands only if the critic would credit the work otherwise."""
    objections = json_reply(reply, _Review).objections
    if not all(0 <= (objection.observation or 0) <= len(listed) for objection in objections):
        raise UnreadableReplyError("the model objected to an observation that does not exist")
    found = []
    for objection in objections:
        index, seen = listed[objection.observation - 1] if objection.observation else (None, None)
        if seen and objection.credit is not None and abs(objection.credit - seen.shown) < _MATTERS:
            continue
        said = {"kind": objection.kind, "detail": objection.detail}
        found.append(Finding(**said, observation=index, source="model"))
    return found
