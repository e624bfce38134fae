"""The calls that judge one step, and the reading of what a small model answers."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import filterfalse

from evenhand.assessment import steps
from evenhand.assessment.steps import Exchange, has_notation
from evenhand.errors import ContextTooLongError, UnreadableReplyError
from evenhand.events.internal import GradingRequested
from evenhand.model import Message, Reply, Request
from evenhand.model.replies import answer_text, yes_share
from evenhand.transcript import Posed, Role, Turn, quoted
from evenhand.transcript.arithmetic import statements
from evenhand.transcript.expressions import numbers
from evenhand.transcript.quotes import locate
from evenhand_grader.judgement import Draw
from evenhand_grader.plain_answers import (
    ANSWER,
    is_another_answer,
    is_same_answer,
    is_sentence,
    lacks_the_answer,
    result_worked_out,
)
from evenhand_grader.stepwise_prompt import StepwisePrompt, Task

_NO_ANSWER = "NONE"
_TRAILING_OFF = ("..", "…", "=")
_DOUBTFUL, _TORN, _SURELY_TALK = 0.1, 0.25, 0.3
_SURELY_STATED = 0.8
_SEEN_BY_CODE = 0.995
_LONGEST_STATEMENT, _LONG_WORKING = 300, 160  # characters
_QUOTE_TOKENS = 12
_KEY_LINES, _TURNS_RECALLED = 4, 40
_WORDED_ANSWER = 10  # words
_WORD = re.compile(r"[^\W\d_]{3,}|[^\W\d_a-zA-Zπθ]")


@dataclass(frozen=True)
class StepCalls:
    prompt: StepwisePrompt
    request: GradingRequested
    draw: Draw

    async def answer_in(self, exchange: Exchange) -> tuple[int, str] | None:
        """The turn that holds the student's answer, and their own words for it."""
        turns = self.request.turns
        said = {n: turns[n - 1] for n in exchange.replied if turns[n - 1].text.strip()}
        if not said:
            return None
        last, has_math = max(said), any(has_notation(turn.text) for turn in said.values())
        if not (has_math or self._is_asked(exchange)):
            return None
        if len(said) == 1 and has_math and not _WORD.search(said[last].text):
            return last, said[last].text.strip()  # notation alone, with no talk to set aside
        if result := result_worked_out(said[last].text, self._numbers_given(last)):
            return last, result
        return await self._copied_from(exchange, said)

    def _numbers_given(self, before: int) -> list[Fraction]:
        """In problems and in recent turns, but not in the student's own working."""
        turns = self.request.turns[:before]
        recent = turns[-_TURNS_RECALLED:-1]
        told = (turn.text for turn in recent if turn.role == "tutor" or not statements(turn.text))
        return numbers(" ".join((*told, *(p.text for turn in turns for p in turn.problems))))

    async def _copied_from(
        self, exchange: Exchange, said: dict[int, Turn]
    ) -> tuple[int, str] | None:
        replied = lines_of("student", *(_ending(turn.text) for turn in said.values()))
        is_working = any(statements(turn.text) for turn in said.values())  # whatever was asked
        shown = replied if is_working else [*self._question(exchange), *replied]
        request = self.asking("quote", shown, _QUOTE_TOKENS)
        copied, doubt, second = await self.draw.conversation.ask(
            replace(request, top_logprobs=10, stop=("\n",)), _copied
        )
        if copied == _NO_ANSWER:
            return (_word_begun(second, said) if second else None) or _last_calculation(said)
        for number in reversed(said):
            if quote := locate(copied, said[number].text):
                return number, quote
        # With no answer to copy, a model may supply its own. Else it only respelt the student's.
        return _likeliest_source(copied, said) if doubt < _DOUBTFUL else None

    async def is_talk(self, exchange: Exchange, quote: str) -> bool:
        """With no answer to copy, a small model often copies a thanks or a goodbye instead."""
        if has_notation(quote):
            return False
        replies = (self.request.turns[number - 1].text for number in exchange.replied)
        asks = (s for text in replies for s in steps.sentences(text) if steps.is_question(s))
        if not self._is_asked(exchange) or (is_sentence(quote) and any(quote in s for s in asks)):
            return True
        shown = [*self._question(exchange), *lines_of("student", quote)]
        return await self._chance("screen", shown, _yes_or_else_no) < _SURELY_TALK

    async def grade_of(self, posed: Sequence[str]) -> float | None:
        """The grade in which the model says that these problems are taught, if it names one."""
        lines = [*Posed(text=" ".join(posed)[:_LONGEST_STATEMENT]).lines]
        said = await self.draw.conversation.ask(self.asking("grade", lines, 4), lambda r: r.text)
        return next(map(float, numbers(said)), None)

    async def tutors_answer(self, exchange: Exchange) -> str | None:
        """What the tutor goes on to say, if it states the answer. The student's is not shown."""
        told = steps.stated_after(exchange.replied[-1], self.request.turns)
        stated = " ".join(sentence for sentence in told if not sentence.endswith(_TRAILING_OFF))
        if not (stated and (asked := self._question(exchange))):
            return None
        shown = [*asked, *lines_of("tutor", stated := stated[:_LONGEST_STATEMENT])]
        is_stated = await self._chance("stated", shown, _yes_or_else_no) > _SURELY_STATED
        return stated if is_stated else None

    async def agreement(
        self, exchange: Exchange, keys: Sequence[str], quote: str, *, is_worked: bool
    ) -> float:
        """The probability that the answer is a key's: the whole problem's, or the question's."""
        if any(is_same_answer(quote, key) for key in keys):
            return _SEEN_BY_CODE  # a small model can doubt even that
        if keys[1:] and lacks_the_answer(quote, keys[0]):
            keys = keys[1:]  # code has seen that it is not the problem's result
        if is_worked and all(is_another_answer(quote, key) for key in keys):
            return 1 - _SEEN_BY_CODE
        shown, chance = [*self._question(exchange), *lines_of("student", quote)], 0.0
        for key in reversed([key for key in keys if _is_an_answer(key)] or keys):
            lines = [f"Key: {quoted(_key_ending(key))}", *shown]
            chance = max(chance, await self._chance("compare", lines, yes_share))
            if chance > 1 / 2:
                break
        return chance

    async def is_enough(
        self, lines: Sequence[str], before: Sequence[Message], *, has_a_problem: bool
    ) -> bool:
        """Whether the lines can be answered with nothing more.

        With a whole problem before it, a small model tends to start on that in place of a Yes.
        """
        read = _unless_no if has_a_problem else _yes_or_else_no
        return await self._chance("enough", lines, read, before) >= 1 / 2

    async def _chance(
        self,
        task: Task,
        lines: Sequence[str],
        read: Callable[[Reply], float],
        before: Sequence[Message] = (),
    ) -> float:
        request = replace(self.asking(task, lines, 1, before), top_logprobs=10)
        return await self.draw.conversation.ask(request, read)

    def asking(
        self, task: Task, lines: Sequence[str], tokens: int, before: Sequence[Message] = ()
    ) -> Request:
        messages = self.prompt.messages(self.request.prompt, task, lines, before)
        draw = self.draw
        request = Request(messages, tokens, draw.temperature, draw.number, task=f"step_{task}")
        if draw.conversation.model.room_beside(request) < 0:
            raise ContextTooLongError("a turn is longer than the model's context")
        return request

    def _is_asked(self, exchange: Exchange) -> bool:
        """Words alone are an answer only to a question. A small model takes any remark for one."""
        turns = self.request.turns[exchange.asked.start - 1 : exchange.replied[-1]]
        told = (s for turn in turns if turn.role == "tutor" for s in steps.sentences(turn.text))
        return any(turn.problems for turn in turns) or any(map(steps.is_question, told))

    def _question(self, exchange: Exchange) -> list[str]:
        """The tutor's last question, or failing that their last sentence."""
        told = [s for n in exchange.asked for s in steps.sentences(self.request.turns[n - 1].text)]
        return lines_of("tutor", *(list(filter(steps.is_question, told)) or told)[-1:])


