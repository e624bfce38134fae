"""All that a model is asked about an answer: narrow questions, each answered in one word."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files

from evenhand.answers.caches import Cache
from evenhand.answers.items import Item
from evenhand.errors import UnreadableReplyError
from evenhand.model import Conversation, Message, Reply, Request
from evenhand.model.replies import answer_text, yes_share
from evenhand.transcript import quoted
from evenhand.versioned import Part, Versioned

_ROOM_TO_REASON = 1024
_SIMULATED = " simulated"
_DIGITS = ("0", "1", "2", "3", "4")
_LEAST_MASS = 0.2
# The digit stands apart from its reason, as it does not in "2 or 3", "3.5" or "3/10".
_RATING = re.compile(
    r"(?:\A[*_`\s]*|^[*_ ]*(?:final )?score(?: \(0 to 4\))?[*_]*:[*_\s]*)"
    r"([0-4])(?:/4| out of 4)?[*_`]*(?= *(?:$|\(|[.,;:](?! ?\d)|[-\u2013\u2014] ?[^\d ]))",
    re.IGNORECASE | re.MULTILINE,
)


class _Shot(Part):
    question: str
    point: str
    answer: str
    reply: str


class _Facts(Part):
    instructions: str
    supported: str
    contradicted: str


class Blend(Part):
    bias: float
    model: float
    overlap: float


class _Rating(Part):
    instructions: str
    ask: str
    blend: Blend
    small_blend: Blend


class Judging(Versioned):
    instructions: str
    examples: tuple[_Shot, ...]
    score: str
    verify: str
    rating: _Rating
    facts: _Facts
    blend: Blend
    blends: dict[str, Blend]


JUDGING = Judging.read(files(__package__) / "data/judging.yaml")


@dataclass(frozen=True)
class CriterionJudge:
    """Each method gives a share from 0 to 1: the probability of Yes, or else a rating."""

    conversation: Conversation
    memory: Cache

    @property
    def is_small(self) -> bool:
        """A small model is not trusted alone: code weighs the wording and checks the specifics."""
        return self.conversation.model.by_probabilities

    @property
    def blend(self) -> Blend:
        return JUDGING.blends.get(self.conversation.model.name, JUDGING.blend)

    async def makes_point(self, item: Item, point: str, text: str, ask: str) -> float:
        messages: list[Message] = [{"role": "system", "content": JUDGING.instructions}]
        for shot in JUDGING.examples:
            asked = _case(shot.question, shot.point, shot.answer, JUDGING.score)
            messages.append({"role": "user", "content": asked})
            messages.append({"role": "assistant", "content": shot.reply})
        # The rest of the guide tells a capable model what the point means; a small one it misleads.
        context = "" if self.is_small else "".join(f"\n{line}" for line in item.guidance)
        asked = _case(item.question + context, point, text, ask)
        task = "point_verify" if ask == JUDGING.verify else "point_score"
        return await self._ask([*messages, {"role": "user", "content": asked}], task, yes_share)

    async def rates(self, item: Item, text: str) -> float:
        """The text as a whole answer, against all that the teacher said."""
        answer = f"Student's answer: {_fenced(text)}"
        asked = "\n".join(
            (f"Question: {item.question}", *item.guidance, answer, JUDGING.rating.ask)
        )
        system: Message = {"role": "system", "content": JUDGING.rating.instructions}
        return await self._ask([system, {"role": "user", "content": asked}], "rating", _rating)

    async def sources_say(self, item: Item, sources: Sequence[str], claim: str, ask: str) -> float:
        fenced = "\n".join(("<sources>", *map(quoted, sources), "</sources>"))
        asked = f"Question: {item.question}\n{fenced}\n{_fenced(claim)}\n{ask}"
        system: Message = {"role": "system", "content": JUDGING.facts.instructions}
        task = "fact_supported" if ask == JUDGING.facts.supported else "fact_contradicted"
        return await self._ask([system, {"role": "user", "content": asked}], task, yes_share)

    async def _ask(
        self, messages: list[Message], task: str, read: Callable[[Reply], float]
    ) -> float:
        request = Request(
            messages, 1 if self.is_small else _ROOM_TO_REASON, top_logprobs=10, task=task
        )

        def either_way(reply: Reply) -> float:
            try:
                return read(reply)
            except UnreadableReplyError:  # a model that reasons first does not open with its answer
                return read(reply.model_copy(update={"first_token": None}))

        async def ask() -> str:
            share = await self.conversation.ask(request, either_way)
            return f"{share}{_SIMULATED * self.conversation.simulated}"

        about = [self.conversation.model.name, messages]
        said = await self.memory.get_or_make(about, ask, self.conversation.queued)
        self.conversation.simulated |= said.endswith(_SIMULATED)
        return float(said.removesuffix(_SIMULATED))


def _case(question: str, point: str, text: str, ask: str) -> str:
    return f"Question: {question}\nKey point: {' '.join(point.split())}\n{_fenced(text)}\n{ask}"


def _fenced(text: str) -> str:
    return f"<answer>{quoted(text)}</answer>"


def _rating(reply: Reply) -> float:
    """Where the server gives probabilities, their mean ranks better than the likeliest digit."""
    if reply.first_token:
        mass = [(int(digit), reply.chance_of(digit.__eq__)) for digit in _DIGITS]
    else:
        mass = [(int(digit), 1) for digit in set(_RATING.findall(answer_text(reply)))]
        if len(mass) > 1:
            raise UnreadableReplyError("the model gave two different scores")
    if (total := sum(share for _, share in mass)) < _LEAST_MASS:
        raise UnreadableReplyError("the model gave no score from 0 to 4")
    return sum(digit * share for digit, share in mass) / total / int(_DIGITS[-1])
