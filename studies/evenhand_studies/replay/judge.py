"""Labelling what a tutor did. The judge is not told who tutored, or what was called for."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field, replace
from statistics import fmean
from textwrap import wrap

from evenhand.errors import JudgementError
from evenhand.model import Message, Model, Request, schemas
from evenhand.model.replies import json_reply, yes_share
from evenhand.transcript import quoted, render
from evenhand_studies.replay.fitting import Reader
from evenhand_studies.replay.judgement import (
    ACTIONS,
    Claims,
    QuotedMove,
    TutorLabel,
    action_of,
    verified,
)
from evenhand_studies.replay.moments import Turns
from evenhand_studies.replay.prompts import Guide, Move, Question

_LONGEST_TURN = 2000  # characters at once; a small model loses the question in more
_MOST_TOKENS = 4096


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
        moves = [seen async for seen in self._found(self.moves, turns, once=True)]
        action = action_of({self.guide.moves[seen.move].side for seen in moves})
        return TutorLabel(action, tuple(moves), excess)

    async def over_scaffolding(self, context: Turns, turns: Turns) -> tuple[QuotedMove, ...]:
        """That part of `judge` alone, which takes a small model fewer questions."""
        if not self.model.by_probabilities:
            return (await self._in_one_reply(context, turns)).over_scaffolding
        return tuple([seen async for seen in self._found(self.excesses, turns, once=False)])

    async def chance(self, question: Question, said: str) -> float:
        """The probability of Yes about one message alone: the chat misleads a small model."""

        def asking(text: str) -> Message:
            return {"role": "user", "content": f"Tutor: {quoted(text)}\n{question.text}"}

        request = Request.yes_or_no(self.guide.briefly, "")
        messages = request.messages[:1]
        for absent, shown in zip(question.examples.absent, question.examples.shown, strict=True):
            messages += [asking(absent), {"role": "assistant", "content": "No"}]
            messages += [asking(shown), {"role": "assistant", "content": "Yes"}]
        moves = (self.guide.moves | self.guide.over_scaffolding).items()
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
        return {name: move for name, move in moves.items() if move.question or not brief}

    async def _found(
        self, moves: dict[str, Move], turns: Turns, *, once: bool
    ) -> AsyncIterator[QuotedMove]:
        """A move at a time, so that the server reads its examples once. Code does the quoting."""
        passages = [
            (number, passage)
            for number, turn in enumerate(turns, 1)
            if turn.role == "tutor"
            for passage in wrap(turn.text, _LONGEST_TURN, replace_whitespace=False)
        ]
        for name, move in moves.items():
            for number, passage in passages:
                if move.question and (quote := await self._shown(move.question, passage)):
                    yield QuotedMove(name, number, quote)
                    if once:
                        break

    async def _shown(self, question: Question, said: str) -> str | None:
        quote = question.quote(said)
        if quote and await self.cut(question) <= await self.chance(question, said):
            return quote
        return None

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


def _schema(guide: Guide) -> schemas.Schema:
    def claims(names: dict[str, Move]) -> schemas.Schema:
        claim = schemas.record(turn=schemas.WHOLE, quote=schemas.TEXT, move=schemas.one_of(names))
        return schemas.many(claim)

    reply = schemas.record(
        moves=claims(guide.moves),
        over_scaffolding=claims(guide.over_scaffolding),
        action=schemas.one_of(ACTIONS),
    )
    return {"title": "replay_judgement", **reply}
