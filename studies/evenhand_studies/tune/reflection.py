"""Asking a model for new instructions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from evenhand.errors import UnreadableReplyError
from evenhand.model import Model, Reply, Request
from evenhand.model.replies import finished_text
from evenhand_studies.tune.feedback import ReflectionPrompt
from evenhand_studies.tune.screening import RefusedError, Screen

_TEMPERATURE = 0.8
_CHARACTERS_PER_WORD = 7
_ROOM_TO_THINK = 1000  # tokens
_TAGGED = re.compile(r"<instructions>((?:(?!<instructions>).)*?)</instructions>", re.DOTALL)
# llama.cpp holds a small model to whole sentences inside the tags.
_GRAMMAR = r"""root ::= "<instructions>" sentence (" " sentence){0,9} "</instructions>"
sentence ::= [A-Z] ([^<\n.] | "." [0-9]){2,240} "."
"""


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
            if not (tagged := _TAGGED.findall(finished_text(reply))):
                raise UnreadableReplyError("the reply holds no instructions")
            proposal: str = tagged[-1].strip()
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
            grammar=_GRAMMAR,
            task="new_instructions",
        )
        return await self.model.conversation(live=False).ask(request, read)


def most_tokens(screen: Screen) -> int:
    return screen.longest // 3 + _ROOM_TO_THINK


def _fenced(current: str) -> str:
    return f"<current>\n{current}\n</current>"
