"""Calling a model: a limit on calls in flight, waiting out outages, retrying unreadable replies."""

import asyncio
import logging
import random
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from evenhand.assessment import Usage
from evenhand.bus.queued_work import QueuedWork, SetBackError, StuckError
from evenhand.errors import (
    ContextTooLongError,
    EvenhandError,
    JudgementError,
    ModelUnavailableError,
    RefusalError,
    UnreadableReplyError,
)
from evenhand.model import provider, spans
from evenhand.model.allowance import CHARACTERS_PER_TOKEN, LEAST_LIMIT, Allowance, lowered
from evenhand.model.cache import ReplyCache
from evenhand.model.failures import (
    EmptyReplyError,
    LimitRefusedError,
    ModelBlockedError,
    RequestRefusedError,
)
from evenhand.model.long_texts import on_the_services_loop
from evenhand.model.pacing import LONGEST_CALL, CallLimiter, NoReplyError, Pace
from evenhand.model.replies import is_empty
from evenhand.model.request import Endpoint, Reply, Request
from evenhand.model.settings import ReadingSettings
from evenhand.model.stalls import Controls, Stalls, control_for
from evenhand.settings import Settings

T = TypeVar("T")
log = logging.getLogger(__name__)

_LONGEST_BACKOFF = 20.0
_LONGEST_RETRY_AFTER = 60.0  # a quota is often raised long before the time that was named
_PATIENCE_WITH_EMPTY_REPLIES = 15.0  # seconds, for a command
_COUNTED = EvenhandError.__module__  # failures are counted under the public kinds of error
_RETRY_TEMPERATURE = 0.5
_RETRIES_OF_FAILED_WORK = 2  # fresh work has one, as more fresh work waits behind it
_USUAL_CONTEXT = 8192
_LONGEST_PART = 40_000  # characters; beyond this, models overlook the middle of what they read


