"""How many tokens a reply may take. A request counts only its answer; reasoning comes on top."""

from evenhand.model import provider
from evenhand.model.replies import is_still_reasoning
from evenhand.model.request import Endpoint, Reply, Request
from evenhand.model.settings import ProviderSettings

CHARACTERS_PER_TOKEN = 2.5  # low, as digits and signs take a token each

_FIRST_ROOM, _MOST_ROOM = 16_000, 32_000
# Under this, the limit is what ends a reply, so it is kept until the model is seen to reason.
_SHORT_REPLY = 500
_BLANK_TOKENS = 16  # more than a model spends on white space


class Allowance:
    """One model's, as listed at first and then as learnt from its replies."""

    def __init__(self, endpoint: Endpoint, *, knows_context: bool) -> None:
        entry, behaviour = provider.listed(endpoint), provider.of(endpoint)
        able = bool(entry.get("supports_reasoning"))
        unasked = able and endpoint.effort is None and not behaviour.reasons_if_asked
        # One effort is set for all models, and is not sent to those that are listed as unable.
        unlisted = "mode" not in entry and not endpoint.local
        self._asked_to_reason = endpoint.reasons and (able or unlisted)
        self.room = _FIRST_ROOM if unasked or self._asked_to_reason else 0
        self.seen_reasoning = False
        self._fixed = ProviderSettings.load().max_output_tokens
        self._ceiling: int | None = entry.get("max_output_tokens")
        shared = knows_context or behaviour.needs_context_size
        self._context = endpoint.context_tokens if shared else None

    def limit(self, request: Request, most: int | None = None) -> int:
        if request.max_tokens < _SHORT_REPLY and not (self.seen_reasoning or self._asked_to_reason):
            return request.max_tokens
        characters = sum(len(message["content"]) for message in request.messages)
        free = self._context and self._context - int(characters / CHARACTERS_PER_TOKEN)
        bounds = (self._fixed or request.max_tokens + self.room, self._ceiling, free, most)
        limit = max(request.max_tokens, min(bound for bound in bounds if bound is not None))
        return min(limit, self._fixed or limit)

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

    def lowered(self, refused: int, *, lasting: bool) -> int:
        """The limit to try next. It is `lasting` unless the fault may be one long prompt's."""
        lower = refused * 3 // 4
        if lasting:
            self._ceiling = min(self._ceiling or lower, lower)
        return lower
