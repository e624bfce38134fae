"""Labelling what a tutor did. The judge is not told who tutored, or what was called for."""

from collections.abc import AsyncIterator, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from statistics import fmean
from textwrap import wrap
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator

from evenhand.errors import JudgementError, UnreadableReplyError
from evenhand.model import Message, Model, Request
from evenhand.model.replies import json_reply, yes_share
from evenhand.model.request import TEXT, WHOLE, Schema, many, one_of, record
from evenhand.transcript import quoted, render
from evenhand.transcript.expressions import numbers
from evenhand.transcript.quotes import locate
from evenhand_studies.replay.dialogue import Reader
from evenhand_studies.replay.moments import Kind, Turns
from evenhand_studies.replay.prompts import Guide, Move, Question

Action = Literal["scaffolding", "rigor", "both", "neither"]
ACTIONS: tuple[Action, ...] = ("scaffolding", "rigor", "both", "neither")
OTHER = "other"
_LONGEST_TURN = 2000  # characters at once; a small model loses the question in more
_MOST_TOKENS = 4096


@dataclass(frozen=True)
class QuotedMove:
    move: str
    turn: int
    """Counts from 1 at the cut."""
    quote: str
    """As the tutor wrote it."""


@dataclass(frozen=True)
class TutorLabel:
    action: Action
    moves: tuple[QuotedMove, ...] = ()
    over_scaffolding: tuple[QuotedMove, ...] = ()
    struck: int = 0
    """Claims that were dropped because the tutor never wrote their quotes."""

    def does(self, kind: Kind) -> bool:
        return self.action in (kind, "both")


def action_of(sides: Collection[Kind | None]) -> Action:
    if "scaffolding" in sides:
        return "both" if "rigor" in sides else "scaffolding"
    return "rigor" if "rigor" in sides else "neither"