class Model:
    """A model and the limits on its use. Models that share a `gate` share its limit."""

    def __init__(
        self,
        endpoint: Endpoint,
        settings: Settings,
        *,
        cache: ReplyCache | None = None,
        gate: CallLimiter | None = None,
    ) -> None:
        provider.check(endpoint)
        endpoint, reading = provider.described(endpoint), ReadingSettings.load()
        context = reading.context_tokens or endpoint.context_tokens
        context = context or provider.listed(endpoint).get("max_input_tokens")
        self.knows_context = bool(context)
        self.endpoint = replace(endpoint, context_tokens=context or _USUAL_CONTEXT)
        self.allowance = Allowance(self.endpoint, knows_context=self.knows_context)
        self.blocked: ModelBlockedError | None = None
        """Set for as long as the provider refuses every request."""
        self.by_probabilities = reading.by_probabilities(local=endpoint.local)
        self.settings = settings
        self.gate = gate or CallLimiter(settings.concurrency or (1 if endpoint.local else 8))
        self.spent = Usage()
        self.failures: Counter[str] = Counter()
        self._cache = cache
        self._pace = Pace(self.gate, settings.model_timeout, slow=endpoint.is_self_hosted)
        self._stalls = Stalls(f"The model {self.name!r}", self.gate, self._pace.least)
        self._controls = Controls()
        self._not_before = self._blocked_since = 0.0
        self._answered_at: float | None = None

    @property
    def name(self) -> str:
        return self.endpoint.name

    def room_beside(self, request: Request) -> int:
        """About how many characters of transcript fit with this prompt and its reply."""
        tokens = (self.endpoint.context_tokens or _USUAL_CONTEXT) - request.max_tokens
        taken = sum(len(message["content"]) for message in request.messages)
        return min(int(tokens * CHARACTERS_PER_TOKEN) - taken, _LONGEST_PART)

    def conversation(
        self, *, live: bool = True, run: int = 0, queued: QueuedWork | None = None
    ) -> "Conversation":
        """The calls for one piece of work. Each `run` has its own seeds and cache entries."""
        return Conversation(self, live=live, run=run, queued=queued)

    async def complete(
        self, request: Request, *, live: bool = True, run: int = 0, queued: QueuedWork | None = None
    ) -> Reply:
        request = replace(request, seed=request.seed + 1000 * run)
        if self._cache is None:
            return await self._with_room(request, queued, live=live)
        key = self._cache.key(self.name, request, run)
        if (reply := self._cache.get(key)) is None:
            reply = await self._with_room(request, queued, live=live)
            if not is_empty(reply, request):
                self._cache.put(key, reply)
        return reply

    async def _with_room(self, request: Request, queued: QueuedWork | None, *, live: bool) -> Reply:
        """The reply under a limit that leaves room to reason. Its usage is that of every try."""
        used, most, is_the_models_limit = Usage(), None, False
        while True:
            limit = self.allowance.limit(request, most)
            try:
                reply = await self._blamed(replace(request, max_tokens=limit), queued, live=live)
            except (LimitRefusedError, ContextTooLongError) as error:
                is_the_models_limit = isinstance(error, LimitRefusedError)
                least = LEAST_LIMIT if is_the_models_limit else request.max_tokens
                if limit <= least:
                    raise
                most = max(lowered(limit), least)
                continue
            if is_the_models_limit:  # only what has worked is kept
                self.allowance.ceiling = limit
            used += reply.usage
            reply = self.allowance.noted(reply, limit)
            if not reply.ran_out or self.allowance.limit(request, most) <= limit:
                return reply.model_copy(update={"usage": used})

    async def _blamed(self, request: Request, queued: QueuedWork | None, *, live: bool) -> Reply:
        """A refusal, or an empty reply, is laid to the work only if a made-up request gets none."""
        used = Usage()
        try:
            return await self._patiently(request, queued, live=live)
        except EmptyReplyError as empty:
            used = empty.reply.usage
        except RequestRefusedError as refusal:
            if isinstance(refusal, LimitRefusedError) and request.max_tokens > LEAST_LIMIT:
                raise
        control, modest = control_for(request), self.allowance.modest(request.max_tokens)
        await self._require_unblocked(replace(control, max_tokens=modest), queued, live=live)
        try:
            reply = await self._patiently(request, queued, live=live)  # a block may just have ended
        except EmptyReplyError as empty:
            reply = empty.reply
        except RequestRefusedError as refusal:
            if modest < request.max_tokens and await self._refusal(control, queued, live=live):
                raise LimitRefusedError(refusal.status) from None  # in words that we do not know
            raise
        return reply.model_copy(update={"usage": used + reply.usage})

    async def _require_unblocked(
        self, control: Request, queued: QueuedWork | None, *, live: bool
    ) -> None:
        """A queue's work waits in its queue. A command waits a little for empty replies to end."""
        patience = min(self.settings.model_patience, _PATIENCE_WITH_EMPTY_REPLIES)
        while refusal := await self._refusal(control, queued, live=live):
            if not self.blocked:
                self._blocked_since = time.monotonic()
            self.blocked = ModelBlockedError(self.name, refusal)
            if not isinstance(refusal, EmptyReplyError):
                self.blocked.answered_at = self._answered_at
                raise self.blocked
            if queued:
                raise self.blocked
            if (waited := time.monotonic() - self._blocked_since) >= patience:
                raise UnreadableReplyError("the model's reply was empty, even to a test request")
            await asyncio.sleep(min(1 + waited, patience - waited))

    async def _refusal(
        self, control: Request, queued: QueuedWork | None, *, live: bool
    ) -> RequestRefusedError | None:
        try:
            await self._patiently(control, queued, live=live)
        except RequestRefusedError as refusal:
            return refusal
        return None

    async def _patiently(self, request: Request, queued: QueuedWork | None, *, live: bool) -> Reply:
        """An outage is waited out here. A queue's work that fails alone goes back to its queue."""
        backoff, waited, alone = 0.5, 0.0, 0
        while True:
            try:
                return await self._once(request, queued, live=live)
            except SetBackError:
                raise
            except ModelUnavailableError as error:
                if error.retry_after is not None:  # a rate limit holds for every call
                    pause = min(max(error.retry_after, 0.1), _LONGEST_RETRY_AFTER)
                    self._not_before = max(self._not_before, time.monotonic() + pause)
                else:
                    pause = backoff * random.uniform(0.75, 1.25)
                    backoff = min(2 * backoff, _LONGEST_BACKOFF)
                if not isinstance(error, provider.RateLimitedError):
                    error.answered_at = self._answered_at
                if queued and await self._fails_alone(request, error, alone, queued, live=live):
                    alone += 1
                    continue
                alone = 0
                if waited >= self.settings.model_patience:
                    raise
                log.warning("%s Trying again in %.1f s.", error, pause)
                await asyncio.sleep(pause)
                waited += pause

    async def _fails_alone(
        self,
        request: Request,
        error: ModelUnavailableError,
        before: int,
        queued: QueuedWork,
        *,
        live: bool,
    ) -> bool:
        """Whether a made-up request is answered. Raises if the work has had its tries for now."""

        async def control() -> bool:
            async with self.gate.place(live=live):
                return await self._control(request)

        queued.note_delay()
        if isinstance(error, provider.RateLimitedError):
            return False
        if before < (_RETRIES_OF_FAILED_WORK if queued.has_failed else 1):
            answered = await self._controls.answered(control)
            if not (answered and isinstance(error, NoReplyError)):
                return answered
        stuck = StuckError(f"{error} It answers other requests.")
        stuck.answered_at, stuck.outage_at = self._answered_at, self._controls.failed_at
        raise stuck

    async def _control(self, like: Request) -> bool:
        await self._any_pause()
        try:
            await self._call(control_for(like), None)
        except (ModelUnavailableError, EmptyReplyError):
            return False
        except JudgementError:
            pass  # it is there, and has read the request
        return True

    async def _once(self, request: Request, queued: QueuedWork | None, *, live: bool) -> Reply:
        kind = request.task or (request.schema or {}).get("title", "")
        async with self.gate.place(live=live):
            await self._any_pause()
            async with self._stalls.watching(kind, partial(self._control, request), queued):
                reply = await self._call(request, queued)
        self._answered_at, self.blocked = time.time(), None
        return reply

    async def _any_pause(self) -> None:
        while (pause := self._not_before - time.monotonic()) > 0:  # noqa: ASYNC110
            await asyncio.sleep(pause)

    async def _call(self, request: Request, queued: QueuedWork | None) -> Reply:
        try:
            with spans.calling(self.endpoint, request) as record:
                async with self._pace.call(self.name):
                    reply = await provider.call(self.endpoint, request, LONGEST_CALL, queued)
                record(reply)
            self.spent += reply.usage
            if is_empty(reply, request):
                raise EmptyReplyError(reply)
        except EvenhandError as error:
            kind = next(kind for kind in type(error).__mro__ if kind.__module__ == _COUNTED)
            self.failures[kind.__name__] += 1
            raise
        return reply


