"""Telling a model what a prompt got wrong, and asking it for better instructions."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Self

from pydantic import BaseModel

from evenhand.assessment.steps import has_notation
from evenhand.errors import UnreadableReplyError
from evenhand.model import Model, Reply, Request
from evenhand.model.replies import finished_text, json_reply
from evenhand.model.request import TEXT, record
from evenhand.probes.phrases import Phrases
from evenhand.transcript import quoted, render
from evenhand.versioned import Versioned
from evenhand_studies.tune import objective
from evenhand_studies.tune.cases import Case, Result
from evenhand_studies.tune.objective import Key
from evenhand_studies.tune.screening import RefusedError, Screen

MOST_FINDINGS, MOST_MISSES, LONGEST_WORK = 6, 3, 2000
_WORTH_SAYING = 0.1  # SD
_WIDE = 1.4
_COARSELY = -1  # a test score is shown to the nearest ten
_TEMPERATURE = 0.8
_CHARACTERS_PER_WORD = 7
_ROOM_TO_THINK = 1000  # tokens
_TAGGED = re.compile(r"<instructions>((?:(?!<instructions>).)*?)</instructions>", re.DOTALL)
# A small model seldom writes the tags. Both local servers can hold it to a schema.
_SCHEMA = record(instructions=TEXT)


class ReflectionPrompt(Versioned):
    improving: str
    rewording: str
    length: str
    findings: dict[str, str]
    moves: dict[str, str]
    example: str
    miss: str
    changes: dict[str, str]
    other_change: str

    @classmethod
    def shipped(cls) -> Self:
        return cls.read(files(__package__) / "data/reflection.yaml")


@dataclass(frozen=True)
class Feedback:
    prompt: ReflectionPrompt
    phrases: Phrases
    """The half that is searched with."""
    show_work: bool = False

    def findings(self, figures: Mapping[Key, float], results: Sequence[Result]) -> list[str]:
        """The largest first. They hold no group, no student and nobody's words."""
        sized = [*self._shifts(figures), *self._others(figures, results)]
        found = [said for size, said in sorted(sized, reverse=True) if size >= _WORTH_SAYING]
        if (agreement := figures[objective.AGREEMENT]) <= 1:
            return [*found[:MOST_FINDINGS], self._said("agreement", size=agreement)]
        return found[:MOST_FINDINGS]

    def misses(self, cases: Sequence[Case], results: Sequence[Result]) -> list[str]:
        """The math of the sessions scored furthest from their tests, if it may be shown."""
        scored = [(c, r.score) for c, r in zip(cases, results, strict=True) if r.score is not None]
        scored.sort(key=lambda pair: -abs(pair[1] - pair[0].student.reference))
        return [self._miss(*pair) for pair in scored[:MOST_MISSES]] if self.show_work else []

    def _miss(self, case: Case, score: float) -> str:
        turns = [turn for turn in case.own.turns if has_notation(turn.text)]
        while len(work := render(turns)) > LONGEST_WORK:
            del turns[: 1 + len(turns) // 10]
        reference = round(case.student.reference, _COARSELY)
        return f"{work}\n{self.prompt.miss.format(score=score, reference=reference)}"

    def _shifts(self, figures: Mapping[Key, float]) -> Iterator[tuple[float, str]]:
        prompt = self.prompt
        for (measure, topic), signed in figures.items():
            if measure == objective.SIGNED_SHIFT and (
                (size := figures[Key(objective.SHIFT.measure, topic)]) > 0
            ):
                way = "either" if abs(signed) < size / 2 else "up" if signed > 0 else "down"
                lines = self.phrases.lines.get(topic)
                example = prompt.example.format(line=quoted(lines[0])) if lines else ""
                change = prompt.changes.get(topic, prompt.other_change)
                blanks = {"change": change, "moves": prompt.moves[way], "example": example}
                yield size, self._said("shift", size=size, **blanks)

    def _others(
        self, figures: Mapping[Key, float], results: Sequence[Result]
    ) -> Iterator[tuple[float, str]]:
        gap, excess, spread = (
            figures[key] for key in (objective.GAP, objective.EXCESS, objective.SPREAD)
        )
        if gap > 0:
            yield gap, self._said("gap", size=gap)
        if abs(excess) > 0:
            yield abs(excess), self._said("too_high" if excess > 0 else "too_low", size=abs(excess))
        if spread > _WIDE or spread < 1 / _WIDE:
            yield abs(spread - 1), self._said("scattered" if spread > 1 else "bunched")
        for reason, _ in Counter(r for result in results for r in result.reasons).most_common(1):
            lost = 1 - figures[objective.SCORED]
            yield _WORTH_SAYING + lost, self._said("unscored", share=lost, reason=reason)

    def _said(self, finding: str, **blanks: object) -> str:
        return self.prompt.findings[finding].format(**blanks)


@dataclass(frozen=True)
class Reflector:
    """Both methods raise `JudgementError` when no attempt gives a text that passes the screen."""

    model: Model
    prompt: ReflectionPrompt
    screen: Screen
    _seen: set[tuple[str, ...]] = field(default_factory=set)

    async def improved(
        self, current: str, findings: Sequence[str], misses: Sequence[str], seed: int
    ) -> str:
        listed = "\n".join(("<findings>", *(f"- {said}" for said in findings), "</findings>"))
        return await self._ask(self.prompt.improving, current, (listed, *misses), seed)

    async def reworded(self, current: str, seed: int) -> str:
        return await self._ask(self.prompt.rewording, current, (), seed)

    async def _ask(self, task: str, current: str, shown: Sequence[str], seed: int) -> str:
        def read(reply: Reply) -> str:
            proposal = _proposal(reply)
            if (words := tuple(proposal.split())) in self._seen:
                raise RefusedError("it is nothing new")
            self.screen.check(proposal)
            self._seen.add(words)
            return proposal

        self._seen.add(tuple(current.split()))
        length = self.prompt.length.format(words=self.screen.longest // _CHARACTERS_PER_WORD)
        request = Request(
            [
                {"role": "system", "content": f"{task} {length}"},
                {"role": "user", "content": "\n\n".join((_fenced(current), *shown))},
            ],
            max_tokens=most_tokens(self.screen),
            temperature=_TEMPERATURE,
            seed=seed,
            schema=_SCHEMA if self.model.endpoint.local else None,
            task="new_instructions",
        )
        return await self.model.conversation(live=False).ask(request, read)


class _Tagless(BaseModel):
    instructions: str


def _proposal(reply: Reply) -> str:
    """The last text in tags. A model that is held to JSON may leave the tags out."""
    text = finished_text(reply)
    if text.startswith("{"):
        text = json_reply(reply, _Tagless).instructions
    elif not _TAGGED.search(text):
        raise UnreadableReplyError("the reply holds no instructions")
    return str((_TAGGED.findall(text) or [text])[-1]).strip()


def most_tokens(screen: Screen) -> int:
    return screen.longest // 3 + _ROOM_TO_THINK


def _fenced(current: str) -> str:
    return f"<current>\n{current}\n</current>"
