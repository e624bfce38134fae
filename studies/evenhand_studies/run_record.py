"""One record of a run: what it plans to spend, its budget, and every reply that it has paid for.

    record = RunRecord("example", settings, plan, budget=5)

    async def grade(record):
        assessor = await Assessor.open(record.models, GraderSettings.load())
        return await record.each("Grading", requests, assessor.assess)

    save(await record.run(grade), record.usage)
    record.finish()

Replies stay on disk until `finish`. So the same code, run again after an interruption or with a
higher budget, pays for no call twice. Nothing here prints.
"""

import asyncio
import hashlib
import logging
import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import KW_ONLY, asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar
from weakref import WeakSet

import anyio
from typing_extensions import override

from evenhand.assessment import Usage
from evenhand.errors import InputError
from evenhand.model import Reply, ReplyCache, Request
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand_studies.cost import OverBudgetError, Spending, money, total

T = TypeVar("T")
R = TypeVar("R")
log = logging.getLogger(__name__)
_SECONDS_TO_LAND = 30
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], object]]]
"""Use as `with progress(label, total) as advance`, and then call `advance(steps)`."""


def _no_progress(_label: str, _total: int) -> AbstractContextManager[Callable[[int], object]]:
    return nullcontext(lambda _steps: None)


class Call(NamedTuple):
    request: Request | None
    """None for an outside grader, whose request may hold its keys."""
    reply: Reply
    reused: bool
    key: str


_asking: ContextVar[Request | None] = ContextVar("asking", default=None)
_heard: ContextVar[list[Call] | None] = ContextVar("heard", default=None)


@contextmanager
def calls_made() -> Iterator[list[Call]]:
    """Collects the run's calls that are made in this block, and in the tasks that it starts."""
    calls: list[Call] = []
    before = _heard.set(calls)
    try:
        yield calls
    finally:
        _heard.reset(before)


def _note(key: str, reply: Reply, *, reused: bool) -> None:
    if (calls := _heard.get()) is not None:
        calls.append(Call(_asking.get(), reply, reused, key))
    _asking.set(None)


class MeteredReplies(ReplyCache):
    """Every call of a run passes its cache, so this is where calls are counted and stopped."""

    def __init__(self, path: Path, budget: float | None = None) -> None:
        super().__init__(path)
        self._budget = budget
        self._counted: set[str] = set()
        self.spent = Usage()
        """Since the run was last started."""
        self.reused = Usage()
        """Paid for before that."""
        self.simulated = False
        self._is_stopping = False
        self._calling: WeakSet[asyncio.Task[Any]] = WeakSet()

    async def stop(self) -> None:
        """Begin no more calls, and wait a while for those in flight, which are being paid for."""
        self._is_stopping = True
        if calling := [task for task in self._calling if not task.done()]:
            log.warning("Waiting for the calls in flight. Ctrl-C again gives them up.")
            with anyio.CancelScope(shield=True):  # a notebook's thread cancels again and again
                await asyncio.wait(calling, timeout=_SECONDS_TO_LAND)

    @staticmethod
    @override
    def key(model: str, request: Request, run: int) -> str:
        _asking.set(request)
        return ReplyCache.key(model, request, run)

    @override
    def get(self, key: str) -> Reply | None:
        if reply := super().get(key):
            _note(key, reply, reused=True)
            self.simulated |= reply.simulated
            if key not in self._counted:
                self._counted.add(key)
                self.reused += reply.usage
        elif self._is_stopping:
            raise asyncio.CancelledError  # unlike an error, it leaves the tasks beside this one be
        elif self._budget is not None and (self.spent + self.reused).cost_usd > self._budget:
            raise OverBudgetError(
                f"The run has passed its budget of {money(self._budget)}. "
                "Run it again with a higher --budget, and it goes on from here."
            )
        elif task := asyncio.current_task():
            self._calling.add(task)
        return reply

    @override
    def put(self, key: str, reply: Reply) -> None:
        super().put(key, reply)
        _note(key, reply, reused=False)
        self._counted.add(key)
        self.spent += reply.usage
        self.simulated |= reply.simulated

    def timed(self, calls: Sequence[Call], seconds: float) -> float | None:
        """How long these calls took when all were made. It is kept for a resumed run."""
        key = hashlib.sha256(" ".join(sorted(call.key for call in calls)).encode()).hexdigest()
        if not any(call.reused for call in calls):
            super().put(key, Reply(text=str(seconds)))
        kept = super().get(key)
        return float(kept.text) if kept else None