@dataclass
class Conversation:
    """The calls made for one piece of work, and what they cost, failed ones included."""

    model: Model
    live: bool = True
    run: int = 0
    usage: Usage = field(default_factory=Usage)
    simulated: bool = False
    asked: list[Request] = field(default_factory=list)
    queued: QueuedWork | None = None

    async def ask(self, request: Request, read: Callable[[Reply], T]) -> T:
        """What `read` makes of the reply. A reply that it finds unreadable is asked for again."""
        self.asked.append(request)
        attempts_left = self.model.settings.reply_attempts
        while True:
            reply = await on_the_services_loop(
                self.model.complete(request, live=self.live, run=self.run, queued=self.queued)
            )
            self.usage += reply.usage
            self.simulated |= reply.simulated
            if reply.refused:
                self.model.failures[JudgementError.__name__] += 1
                raise RefusalError("the model refused to answer")
            try:
                return read(reply)
            except UnreadableReplyError:
                self.model.failures[UnreadableReplyError.__name__] += 1
                if reply.ran_out:  # it has had all the room that there is
                    raise UnreadableReplyError(
                        "the model's reasoning used up the token limit; see "
                        "EVENHAND_MAX_OUTPUT_TOKENS and EVENHAND_REASONING_EFFORT"
                    ) from None
                if reply.cut_off and self.model.allowance.is_spent_on(request):
                    # A transcript is then read in smaller parts.
                    raise ContextTooLongError("the reply is past the model's limit") from None
                if not (attempts_left := attempts_left - 1):
                    raise
            request = replace(
                request,
                seed=request.seed + 101,
                temperature=max(request.temperature, _RETRY_TEMPERATURE),
                max_tokens=request.max_tokens * (2 if reply.cut_off else 1),
            )
