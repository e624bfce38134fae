"""The rubric for a small model, which cannot follow a whole dialogue or write JSON.

A step takes three narrow calls. One copies the student's answer out of their message. One works out
the right answer, and never sees the student's. One compares the two, and sees only the question
besides.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from evenhand.assessment import Observation, Problem
from evenhand.assessment.scoring import TOO_LITTLE
from evenhand.assessment.steps import Exchange, exchanges, has_notation
from evenhand.errors import ContextTooLongError, JudgementError
from evenhand.events.internal import GradingRequested
from evenhand.model import Reply, Request
from evenhand.model.replies import answer_text, yes_share
from evenhand.transcript import Turn
from evenhand.transcript.expressions import numbers
from evenhand.transcript.quotes import locate
from evenhand_grader.grounding import Grounding
from evenhand_grader.judgement import Draw, Judgement
from evenhand_grader.stepwise_prompt import Odds, StepwisePrompt, Task

_NO_ANSWER = "NONE"
_DOUBTFUL = 0.1
_QUOTE_TOKENS, _KEY_TOKENS = 48, 220
_KEY_LINES = 4
_TRIES_A_STEP = 2
_SHORT_TURN = 25  # words
_RECENT_CHARACTERS = 1200
_WORD = re.compile(r"[^\W\d_]{3,}|[^\W\d_a-zA-Zπθ]")
_SENTENCE_END = re.compile(r"(?<=[.!?。？])\s+|\n")


@dataclass(frozen=True)
class Stepwise:
    prompt: StepwisePrompt
    grounding: Grounding

    @property
    def version(self) -> str:
        return self.prompt.version

    @property
    def variants(self) -> tuple[int, int]:
        return 1 + len(self.prompt.paraphrases), len(self.prompt.example_sets)

    async def judge(self, request: GradingRequested, draw: Draw) -> Judgement:
        """The last attempt, and others spread evenly before it."""
        asking, every = _Asking(self.prompt, request, draw), exchanges(request.turns)
        left = [exchange for exchange in every if exchange.asked] or every
        problem, wanted = self._problem(request), self.prompt.steps_judged
        found: list[Observation] = []
        while left and not found:
            found += await self._steps(asking, left.pop(), problem)
        for exchange in list(_spread(left, wanted - 1))[: _TRIES_A_STEP * (wanted - 1)]:
            if len(found) < wanted:
                found += await self._steps(asking, exchange, problem)
        if not found:
            raise JudgementError(TOO_LITTLE)
        rationale = (
            f"A sample: the model judged the last attempt and {len(found) - 1} before it, of the "
            f"student's {len(every)} replies."
        )
        return self.grounding.judgement(request.turns, [problem], found, rationale)

    async def _steps(
        self, asking: "_Asking", exchange: Exchange, problem: Problem
    ) -> list[Observation]:
        """The exchange's step, if it has one."""
        if not (answer := await asking.answer_in(exchange)):
            return []
        (turn, quote), rubric, turns = answer, self.grounding.rubric, asking.request.turns
        seen = Observation(
            skill=problem.skills[0],
            criterion="answer" if "answer" in rubric.criteria else next(iter(rubric.criteria)),
            turn=turn,
            quote=quote,
            shown=1 / 2,
            chance=True,
            difficulty=rubric.difficulty(problem.grade),
        )
        if (settled := self.grounding.checked(seen, turns)) != seen:
            return [settled]
        key = await asking.key(setting(turns, exchange, quote))
        odds = self.prompt.odds.get(asking.draw.conversation.model.name, Odds())
        credit = odds.credit(await asking.agreement(exchange, key, quote))
        said = f"Compared with the model's own working, which ends: {key.splitlines()[-1][-120:]}"
        return [seen.model_copy(update={"shown": round(credit, 4), "explanation": said})]

    def _problem(self, request: GradingRequested) -> Problem:
        """Placed by how the work was posed, so that a student's choice of words cannot move it."""
        posed = [t.text for t in request.turns if t.role == "tutor" and has_notation(t.text)]
        posed = posed or [turn.text for turn in request.turns[:1]]
        skill = self.grounding.skills.cued_by(" ".join((request.concept or "", *posed)))
        low, high = skill.grades
        # A band that starts in kindergarten is mostly met at its top, in a tutoring chat.
        grade = math.ceil((low + high) / 2) if low else high
        return Problem(kind=skill.name, grade=grade, skills=(skill.id,), evidence=skill.evidence)