@dataclass
class RunRecord:
    """`async with record` checks the budget, takes up any saved replies, and opens `models`."""

    name: str
    settings: Settings
    plan: Sequence[Spending] = ()
    _: KW_ONLY
    budget: float | None = None
    """In dollars, with what was spent before an interruption."""
    may_end_early: bool = False
    """The plan is only an upper bound, so a smaller budget does not keep the run from starting."""
    identity: str | None = None
    """A run resumes an unfinished one of the same name and identity. By default it is the plan."""
    keep_replies_in: Path | None = None
    """A file that outlasts the run, in place of one in the cache folder."""
    fresh: bool = False
    """Discard what an unfinished run left in the cache folder."""
    progress: Progress = _no_progress

    @property
    def forecast(self) -> list[dict[str, Any]]:
        """The plan with its prices, as a report holds it."""
        return [{**asdict(each), "dollars": each.dollars} for each in self.plan]

    @property
    def resumes(self) -> bool:
        """Whether an unfinished run has left replies that this one will use."""
        path = self._unfinished
        is_used = not (self.fresh or self.keep_replies_in)
        return is_used and path.exists() and path.stat().st_size > 0

    @property
    def usage(self) -> Usage:
        """Of the whole run, with the calls that were made before an interruption."""
        return self.replies.spent + self.replies.reused

    @property
    def simulated(self) -> bool:
        return self.replies.simulated

    @cached_property
    def replies(self) -> MeteredReplies:
        if self.fresh:
            self._unfinished.unlink(missing_ok=True)
        return MeteredReplies(self.keep_replies_in or self._unfinished, self.budget)

    @property
    def _unfinished(self) -> Path:
        identity = self.identity or repr((self.settings.api_base, list(self.plan)))
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        return self.settings.cache / self.name / f"{digest}.jsonl"

    def check_budget(self) -> None:
        """Refuse a budget that cannot be kept."""
        if self.budget is None:
            return
        if math.isnan(self.budget) or self.budget < 0:
            raise InputError("--budget is a number of dollars, 0 or more.")
        if unpriced := [each.model for each in self.plan if each.dollars is None]:
            raise OverBudgetError(
                f"No price is known for {unpriced[0]}, so --budget cannot be kept. "
                "EVENHAND_PRICES, or an outside grader's `usd_per_call`, states a price."
            )
        dollars = total(self.plan) or 0
        if dollars > self.budget and not (self.may_end_early and self.budget):
            raise OverBudgetError(
                f"The run would cost about {money(dollars)}, and --budget is "
                f"{money(self.budget)}. Nothing was spent."
            )

    async def __aenter__(self) -> Self:
        self.check_budget()
        self.models = await Models(self.settings, self.replies).__aenter__()
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.models.__aexit__(*raised)

    async def run(self, work: Callable[[Self], Awaitable[T]]) -> T:
        """Open the record and do the work. After Ctrl-C, the calls in flight still finish."""
        async with self:
            task = asyncio.ensure_future(work(self))
            try:
                return await asyncio.shield(task)
            except asyncio.CancelledError:
                await self.replies.stop()
                raise
            finally:
                task.cancel()
                await asyncio.gather(task, return_exceptions=True)

    def finish(self) -> None:
        """Call it once the results are saved. The next run then asks the models again.

        A provider may change a model and keep its name, so old replies must not outlive their run.
        """
        if not self.keep_replies_in:
            self._unfinished.unlink(missing_ok=True)

    async def each(
        self, label: str, items: Sequence[T], work: Callable[[T], Awaitable[R]], at_once: int = 0
    ) -> list[R]:
        """`work` on every item under a progress bar, begun and returned in order.

        By default, as many run at once as the opened models take calls. An error stops them all.
        """
        waiting, done, refusals = iter(enumerate(items)), {}, []
        places = max((model.gate.places for model in self.models.opened.values()), default=1)

        async def worker(advance: Callable[[int], object]) -> None:
            try:
                for place, item in waiting:
                    done[place] = await work(item)
                    advance(1)
            except OverBudgetError as refusal:  # the others' calls in flight are paid for, too
                refusals.append(refusal)

        with self.progress(label, len(items)) as advance:
            try:
                async with asyncio.TaskGroup() as workers:
                    for _ in range(min(at_once or places, len(items))):
                        workers.create_task(worker(advance))
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None
        if len(done) < len(items):
            raise refusals[0] if refusals else asyncio.CancelledError
        return [done[place] for place in range(len(items))]
