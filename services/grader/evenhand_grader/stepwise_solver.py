"""A small model's own answers to a chat's questions. It is shown none of the student's."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from evenhand.assessment.steps import has_a_question, has_notation
from evenhand.model import Message
from evenhand.model.replies import answer_text
from evenhand.transcript import Posed, Turn
from evenhand.transcript.arithmetic import statements
from evenhand.transcript.expressions import numbers
from evenhand_grader.plain_answers import ANSWER, is_same_answer
from evenhand_grader.stepwise_calls import StepCalls, lines_of
from evenhand_grader.stepwise_prompt import Task

_OPEN, _CLOSE = "<answer>", "</answer>"
_SOLUTION_TOKENS, _REPLY_TOKENS, _TOKENS_A_NUMBER = 360, 64, 40
_WORD_PROBLEM, _DIRECT_ANSWER = 20, 30  # words
_NUMBERS_ALLOWED_FOR, _LINES_OF_A_QUESTION = 3, 3
_COMMENTARY = re.compile(r"(?i)\bthe (?:tutor|student)\b")
_RECENT_CHARACTERS, _RECALLED_CHARACTERS = 700, 3200


@dataclass
class Solver:
    """Follows a chat and works out its questions, in one conversation with the model.

    The model's own solution stays before it, so a problem is solved once, and a later question
    about it takes a line or two.
    """

    calls: StepCalls
    _posed: tuple[Posed, ...] = ()
    _solution: str | None = None
    _solved: list[Message] = field(default_factory=list)
    """The problem and its solution, after any that it interrupted."""
    _history: list[Message] = field(default_factory=list)
    _news: list[str] = field(default_factory=list)
    _latest: str | None = None
    _numbers: set[Fraction] = field(default_factory=set)
    _word_problem: Posed | None = None
    """One that the chat itself poses, until it has been solved."""

    @property
    def has_news(self) -> bool:
        return bool(self._posed or self._news)

    def read(self, turn: Turn, *, hidden: bool = False) -> None:
        """A problem that the platform gave begins afresh, even on a turn that is hidden.

        Where it gave none, a turn with numbers that are new to the chat may pose one.
        """
        if turn.problems:
            self._posed, self._solution, self._latest = turn.problems, None, None
            self._solved, self._history, self._news = [], [], self._news[-1:] if hidden else []
            self._word_problem = None
        new = set(numbers(turn.text)) - self._numbers
        if not hidden:
            self._news += lines_of(turn.role, turn.text)
        if not (hidden or self._posed):
            if self._poses_a_word_problem(turn.text, new):
                self._word_problem = self._word_problem or Posed(text=turn.text)
            if len(new) > 1:
                self._solution = None
        self._numbers |= new

    async def keys(self, quote: str) -> list[str]:
        """The problem's solution and the right reply here, where they can be worked out.

        Only code sees `quote`. Once it is a key's answer, that question is over, and whatever the
        student writes next is not marked against it.
        """
        if self._posed and self._solution is None:
            self._solution = await self._solve_what_is_posed()
        if news := self._question():
            self._latest = None
            if not (self._posed or self._solution or await self._is_enough(news)):
                return []
            await self._answer(news, quote)
        keys = list(filter(None, (self._solution, self._latest)))
        if is_same_answer(quote, self._latest):
            self._latest = None
        if is_same_answer(quote, self._solution):
            self._news, self._latest = [], None
            self._solution = self._solution if self._posed else None
        return keys

    def _poses_a_word_problem(self, text: str, new: set[Fraction]) -> bool:
        """It brings the chat's first number, or asks something about two new ones."""
        is_new = (len(new) > 1 and has_a_question(text)) or bool(new and not self._numbers)
        return is_new and len(text.split()) > _WORD_PROBLEM

    @property
    def _is_asked(self) -> bool:
        return any(map(has_a_question, self._news[-_LINES_OF_A_QUESTION:]))

    def _question(self) -> list[str]:
        """The lines that the model has not yet answered, if they ask anything."""
        if self._posed and not self._solved:  # the problem itself could not be solved
            return []
        news = _latest_lines(self._news)
        is_first = not (self._recalled() and (self._solution or not self._posed))
        return news if is_first or any(map(_may_ask, news)) else []

    async def _is_enough(self, lines: Sequence[str]) -> bool:
        """A word problem is shown just as it will be solved, so that the server reads it once."""
        if self._word_problem:
            posed = [*self._word_problem.lines]
            if await self.calls.is_enough(posed, self._solved[-2:], has_a_problem=True):
                return True
            self._word_problem = None
        return await self.calls.is_enough(lines, self._recalled(), has_a_problem=bool(self._solved))

    async def _solve_what_is_posed(self) -> str:
        """With several problems at once, only the tutor's question says which is meant."""
        lines = [line for problem in self._posed for line in problem.lines]
        if len(self._posed) == 1 and not self._posed[0].answer:
            if not any(map(has_notation, self._news)):  # as in "How did you solve it?"
                self._news = []
            task: Task = "reason" if _is_wordy(self._posed[0].text) else "solve"
            return await self._solve(task, lines)
        given = " or ".join(problem.answer for problem in self._posed if problem.answer)
        asked = self.calls.asking("solve", lines, 1).messages[-1]
        self._solved = [asked, {"role": "assistant", "content": f"{_OPEN}{given}{_CLOSE}"}]
        return given and ANSWER + given

    async def _solve(self, task: Task, lines: Sequence[str]) -> str:
        """The exchange moves from the history, where `_worked` puts it, to what stays in view."""
        self._solved, self._history = self._solved[-2:], []
        working = await self._worked(task, lines, _SOLUTION_TOKENS)
        self._solved = self._solved + self._history if working else []
        self._history = []
        return working

    async def _answer(self, lines: Sequence[str], quote: str) -> None:
        if self._word_problem:  # alone, as talk around it makes the model run on
            lines, self._word_problem, self._news = [*self._word_problem.lines], None, []
            self._solution = await self._solve("reason", lines)
            self._numbers.update(numbers(self._solution))  # a hint that gives one poses nothing new
            return
        if is_same_answer(quote, self._solution):
            return
        if self._solved and (self._solution or not self._posed):
            self._latest = await self._worked("reply", lines, _REPLY_TOKENS)
        else:
            given = len(set(numbers(" ".join(lines)))) if self._is_asked or not self._history else 0
            tokens = _REPLY_TOKENS + _TOKENS_A_NUMBER * min(given, _NUMBERS_ALLOWED_FOR)
            self._latest = await self._worked("solve", lines, tokens)
        if self._latest:
            self._news = []

    def _recalled(self) -> list[Message]:
        """What follows a part that is dropped has to be read again, so little of it is kept."""
        if _is_long(self._solved + self._history):
            self._history = [] if self._solved else self._history[2:][-2:]
        if _is_long(self._solved):
            self._solved = self._solved[-2:] if self._posed or self._solution else []
        return self._solved + self._history

    async def _worked(self, task: Task, lines: Sequence[str], tokens: int) -> str:
        """Empty if the model ran on past its limit, as it does when it has to guess the problem."""
        request = self.calls.asking(task, lines, tokens, self._recalled())
        working = await self.calls.draw.conversation.ask(
            replace(request, stop=(_CLOSE,)),
            lambda reply: "" if reply.cut_off else answer_text(reply),
        )
        if not working or (task != "reason" and not self._is_an_answer(working)):
            return ""
        closed = working + _CLOSE * (_OPEN in working)
        self._history += (request.messages[-1], {"role": "assistant", "content": closed})
        return working.replace(_OPEN, ANSWER)

    def _is_an_answer(self, working: str) -> bool:
        """With nothing to work out, the model remarks on the chat or retells what it explains."""
        is_direct = self._is_asked and len(working.split()) <= _DIRECT_ANSWER
        is_answer = _OPEN in working or is_direct or bool(self._posed or self._solution)
        return is_answer and not _COMMENTARY.search(working)


def _is_long(messages: Sequence[Message]) -> bool:
    return sum(len(message["content"]) for message in messages) > _RECALLED_CHARACTERS


def _may_ask(line: str) -> bool:
    """A finished calculation, as in "3 times 3 is 9", is a hint about the question that stands."""
    return has_a_question(line) or (has_notation(line) and not statements(line))


def _is_wordy(text: str) -> bool:
    """Whether it is a word problem. Terse working gets too many of those wrong."""
    return len(text.split()) > _WORD_PROBLEM and len(numbers(text)) > 1


def _latest_lines(lines: Sequence[str]) -> list[str]:
    """The latest that fit, after the first with mathematics, which may pose the problem."""
    start = len(lines) - 1
    while start > 0 and sum(map(len, lines[start - 1 :])) <= _RECENT_CHARACTERS:
        start -= 1
    posed = next((line for line in lines[: max(start, 0)] if has_notation(line)), None)
    return [*filter(None, [posed]), *lines[start:]]
