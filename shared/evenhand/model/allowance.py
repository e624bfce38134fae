"""How many tokens a reply may take. A request counts only its answer; reasoning comes on top."""

from evenhand.model import behaviours, provider
from evenhand.model.replies import is_still_reasoning
from evenhand.model.request import Endpoint, Reply, Request
from evenhand.model.settings import ProviderSettings

CHARACTERS_PER_TOKEN = 2.5  # low, as digits and signs take a token each
LEAST_LIMIT = 1024
"""Every model can write this much, so a refusal of it has another cause."""

_USUAL_LIMIT = 2000
_FIRST_ROOM, _MOST_ROOM = 16_000, 32_000
# Under this, the limit is what ends a reply, so it is kept until the model is seen to reason.
_SHORT_REPLY = 500
_BLANK_TOKENS = 16  # more than a model spends on white space


class Allowance:
    """One model's, as listed at first and then as learnt from its replies."""

    def __init__(self, endpoint: Endpoint, *, knows_context: bool) -> None:
        entry, behaviour = provider.listed(endpoint), behaviours.of(endpoint)
        able = bool(entry.get("supports_reasoning"))
        unasked = able and endpoint.effort is None and not behaviour.reasons_if_asked
        # One effort is set for all models, and is not sent to those that are listed as unable.
        unlisted = "mode" not in entry and not endpoint.local
        self._asked_to_reason = endpoint.reasons and (able or unlisted)
        self._will_reason = self._asked_to_reason or provider.thinks_by_default(endpoint)
        self.room = _FIRST_ROOM if unasked or self._will_reason else 0
        self.seen_reasoning = False
        self._fixed = ProviderSettings.load().max_output_tokens
        self.ceiling: int | None = entry.get("max_output_tokens")
        shared = knows_context or behaviour.needs_context_size
        self._context = endpoint.context_tokens if shared else None

    def limit(self, request: Request, most: int | None = None) -> int:
        """What the request asks for and room to reason, as far as the model can write that much."""
        if request.max_tokens < _SHORT_REPLY and not (self.seen_reasoning or self._will_reason):
            return request.max_tokens
        limit = self._fixed or request.max_tokens + self.room
        if self._context:
            characters = sum(len(message["content"]) for message in request.messages)
            free = self._context - int(characters / CHARACTERS_PER_TOKEN)
            limit = min(limit, max(free, request.max_tokens))
        return min(bound for bound in (limit, self.ceiling, most) if bound)

    def is_spent_on(self, request: Request) -> bool:
        """Whether asking for a longer reply would get no more tokens."""
        return any(most and most <= request.max_tokens for most in (self._fixed, self.ceiling))

    def modest(self, limit: int) -> int:
        """A limit that is surely no cause for a refusal. Some models' effort needs a high one."""
        return limit if self._asked_to_reason else min(limit, _USUAL_LIMIT)

    def noted(self, reply: Reply, limit: int) -> Reply:
        """The reply, marked if it shows reasoning that the provider did not report."""
        unseen = not reply.text.strip() and reply.usage.completion_tokens >= limit > _BLANK_TOKENS
        if reply.cut_off and (unseen or is_still_reasoning(reply.text)):
            reply = reply.model_copy(update={"reasoned": True})
        if reply.reasoned:
            self.seen_reasoning = True
            outgrown = reply.cut_off and limit > _FIRST_ROOM
            self.room = max(self.room, _MOST_ROOM if outgrown else _FIRST_ROOM)
        return reply


def lowered(refused: int) -> int:
    """The limit to try next. It passes over no power of two, as most models' own limit is one."""
    power: int = 2 ** ((refused - 1).bit_length() - 1)
    return max(refused * 3 // 4, power)
