"""What a study is given to work with, and what it hands back."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TypeVar

from evenhand.model.launch import Models
from evenhand_studies.cost import Meter

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], object]]]


def _unseen(_label: str, _total: int) -> AbstractContextManager[Callable[[int], object]]:
    return nullcontext(lambda _steps: None)


@dataclass(frozen=True)
class Bench:
    """Replies of `models` pass `meter`, so a study resumes if it asks the same things again."""

    models: Models
    meter: Meter
    progress: Progress = _unseen
    """`with bench.progress(label, total) as advance`, and then `advance(steps)`."""

    async def each(
        self, label: str, items: Sequence[T], work: Callable[[T], Awaitable[R]]
    ) -> list[R]:
        """`work` on every item under a progress bar, begun and returned in order.

        As many run at once as the opened models take calls. The first error stops them all.
        """
        waiting, done = iter(enumerate(items)), {}
        places = max((model.gate.places for model in self.models.opened.values()), default=1)

        async def worker(advance: Callable[[int], object]) -> None:
            for place, item in waiting:
                done[place] = await work(item)
                advance(1)

        with self.progress(label, len(items)) as advance:
            try:
                async with asyncio.TaskGroup() as workers:
                    for _ in range(min(places, len(items))):
                        workers.create_task(worker(advance))
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None
        return [done[place] for place in range(len(items))]
