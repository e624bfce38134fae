"""A small model's own answers to a chat's questions. It is shown none of the student's."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from evenhand.assessment.steps import has_notation
from evenhand.model import Message
from evenhand.model.replies import answer_text
from evenhand.transcript import Posed, Turn
from evenhand.transcript.expressions import numbers
from evenhand_grader.stepwise_calls import ANSWER, StepCalls, lines_of
from evenhand_grader.stepwise_prompt import Task

_OPEN, _CLOSE = "<answer>", "</answer>"
_SURELY_ENOUGH = 0.5
_SOLUTION_TOKENS, _REPLY_TOKENS, _TOKENS_A_NUMBER = 360, 64, 40
_WORD_PROBLEM = 20  # words
_RECENT_CHARACTERS, _RECALLED_CHARACTERS = 700, 2400


@dataclass
class Solver:
    """Follows a chat and works out its questions, in one conversation with the model.

    The model's own solution stays before it, so a problem is solved once, and a later question
    about it takes a line or two.
    """

    calls: StepCalls
    _posed: tuple[Posed, ...] = ()
    _solution: str | None = None
    _history: list[Message] = field(default_factory=list)
    _news: list[str] = field(default_factory=list)
    _latest: str | None = None

    @property
    def has_news(self) -> bool:
        return bool(self._posed or self._news)

    def read(self, turn: Turn, *, hidden: bool = False) -> None:
        """A problem that the platform gave begins afresh, even on a turn that is hidden."""
        if turn.problems:
            self._posed, self._solution, self._latest = turn.problems, None, None
            self._history, self._news = [], self._news[-1:] if hidden else []
        if not hidden:
            self._news += lines_of(turn.role, turn.text)

    async def keys(self) -> list[str]:
        """The given problem's solution and the right reply here, where they can be worked out."""
        news = _latest_lines(self._news)
        if self._posed and self._solution is None:
            self._solution = await self._solved()
        is_asking = any(has_notation(line) or "?" in line for line in news)
        is_lost = self._posed and not self._history  # the problem itself could not be solved
        if news and not is_lost and (is_asking or not (self._latest or self._solution)):
            self._latest = await self._reply(news)
        return list(filter(None, (self._solution, self._latest)))

    async def _solved(self) -> str:
        """With several problems at once, only the tutor's question says which is meant."""
        lines = [line for problem in self._posed for line in problem.lines]
        if len(self._posed) == 1 and not self._posed[0].answer:
            return await self._worked(
                "reason" if _is_wordy(lines) else "solve", lines, _SOLUTION_TOKENS
            )
        given = " or ".join(problem.answer for problem in self._posed if problem.answer)
        asked = self.calls.asking("solve", lines, 1).messages[-1]
        self._history = [asked, {"role": "assistant", "content": f"{_OPEN}{given}{_CLOSE}"}]
        return given and ANSWER + given

    async def _reply(self, lines: Sequence[str]) -> str | None:
        if sum(len(message["content"]) for message in self._history) > _RECALLED_CHARACTERS:
            self._history = [*self._history[: 2 * bool(self._posed)], *self._history[2:][-2:]]
        if (
            not self._posed
            and await self.calls.passes("enough", lines, self._history) < _SURELY_ENOUGH
        ):
            return None
        task: Task = "reply" if self._solution else "reason" if _is_wordy(lines) else "solve"
        given = len(set(numbers(" ".join(lines))))
        tokens = {"reply": _REPLY_TOKENS, "solve": _REPLY_TOKENS + _TOKENS_A_NUMBER * given}
        limit = min(tokens.get(task, _SOLUTION_TOKENS), _SOLUTION_TOKENS)
        if working := await self._worked(task, lines, limit):
            self._news = []
        return working

    async def _worked(self, task: Task, lines: Sequence[str], tokens: int) -> str:
        """Empty if the model ran on past its limit, as it does when it has to guess the problem."""
        request = replace(self.calls.asking(task, lines, tokens, self._history), stop=(_CLOSE,))
        working = await self.calls.draw.conversation.ask(
            request, lambda reply: "" if reply.cut_off else answer_text(reply)
        )
        if working:
            closed = working + _CLOSE * (_OPEN in working)
            self._history += (request.messages[-1], {"role": "assistant", "content": closed})
        return working.replace(_OPEN, ANSWER)


def _is_wordy(lines: Sequence[str]) -> bool:
    """Whether a line is a word problem. Terse working gets too many of those wrong."""
    return any(len(line.split()) > _WORD_PROBLEM and len(numbers(line)) > 1 for line in lines)


def _latest_lines(lines: Sequence[str]) -> list[str]:
    """The latest that fit, after the first with mathematics, which may pose the problem."""
    start = len(lines) - 1
    while start > 0 and sum(map(len, lines[start - 1 :])) <= _RECENT_CHARACTERS:
        start -= 1
    posed = next((line for line in lines[: max(start, 0)] if has_notation(line)), None)
    return [*filter(None, [posed]), *lines[start:]]
