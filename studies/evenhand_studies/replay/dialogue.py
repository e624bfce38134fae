"""The replay itself: the model under test tutors a simulated student."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from evenhand.errors import ContextTooLongError, UnreadableReplyError
from evenhand.model import Message, Model, Reply, Request
from evenhand.model.replies import answer_text
from evenhand.transcript import Role, Turn, quoted, render
from evenhand_studies.replay.moments import Moment, Turns, merged
from evenhand_studies.replay.prompts import Roles, TutorPrompt

T = TypeVar("T")
_LABEL = 16  # the characters of a turn's number, speaker and quotation marks
_SMALLEST = 200
LONGEST_REFERENCE = 4000  # characters: the next few minutes, where a reference is the whole rest
LONGEST_PERSONA = 4000
# A model that reasons needs room before its first word. The local one rambles until it is stopped.
_MOST_TOKENS = 2048
LOCAL_TOKENS: dict[Role, int] = {"tutor": 48, "student": 16}
_OWN_LABEL = r"\A\W{{0,2}}(?:turn )?\d*\.? ?{}\W{{0,2}}:\**"
_OTHER_LABEL = r"^\W{{0,2}}(?:turn )?\d*\.? ?{}\W{{0,2}}:"
_LAST_SENTENCE_END = re.compile(r".*(?:[?!]|(?<!\n\d)\.)(?=\s)", re.DOTALL)


def size(turns: Turns) -> int:
    return sum(len(turn.text) + _LABEL for turn in turns)


def latest(turns: Turns, characters: int) -> Turns:
    """The last turns that fit, or the end of the very last if even that does not."""
    kept = _fitting(turns[::-1], characters)
    return (
        turns[-kept:] if kept else (Turn(role=turns[-1].role, text=turns[-1].text[-characters:]),)
    )


def earliest(turns: Turns, characters: int) -> Turns:
    kept = turns[: _fitting(turns, characters)]
    return kept or tuple(Turn(role=turn.role, text=turn.text[:characters]) for turn in turns[:1])


def _fitting(turns: Turns, characters: int) -> int:
    for count, turn in enumerate(turns):
        if (characters := characters - size((turn,))) < 0:
            return count
    return len(turns)


@dataclass
class Reader:
    """A model, and as much of one moment's context as it can take."""

    model: Model
    context: Turns
    shortened: bool = False

    async def ask(
        self, request: Callable[[Turns], Request], read: Callable[[Reply, Turns], T]
    ) -> T:
        """`request` and `read` are given the part of the context that is shown."""
        room = self.model.room_beside(request(()))
        while True:
            shown = latest(self.context, max(room, _SMALLEST))
            self.shortened |= shown != self.context
            self.context = shown
            try:
                return await self.model.conversation().ask(
                    request(shown), lambda reply: read(reply, self.context)
                )
            except ContextTooLongError:  # the room was an estimate
                if room <= _SMALLEST:
                    raise
                room = min(room, size(shown)) // 2


@dataclass
class Dialogue:
    """One replay. After a failure, `turns` holds what was said until then."""

    roles: Roles
    moment: Moment
    tutor: Reader
    student: Reader
    turns: list[Turn] = field(default_factory=list)

    @property
    def next_speaker(self) -> Role:
        return "student" if len(self.turns) % 2 else "tutor"

    async def play(self, prompt: TutorPrompt, tutor_turns: int) -> None:
        told: dict[Role, str] = {
            "tutor": tutor_instructions(self.roles, prompt, self.moment),
            "student": student_instructions(self.roles, self.moment),
        }
        for _ in range(2 * tutor_turns - 1):
            self.turns.append(await self._next(self.next_speaker, told[self.next_speaker]))

    async def _next(self, role: Role, instructions: str) -> Turn:
        reader = self.tutor if role == "tutor" else self.student

        def request(context: Turns) -> Request:
            chat = _chat(role, (*context, *self.turns), self.roles.silence)
            system: Message = {"role": "system", "content": instructions}
            return Request([system, *chat], _most_tokens(reader.model, role), task=f"replay_{role}")

        return await reader.ask(request, lambda reply, _: spoken(reply, role))


def tutor_instructions(roles: Roles, prompt: TutorPrompt, moment: Moment) -> str:
    """With nothing of the label, the persona or what really came next."""
    return _lines(prompt.text, _filled(roles.background, moment.background), roles.closing["tutor"])


def student_instructions(roles: Roles, moment: Moment) -> str:
    reference = earliest(moment.reference, LONGEST_REFERENCE)
    return _lines(
        roles.student,
        _filled(roles.background, moment.background),
        _filled(roles.persona, moment.persona),
        roles.reference.format(render(reference)) if reference else "",
        roles.closing["student"],
    )


def spoken(reply: Reply, role: Role) -> Turn:
    """Without a speaker's label, any lines written for the other side, or a broken-off sentence."""
    other = "student" if role == "tutor" else "tutor"
    text = re.sub(_OWN_LABEL.format(role), "", answer_text(reply), flags=re.IGNORECASE)
    text, *theirs = re.split(_OTHER_LABEL.format(other), text, flags=re.IGNORECASE | re.MULTILINE)
    if reply.cut_off and not theirs and (whole := _LAST_SENTENCE_END.match(f"{text} ")):
        text = whole[0]
    if not text.strip():
        raise UnreadableReplyError(f"the model wrote nothing for the {role}")
    return Turn(role=role, text=text.strip())


def _chat(speaker: Role, turns: Turns, silence: str) -> list[Message]:
    """Some providers insist that the user speaks first and last, and that the sides alternate."""
    quiet = (Turn(role="student" if speaker == "tutor" else "tutor", text=silence),)
    if not turns or turns[0].role == speaker:
        turns = quiet + turns
    if turns[-1].role == speaker:
        turns += quiet
    return [
        {
            "role": "assistant" if turn.role == speaker else "user",
            "content": turn.text.replace("<|", "< |"),  # else it could end a chat template's turn
        }
        for turn in merged(turns)
    ]


def _most_tokens(model: Model, role: Role) -> int:
    if model.endpoint.local:
        return LOCAL_TOKENS[role]
    return min(_MOST_TOKENS, (model.endpoint.context_tokens or 0) // 4)


def _filled(line: str, text: str) -> str:
    return line.format(quoted(text[:LONGEST_PERSONA])) if text.strip() else ""


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
