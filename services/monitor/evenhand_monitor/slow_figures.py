"""Figures that are worked out now and then, kept so that a start need not wait for them."""

import logging
import time
from dataclasses import dataclass
from typing import Generic, TypeVar

from evenhand.errors import UnavailableError
from evenhand.store import Store
from evenhand_monitor.checkpoints import Checkpoint

log = logging.getLogger(__name__)

T = TypeVar("T")

SLOW_SECONDS = 0.25
"""What takes less is simply worked out again."""
_GOOD_FOR_SECONDS = 6 * 3600


@dataclass(frozen=True)
class Dated(Generic[T]):
    figures: T
    at: float


class SlowFigures(Generic[T]):
    """They must name no student. To erase one, work them out again and `keep` them."""

    def __init__(self, store: Store, name: str, kind: type[T], *settings: object) -> None:
        self._store = store
        self._checkpoint: Checkpoint[Dated[T]] = Checkpoint(name, Dated[kind], *settings)  # type: ignore[valid-type]
        self.current = False
        """The store holds no figures but the last that this process worked out."""

    async def resume(self) -> T | None:
        kept = await self._store.read(self._checkpoint.read)
        return kept.figures if kept and 0 <= time.time() - kept.at < _GOOD_FOR_SECONDS else None

    async def keep(self, figures: T, took: float) -> None:
        """A store that takes no writes must not hold back the figures."""
        self.current = False
        try:
            if took >= SLOW_SECONDS:
                dated = Dated(figures, time.time())
                await self._store.write(lambda db: self._checkpoint.write(db, dated))
            elif await self._store.read(self._checkpoint.exists):
                await self._store.write(self._checkpoint.drop)
            self.current = True
        except UnavailableError as error:
            log.warning("A checkpoint is not yet saved: %s", error)

    def require_current(self) -> None:
        """Before an erasure counts as done."""
        if not self.current:
            raise UnavailableError("The monitor's checkpoint could not be written.")
