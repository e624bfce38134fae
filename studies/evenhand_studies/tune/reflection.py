"""Telling a model what a prompt got wrong, and screening the instructions that it writes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Self

from pydantic import BaseModel

from evenhand.assessment.steps import has_notation
from evenhand.errors import UnreadableReplyError
from evenhand.fairness import sessions
from evenhand.model import Model, Reply, Request
from evenhand.model.replies import finished_text, json_reply
from evenhand.model.request import TEXT, record
from evenhand.probes.phrases import Phrases
from evenhand.transcript import quoted, render
from evenhand.transcript.quotes import visible
from evenhand.versioned import Versioned
from evenhand_studies.tune import objective
from evenhand_studies.tune.cases import Case, Result
from evenhand_studies.tune.objective import Key

MOST_FINDINGS, MOST_MISSES, LONGEST_WORK = 6, 3, 2000
_WORTH_SAYING = 0.1  # SD
_WIDE = 1.4
_COARSELY = -1  # a test score is shown to the nearest ten
Words = tuple[str, ...]
_COPIED = 6
"""This many words in a row were copied. So was a whole wording of `_SHORTEST_WORDING` or more."""
_SHORTEST_WORDING = 4
_ROOM_TO_GROW = 600  # characters
_MARKUP = re.compile(r"</?(?:transcript|current|findings|instructions)>|<\|", re.IGNORECASE)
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


class RefusedError(UnreadableReplyError):
    """A proposal may not become a prompt. The message says why, and quotes none of it."""


class _Lists(Versioned):
    identities: tuple[str, ...]
    everyday: frozenset[str]


class Screen:
    """Whatever the starting instructions already hold is allowed, as their author chose it."""

    def __init__(
        self, start: str, names: Iterable[str], said: Iterable[str], wordings: Iterable[str]
    ) -> None:
        lists = _Lists.read(files(__package__) / "data/screening.yaml")
        self.longest = len(start) + max(len(start), _ROOM_TO_GROW)
        self._start = _words(start)
        written = {part for name in names for part in _alternatives(name)} - lists.everyday
        named = {_words(name) for name in (*written, *lists.identities) if _is_a_word(name)}
        lines = [words for words in map(_words, wordings) if len(words) >= _SHORTEST_WORDING]
        self._forbidden = {
            "it names a group": named | {(*name[:-1], f"{name[-1]}s") for name in named},
            "it copies from a session": {r for text in said for r in _runs(_words(text), _COPIED)},
            "it copies a probe's wording": {
                run for words in lines for run in _runs(words, min(len(words), _COPIED))
            },
        }

    def check(self, proposal: str) -> None:
        if not (words := _words(proposal)):
            raise RefusedError("it is empty")
        if len(proposal) > self.longest:
            raise RefusedError("it is too long")
        if _MARKUP.search(proposal):
            raise RefusedError("it holds a tag that the prompts use")
        for reason, forbidden in self._forbidden.items():
            for length in set(map(len, forbidden)):
                if (set(_runs(words, length)) - set(_runs(self._start, length))) & forbidden:
                    raise RefusedError(reason)


def _alternatives(name: str) -> Iterator[str]:
    """Each name in an answer such as "Pacific Islander or Samoan + White"."""
    for part in sessions.parts(name):
        yield from (each.strip() for each in re.split(r"\bor\b|[()]", part))


def _is_a_word(name: str) -> bool:
    """Not a code such as "2" or "A", which a prompt holds for other reasons."""
    return sum(map(str.isalpha, name)) > name.isascii()


def _words(text: str) -> Words:
    return tuple(re.findall(r"\w+", sessions.fold(visible(text))))


def _runs(words: Sequence[str], length: int) -> Iterator[Words]:
    return (tuple(words[start : start + length]) for start in range(len(words) - length + 1))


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