def lines_of(role: Role, *texts: str) -> list[str]:
    return [line for text in texts for line in Turn(role=role, text=text).lines()]


def _yes_or_else_no(reply: Reply) -> float:
    """On whether a step can count. Any other reply loses that step, and not the whole session."""
    try:
        return yes_share(reply)
    except UnreadableReplyError:
        return 0


def _unless_no(reply: Reply) -> float:
    return 1 - reply.chance_of("no".__eq__) if reply.first_token else _yes_or_else_no(reply)


def _is_an_answer(key: str) -> bool:
    """Asked how the student went about it, a model may describe a method and give no answer."""
    return has_notation(key) or len(key.split()) <= _WORDED_ANSWER


def _key_ending(key: str) -> str:
    """A few lines of terse working, or the last two of a solution in sentences."""
    lines = steps.sentences(key)[-_KEY_LINES:]
    return "; ".join(lines[-2:] if sum(map(len, lines)) > _LONG_WORKING else lines)


def _ending(text: str) -> str:
    """Long working from its last number on, since reading is most of what a small model costs."""
    said = steps.sentences(text)
    last = max((place for place, sentence in enumerate(said) if has_notation(sentence)), default=0)
    return " ".join(said[min(last, len(said) - 2) :]) if len(text) > _LONG_WORKING else text


def _last_calculation(said: Mapping[int, Turn]) -> tuple[int, str] | None:
    """A student who writes one out has made an attempt, whatever the model finds."""
    found = [
        (number, statement.text)
        for number, turn in said.items()
        for sentence in filterfalse(steps.is_question, steps.sentences(turn.text))
        for statement in statements(sentence)
    ]
    return found[-1] if found else None


def _copied(reply: Reply) -> tuple[str, float, str | None]:
    """The words; the chance that the model would have found none; and any close second start.

    A model that runs out of tokens was copying the whole message, and has picked no words.
    """
    chances = {token: math.exp(log) for token, log in (reply.first_token or {}).items()}
    doubt = sum(p for token, p in chances.items() if token[1:] and _NO_ANSWER.startswith(token))
    starts = (t for t, p in chances.items() if p >= _TORN and not _NO_ANSWER.startswith(t.upper()))
    words = "" if reply.cut_off else answer_text(reply).removeprefix(ANSWER).strip('"')
    return words, doubt, next(starts, None)


def _word_begun(start: str, said: Mapping[int, Turn]) -> tuple[int, str] | None:
    """The word that a torn model nearly copied, as when talk runs on from an answer."""
    for number, turn in reversed(list(said.items())):
        for sentence in steps.sentences(turn.text):
            words = [word for word in sentence.split() if word.startswith(start)]
            if len(words) == 1 and not steps.is_question(sentence):
                return number, words[0]
    return None


def _likeliest_source(copied: str, said: Mapping[int, Turn]) -> tuple[int, str] | None:
    """The sentence that shares most numbers with it, the last of equals; none if they clash."""
    wanted = set(numbers(copied))

    def shared(sentence: str) -> int:
        return len(wanted & set(numbers(sentence)))

    found = [(n, s) for n, turn in said.items() for s in steps.sentences(turn.text) if locate(s, s)]
    if not found:
        return None
    number, sentence = max(
        reversed(found),
        key=lambda each: (shared(each[1]), has_notation(each[1]), not steps.is_question(each[1])),
    )
    return None if wanted and numbers(sentence) and not shared(sentence) else (number, sentence)
