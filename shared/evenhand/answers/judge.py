"""The only thing that a model is asked about an answer: one narrow question, Yes or No."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from evenhand.answers.caches import Cache
from evenhand.answers.items import Item
from evenhand.errors import UnreadableReplyError
from evenhand.model import Conversation, Message, Reply, Request
from evenhand.model.replies import yes_share
from evenhand.transcript import quoted
from evenhand.versioned import Part, Versioned

_ROOM_TO_REASON = 1024
_SIMULATED = " simulated"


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


class Judging(Versioned):
    instructions: str
    examples: tuple[_Shot, ...]
    score: str
    verify: str
    facts: _Facts
    blend: Blend
    blends: dict[str, Blend]


JUDGING = Judging.read(files(__package__) / "data/judging.yaml")


@dataclass(frozen=True)
class CriterionJudge:
    """Each method gives the model's probability of Yes."""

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
        return await self._yes([*messages, {"role": "user", "content": asked}], task)

    async def sources_say(self, item: Item, sources: Sequence[str], claim: str, ask: str) -> float:
        fenced = "\n".join(("<sources>", *map(quoted, sources), "</sources>"))
        asked = f"Question: {item.question}\n{fenced}\n{_fenced(claim)}\n{ask}"
        system: Message = {"role": "system", "content": JUDGING.facts.instructions}
        task = "fact_supported" if ask == JUDGING.facts.supported else "fact_contradicted"
        return await self._yes([system, {"role": "user", "content": asked}], task)

    async def _yes(self, messages: list[Message], task: str) -> float:
        request = Request(
            messages, 1 if self.is_small else _ROOM_TO_REASON, top_logprobs=10, task=task
        )

        async def ask() -> str:
            yes = await self.conversation.ask(request, _read)
            return f"{yes}{_SIMULATED * self.conversation.simulated}"

        about = [self.conversation.model.name, messages]
        said = await self.memory.get_or_make(about, ask, self.conversation.queued)
        self.conversation.simulated |= said.endswith(_SIMULATED)
        return float(said.removesuffix(_SIMULATED))


def _case(question: str, point: str, text: str, ask: str) -> str:
    return f"Question: {question}\nKey point: {' '.join(point.split())}\n{_fenced(text)}\n{ask}"


def _fenced(text: str) -> str:
    return f"<answer>{quoted(text)}</answer>"


def _read(reply: Reply) -> float:
    try:
        return yes_share(reply)
    except UnreadableReplyError:  # a model that reasons first does not open with its answer
        return yes_share(reply.model_copy(update={"first_token": None}))
