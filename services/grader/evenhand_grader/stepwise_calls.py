"""The calls that judge one step, and the reading of what a small model answers."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from evenhand.assessment.steps import Exchange, has_notation
from evenhand.errors import ContextTooLongError
from evenhand.events.internal import GradingRequested
from evenhand.model import Reply, Request
from evenhand.model.replies import answer_text, yes_share
from evenhand.transcript import Turn
from evenhand.transcript.expressions import numbers
from evenhand.transcript.quotes import locate
from evenhand_grader.judgement import Draw
from evenhand_grader.stepwise_prompt import StepwisePrompt, Task

_NO_ANSWER = "NONE"
_DOUBTFUL, _TORN, _SURELY_TALK = 0.1, 0.25, 0.3
_SAME_WORDS = 0.995
_QUOTE_TOKENS, _KEY_TOKENS = 48, 220
_KEY_LINES = 4
_WORD = re.compile(r"[^\W\d_]{3,}|[^\W\d_a-zA-Zπθ]")
_SENTENCE_END = re.compile(r"(?<=[.!?。？])\s+|\n")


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
        last = max(said)
        if len(said) == 1 and has_notation(said[last].text) and not _WORD.search(said[last].text):
            return last, said[last].text.strip()  # notation alone, with no talk to set aside
        asked = self._question(exchange)
        request = self._request("quote", [*asked, *said.values()], _QUOTE_TOKENS)
        copied, doubt, second = await self.draw.conversation.ask(
            replace(request, top_logprobs=10, stop=("\n",)), _copied
        )
        if copied == _NO_ANSWER:
            return _word_begun(second, said) if second else None
        for number in reversed(said):
            if quote := locate(copied, said[number].text):
                return number, quote
        # With no answer to copy, a model may supply its own. Else it only respelt the student's.
        return _likeliest_source(copied, said) if doubt < _DOUBTFUL else None

    async def is_talk(self, exchange: Exchange, quote: str) -> bool:
        """With no answer to copy, a small model often copies a thanks or a goodbye instead."""
        if has_notation(quote):
            return False
        shown = [*self._question(exchange), Turn(role="student", text=quote)]
        request = replace(self._request("screen", shown, 1), top_logprobs=10)
        return await self.draw.conversation.ask(request, yes_share) < _SURELY_TALK

    async def key(self, shown: Sequence[Turn]) -> str:
        """Working that the token limit cut short is still the best key that there is."""
        request = replace(self._request("solve", shown, _KEY_TOKENS), stop=("</answer>",))
        return (await self.draw.conversation.ask(request, answer_text)).replace(
            "<answer>", "Answer: "
        )

    async def agreement(self, exchange: Exchange, key: str, quote: str) -> float:
        """The probability that the answer is the key's."""
        if key.rpartition("Answer:")[2].strip() == quote:
            return _SAME_WORDS  # a small model can doubt even that
        shown = [*self._question(exchange), Turn(role="student", text=quote)]
        ending = "\n".join([line for line in key.splitlines() if line.strip()][-_KEY_LINES:])
        request = replace(self._request("compare", shown, 1, ending), top_logprobs=10)
        return await self.draw.conversation.ask(request, yes_share)

    def _question(self, exchange: Exchange) -> list[Turn]:
        """The tutor's last question, or failing that their last sentence."""
        told = (self.request.turns[number - 1].text for number in exchange.asked)
        sentences = [s.strip() for text in told for s in _SENTENCE_END.split(text) if s.strip()]
        asked = [sentence for sentence in sentences if sentence.endswith(("?", "？"))]
        return [Turn(role="tutor", text=text) for text in (asked or sentences)[-1:]]

    def _request(
        self, task: Task, turns: Sequence[Turn], tokens: int, key: str | None = None
    ) -> Request:
        messages = self.prompt.messages(self.request.prompt, task, turns, key)
        draw = self.draw
        request = Request(messages, tokens, draw.temperature, draw.number, task=f"step_{task}")
        if draw.conversation.model.room_beside(request) < 0:
            raise ContextTooLongError("a turn is longer than the model's context")
        return request


def _copied(reply: Reply) -> tuple[str, float, str | None]:
    """The words; the chance that the model would have found none; and any close second start."""
    chances = {token: math.exp(log) for token, log in (reply.first_token or {}).items()}
    doubt = sum(p for token, p in chances.items() if token[1:] and _NO_ANSWER.startswith(token))
    starts = (t for t, p in chances.items() if p >= _TORN and not _NO_ANSWER.startswith(t.upper()))
    return answer_text(reply).strip('"'), doubt, next(starts, None)


def _word_begun(start: str, said: Mapping[int, Turn]) -> tuple[int, str] | None:
    """The word that a torn model nearly copied, as when talk runs on from an answer."""
    for number, turn in reversed(list(said.items())):
        for sentence in _SENTENCE_END.split(turn.text):
            words = [word for word in sentence.split() if word.startswith(start)]
            if len(words) == 1 and not sentence.rstrip().endswith(("?", "？")):
                return number, words[0]
    return None


def _likeliest_source(copied: str, said: Mapping[int, Turn]) -> tuple[int, str] | None:
    """The sentence that shares most numbers with it, the last of equals; none if they clash."""
    wanted = set(numbers(copied))
    sentences = [
        (len(wanted & set(numbers(sentence))), has_notation(sentence), number, sentence.strip())
        for number, turn in said.items()
        for sentence in _SENTENCE_END.split(turn.text)
        if locate(sentence, sentence)
    ]
    if not sentences:
        return None
    shared, _, number, sentence = max(sentences[::-1], key=lambda each: each[:2])
    return None if wanted and numbers(sentence) and not shared else (number, sentence)
