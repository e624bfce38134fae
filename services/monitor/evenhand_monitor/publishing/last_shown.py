"""Storing what was last shown, so that a restart does not move any published figure."""

import asyncio
import hashlib
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Coroutine
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, ValidationError

from evenhand.errors import EvenhandError, UnavailableError
from evenhand.store import Store, upsert
from evenhand.store.tables.monitor import published_figures
from evenhand_monitor.publishing.steps import Stepper

log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 5


class Publication:
    """Stores one source's steps, by grader. Those taken under other settings are dropped."""

    def __init__(self, store: Store, source: str, *settings: BaseModel) -> None:
        self.steps: dict[str, Stepper] = defaultdict(Stepper)
        self._store, self._source, self._saving = store, source, asyncio.Lock()
        text = "".join(own.model_dump_json() for own in settings)
        self._settings = hashlib.sha256(text.encode()).hexdigest()
        self._stored: set[str] | None = None

    async def load(self) -> None:
        """Only the first call reads."""
        if self._stored is None:
            query = published_figures.select().filter_by(source=self._source)
            rows = await self._store.read(lambda db: db.execute(query).all())
            self._stored = {row.grader for row in rows}
            for row in rows:
                with suppress(ValidationError):  # of another version of this program
                    if row.settings == self._settings:
                        self.steps[row.grader] = Stepper(row.shown)

    def keep_only(self, graders: Collection[str]) -> None:
        for grader in self.steps.keys() - set(graders):
            del self.steps[grader]

    async def save(self) -> None:
        """A store that takes no writes must not hold back a finding, so that is tried again."""
        async with self._saving:
            moved = {grader: own for grader, own in self.steps.items() if own.unsaved}
            stored, present = self._stored or set(), set(self.steps)
            about, rows = {"source": self._source, "settings": self._settings}, []
            for grader, own in moved.items():
                rows.append({**about, "grader": grader, "shown": own.saved()})
                own.unsaved = False

            def change(connection: sa.Connection) -> None:
                ours = published_figures.delete().filter_by(source=self._source)
                connection.execute(ours.where(published_figures.c.grader.not_in(present)))
                upsert(connection, published_figures, rows)

            if moved or stored - present:
                try:
                    await self._store.write(change)
                    self._stored = (stored & present) | moved.keys()
                except UnavailableError as error:
                    log.warning("The published figures are not yet saved: %s", error)
                    for own in moved.values():
                        own.unsaved = True


class Refresher:
    """Lets a scrape's thread refresh figures in the event loop, where this must be made.

    If the store is slow or away, the scrape gets the last figures.
    """

    def __init__(self, refresh: Callable[[], Coroutine[Any, Any, object]]) -> None:
        self._refresh = refresh
        self._loop, self._loop_thread = asyncio.get_running_loop(), threading.current_thread()

    def __call__(self, *, patiently: bool = False) -> None:
        if threading.current_thread() is not self._loop_thread:
            with suppress(TimeoutError, EvenhandError):
                refreshing = asyncio.run_coroutine_threadsafe(self._refresh(), self._loop)
                refreshing.result(None if patiently else _PATIENCE_SECONDS)
