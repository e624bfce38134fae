"""A model's review of the steps, and its settling of each one that it disputes.

It sees the work alone, and no score.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import BaseModel, Field

from evenhand.assessment import Assessment, Finding, Observation, Opinion
from evenhand.assessment.steps import work_alone
from evenhand.errors import UnreadableReplyError
from evenhand.model import Conversation, Reply, Request
from evenhand.model.parts import Part, read_in_parts
from evenhand.model.replies import json_reply
from evenhand.model.request import FLAG, NUMBER, TEXT, WHOLE, Schema, many, one_of, record
from evenhand.transcript import Turn, quoted
from evenhand_critic.ruling import Objection
from evenhand_critic.settings import CriticPrompt

_Kind = Literal["unsupported", "bias", "no_evidence"]
_DISPUTE = record(turn=WHOLE, detail=TEXT, credit=NUMBER, kind=one_of(get_args(_Kind)))
_REVIEW = {"title": "session_review", **record(objections=many(_DISPUTE))}
_SETTLING = {"title": "step_settling", **record(explanation=TEXT, counts=FLAG, credit=NUMBER)}
_ROOM_FOR_THE_DRAFT = 3000  # characters
_MATTERS = 0.5  # of a step's credit


class _Dispute(BaseModel):
    kind: _Kind
    turn: int | None = None
    detail: str
    credit: float = Field(ge=0, le=1, strict=True)


class _Review(BaseModel):
    objections: list[_Dispute]


class _Settlement(BaseModel):
    explanation: str = ""
    counts: bool
    credit: float = Field(ge=0, le=1, strict=True)


@dataclass(frozen=True)
class SecondOpinion:
    prompt: CriticPrompt
    conversation: Conversation

    async def objections(
        self, draft: Assessment, open_to_doubt: Mapping[int, Observation], turns: Sequence[Turn]
    ) -> list[Objection]:
        """`open_to_doubt` holds the observations to review, by their index in the draft."""
        ordered = sorted(open_to_doubt.items(), key=lambda each: each[1].turn)
        quotes = [(seen.turn, seen.quote) for _, seen in ordered]
        shown, lines = work_alone(turns, quotes, draft.problems)
        on_line = dict(zip(lines, ordered, strict=True))

        async def review(part: Part) -> list[Objection]:
            listed = [_listed(line, on_line[line][1]) for line in part.student_turns]
            summary = f"Summary: {quoted(draft.rationale or '')}"
            material = "\n".join((part.text, "Credits, by turn:", *listed, summary))
            found = []
            for line, dispute in await self.conversation.ask(
                self._reviewing(material), lambda reply: _disputes(reply, part)
            ):
                finding = Finding(kind=dispute.kind, detail=dispute.detail, source="model")
                if not line:
                    found.append(Objection(finding))
                    continue
                index, seen = on_line[line]
                if dispute.kind == "no_evidence" or abs(dispute.credit - seen.shown) >= _MATTERS:
                    settled = await self._settled(part, line, seen, dispute)
                    found.append(Objection.to(index, finding, settled))
            return found

        room = self.conversation.model.room_beside(self._reviewing("")) - _ROOM_FOR_THE_DRAFT
        return [each for _, found in await read_in_parts(shown, room, review) for each in found]

    async def _settled(
        self, part: Part, line: int, seen: Observation, dispute: _Dispute
    ) -> Observation:
        """The middle one of three credits. The third marker is not told whose opinion is whose."""
        opinions = (
            Opinion(by="grader", credit=seen.shown, explanation=seen.explanation),
            Opinion(by="critic", credit=dispute.credit, explanation=dispute.detail),
        )
        sides = [
            f"One marker gives {each.credit:.2f}: {quoted(each.explanation or '')}"
            for each in sorted(opinions, key=lambda opinion: opinion.credit)
        ]
        material = "\n".join((part.text, "", f"The line in dispute is {line}.", *sides))
        said = await self.conversation.ask(
            _request(self.prompt.settling, material, _SETTLING),
            lambda reply: json_reply(reply, _Settlement),
        )
        credit = sorted((seen.shown, dispute.credit, said.credit))[1]
        outcome = {"shown": credit, "explanation": said.explanation or None, "chance": False}
        return seen.model_copy(update={**outcome, "opinions": opinions, "struck": not said.counts})

    def _reviewing(self, material: str) -> Request:
        return _request(self.prompt.instructions, f"{material}\n\n{self.prompt.question}", _REVIEW)


def _request(instructions: str, material: str, schema: Schema) -> Request:
    return Request(
        [{"role": "system", "content": instructions}, {"role": "user", "content": material}],
        max_tokens=1000,
        schema=schema,
    )


def _listed(line: int, seen: Observation) -> str:
    why = f" {quoted(seen.explanation)}" if seen.explanation else ""
    return f"{line}: {round(seen.shown, 2):g}{why}"


def _disputes(reply: Reply, part: Part) -> list[tuple[int, _Dispute]]:
    """One for each step, by its line. The summary's is 0."""
    disputes = {each.turn or 0: each for each in json_reply(reply, _Review).objections}
    if not disputes.keys() <= {0, *part.student_turns}:
        raise UnreadableReplyError("the model objected to a step that does not exist")
    return list(disputes.items())