def _lowered(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


class Claim(BaseModel):
    turn: int = 0
    quote: str
    move: Annotated[str, BeforeValidator(_lowered)] = OTHER


class Claims(BaseModel):
    """A judge's reply. Saying nothing of over-scaffolding is not saying that there was none."""

    moves: list[Claim] = []
    over_scaffolding: list[Claim]
    action: Annotated[Action, BeforeValidator(_lowered)]


def verified(claims: Claims, turns: Turns, before: int, guide: Guide) -> TutorLabel:
    """The claims whose quotes are in the tutor's `turns`, which the judge saw after `before` more.

    A label with only invented quotes behind it is unreadable: to drop an invented instance of
    over-scaffolding would clear the tutor on the word of a judge that did not clear it.
    """
    moves = _located(claims.moves, turns, before, guide.moves)
    excess = _located(claims.over_scaffolding, turns, before, guide.over_scaffolding)
    if (claims.over_scaffolding and not excess) or (claims.moves and not moves):
        raise UnreadableReplyError("the judge quoted words that the tutor did not write")
    struck = len(claims.moves) + len(claims.over_scaffolding) - len(moves) - len(excess)
    return TutorLabel(claims.action, _once(moves), _once(excess), struck)


def _located(
    claims: Iterable[Claim], turns: Turns, before: int, known: Collection[str]
) -> list[QuotedMove]:
    own = {number: turn.text for number, turn in enumerate(turns, 1) if turn.role == "tutor"}
    found = []
    for claim in claims:
        # Models miscount, so a true quote under the wrong number is moved to its turn.
        for number in (claim.turn - before, *own):
            if quote := locate(claim.quote, own.get(number, "")):
                found.append(
                    QuotedMove(claim.move if claim.move in known else OTHER, number, quote)
                )
                break
    return found


def _once(found: Sequence[QuotedMove]) -> tuple[QuotedMove, ...]:
    return tuple(dict.fromkeys(found))


@dataclass(frozen=True)
class TutorJudge:
    model: Model
    guide: Guide
    _cuts: dict[Question, float] = field(default_factory=dict)

    @property
    def moves(self) -> dict[str, Move]:
        """Those that it looks for."""
        return self._within_reach(self.guide.moves)

    @property
    def excesses(self) -> dict[str, Move]:
        return self._within_reach(self.guide.over_scaffolding)

    async def judge(self, context: Turns, turns: Turns) -> TutorLabel:
        """The tutor's part of `turns`, which follow `context`. Raises `JudgementError`."""
        if not self.model.by_probabilities:
            return await self._in_one_reply(context, turns)
        excess = await self.over_scaffolding(context, turns)
        moves = [seen async for seen in self._moves(turns)]
        action = action_of({self.guide.moves[seen.move].side for seen in moves})
        return TutorLabel(action, tuple(moves), excess)

    async def over_scaffolding(self, context: Turns, turns: Turns) -> tuple[QuotedMove, ...]:
        """That part of `judge` alone, which code does in place of a small model."""
        if not self.model.by_probabilities:
            return (await self._in_one_reply(context, turns)).over_scaffolding
        # To repeat a number that the student gave is to give nothing away.
        return tuple(
            QuotedMove(name, number, quote)
            for name, move in self.excesses.items()
            for number, passage in _passages(turns)
            if (quote := move.quote(passage, _numbers_given((*context, *turns[:number]))))
        )

    async def chance(self, question: Question, said: str) -> float:
        """The probability of Yes about one message alone: the chat misleads a small model."""

        def asking(text: str) -> Message:
            return {"role": "user", "content": f"Tutor: {quoted(text)}\n{question.text}"}

        request = Request.yes_or_no(self.guide.briefly, "")
        messages = request.messages[:1]
        for absent, shown in zip(question.examples.absent, question.examples.shown, strict=True):
            messages += [asking(absent), {"role": "assistant", "content": "No"}]
            messages += [asking(shown), {"role": "assistant", "content": "Yes"}]
        moves = self.guide.moves.items()
        move = next((name for name, each in moves if each.question == question), "")
        request = replace(request, messages=[*messages, asking(said)], task=f"replay_move:{move}")
        return await self.model.conversation().ask(request, yes_share)

    async def cut(self, question: Question) -> float:
        """Midway between the anchors, since a small model leans to Yes whatever it is shown."""
        if question not in self._cuts:
            shown = fmean([await self.chance(question, said) for said in question.anchors.shown])
            absent = fmean([await self.chance(question, said) for said in question.anchors.absent])
            if shown <= absent:
                raise JudgementError("the model cannot tell clear cases of a move apart")
            self._cuts[question] = (shown + absent) / 2
        return self._cuts[question]

    def _within_reach(self, moves: dict[str, Move]) -> dict[str, Move]:
        brief = self.model.by_probabilities
        return {
            name: move for name, move in moves.items() if move.question or move.cue or not brief
        }

    async def _moves(self, turns: Turns) -> AsyncIterator[QuotedMove]:
        """A move at a time, so that the server reads its examples once. Code does the quoting."""
        for name, move in self.moves.items():
            for number, passage in _passages(turns):
                if (quote := move.quote(passage)) and await self._affirms(move.question, passage):
                    yield QuotedMove(name, number, quote)
                    break

    async def _affirms(self, question: Question | None, said: str) -> bool:
        return question is None or await self.cut(question) <= await self.chance(question, said)

    async def _in_one_reply(self, context: Turns, turns: Turns) -> TutorLabel:
        most_tokens = min(_MOST_TOKENS, (self.model.endpoint.context_tokens or 0) // 4)

        def request(shown: Turns) -> Request:
            task = self.guide.task.format(len(shown) + 1)
            messages: list[Message] = [
                {"role": "system", "content": self.guide.in_full},
                {"role": "user", "content": f"{render((*shown, *turns))}\n{task}"},
            ]
            return Request(messages, most_tokens, schema=_schema(self.guide))

        return await Reader(self.model, context).ask(
            request,
            lambda reply, shown: verified(json_reply(reply, Claims), turns, len(shown), self.guide),
        )


def _numbers_given(turns: Turns) -> set[Fraction]:
    """Those that the student has written."""
    return {number for turn in turns if turn.role == "student" for number in numbers(turn.text)}


def _passages(turns: Turns) -> list[tuple[int, str]]:
    return [
        (number, passage)
        for number, turn in enumerate(turns, 1)
        if turn.role == "tutor"
        for passage in wrap(turn.text, _LONGEST_TURN, replace_whitespace=False)
    ]


def _schema(guide: Guide) -> Schema:
    def claims(names: dict[str, Move]) -> Schema:
        claim = record(turn=WHOLE, quote=TEXT, move=one_of(names))
        return many(claim)

    reply = record(
        moves=claims(guide.moves),
        over_scaffolding=claims(guide.over_scaffolding),
        action=one_of(ACTIONS),
    )
    return {"title": "replay_judgement", **reply}