def setting(turns: Sequence[Turn], exchange: Exchange, quote: str) -> list[Turn]:
    """What the solver sees: how the problem was posed, and the turns that lead to the question.

    Of the student's turns it sees those that bring mathematics. It is not shown their long
    workings of numbers already given, as a small model follows those into the same mistake.
    """
    if not exchange.asked:  # the student poses the problem and answers it in one breath
        said = " ".join(turns[number - 1].text for number in exchange.replied)
        return [Turn(role="student", text="?".join(said.rsplit(quote, 1)))]
    shown: list[Turn] = []
    known: set[object] = set()
    for turn in turns[: exchange.asked[-1]]:
        written = set(numbers(turn.text))
        is_working = len(turn.text.split()) > _SHORT_TURN and len(written & known) > 1
        if turn.role == "tutor" or not shown or (has_notation(turn.text) and not is_working):
            shown.append(turn)
        known |= written
    posed = next((n for n, turn in enumerate(shown) if has_notation(turn.text)), 0)
    start = len(shown) - 1
    while start > posed + 1 and sum(len(t.text) for t in shown[start - 1 :]) <= _RECENT_CHARACTERS:
        start -= 1
    return shown if start <= posed + 1 else [shown[posed], *shown[start:]]


def _spread(earlier: Sequence[Exchange], count: int) -> Iterator[Exchange]:
    """Evenly spaced ones first, then their neighbours."""
    aims = [len(earlier) * (n + 1 / 2) / count - 1 / 2 for n in range(count)]
    left = list(range(len(earlier)))
    while left and aims:
        for aim in aims[: len(left)]:
            nearest = min(left, key=lambda place: (abs(place - aim), -place))
            left.remove(nearest)
            yield earlier[nearest]


@dataclass(frozen=True)
class _Asking:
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
        copied, doubt = await self.draw.conversation.ask(
            replace(request, top_logprobs=10, stop=("\n",)), _copied
        )
        if copied == _NO_ANSWER:
            return None
        for number in reversed(said):
            if quote := locate(copied, said[number].text):
                return None if _is_assent(quote, asked, doubt) else (number, quote)
        # With no answer to copy, a model may supply its own. Else it only respelt the student's.
        return _likeliest_source(copied, said) if doubt < _DOUBTFUL else None

    async def key(self, shown: Sequence[Turn]) -> str:
        """Working that the token limit cut short is still the best key that there is."""
        request = replace(self._request("solve", shown, _KEY_TOKENS), stop=("</answer>",))
        return (await self.draw.conversation.ask(request, answer_text)).replace(
            "<answer>", "Answer: "
        )

    async def agreement(self, exchange: Exchange, key: str, quote: str) -> float:
        """The probability that the answer is the key's."""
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


def _is_assent(quote: str, asked: Sequence[Turn], doubt: float) -> bool:
    """As "yes" is to "Ready?": a word, no mathematics on either side, and the model in doubt."""
    is_plain = not any(map(has_notation, (quote, *(turn.text for turn in asked))))
    return is_plain and len(quote.split()) == 1 and doubt >= _DOUBTFUL / 2


def _copied(reply: Reply) -> tuple[str, float]:
    """The words, and the probability that the model would have found none."""
    tokens = (reply.first_token or {}).items()
    doubt = sum(
        math.exp(log) for token, log in tokens if token[1:] and _NO_ANSWER.startswith(token)
    )
    return answer_text(reply).strip('"'), doubt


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
