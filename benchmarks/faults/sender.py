"""The platform's side: the events, and a ledger of what Evenhand said about them."""

import asyncio
import random
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice
from typing import Any

import httpx

from evenhand.simulator.population import population
from tests.support.boards import part, picture
from tests.support.stack import Client

Event = dict[str, Any]

_BATCH = 100
_CORRECT_EVERY = 25
_DRAW_EVERY = 20


def events_of(sessions: int, seed: int) -> list[Event]:
    """Three events for each student, and for some a drawing, or a corrected transcript and test."""
    students = list(islice(population(seed), sessions))
    events = []
    for number, student in enumerate(students):
        draws = number % _DRAW_EVERY == 1
        events += [_drawn(e) if draws and "messages" in e else e for e in student.events]
    for student, other in zip(students[::_CORRECT_EVERY], population(seed + 1), strict=False):
        events.append(student.session | {"revision": 1, "messages": other.session["messages"]})
        events.append(student.tested | {"revision": 1, "score": other.tested["score"]})
    return events


def _drawn(session: Event) -> Event:
    drawing = {"role": "student", "content": [part(picture(session["session_id"], (400, 40)))]}
    return session | {"messages": [*session["messages"], drawing]}


class Sender:
    """Sends each batch to any replica until one answers 202, as a platform should.

    Every third batch is a backfill, so that the faults strike that too.
    """

    def __init__(self, urls: Sequence[str], chance: random.Random) -> None:
        self.acknowledged: dict[int, Event] = {}
        self.answers: Counter[str] = Counter()
        self.tally: Counter[str] = Counter()
        self._clients = [Client(url) for url in urls]
        self._chance = chance
        self._backfills = cycle((False, True, False))

    async def aclose(self) -> None:
        for client in self._clients:
            await client.aclose()

    async def send(self, events: Sequence[Event], *, twice: float = 0) -> None:
        for start in range(0, len(events), _BATCH):
            batch = events[start : start + _BATCH]
            await self.post(batch, backfill=next(self._backfills))
            self.acknowledged |= {id(event): event for event in batch}
            if again := [event for event in batch if self._chance.random() < twice]:
                await self.resend(again)

    async def resend(self, events: Sequence[Event]) -> None:
        for start in range(0, len(events), _BATCH):
            batch = events[start : start + _BATCH]
            self.tally["resent"] += len(batch)
            self.tally["accepted again"] += await self.post(batch)

    async def post(self, batch: Sequence[Event], *, backfill: bool = False) -> int:
        self.tally["sent as backfill"] += backfill * len(batch)
        path = "/v1/events?backfill=true" if backfill else "/v1/events"
        while True:
            try:
                response = await self._chance.choice(self._clients).post(path, json=batch)
            except httpx.TransportError:
                self.answers["none"] += 1
            else:
                self.answers[str(response.status_code)] += 1
                if response.status_code == 202:
                    self.tally["rejected"] += len(response.json()["rejected"])
                    return int(response.json()["accepted"])
                if response.status_code != 503:
                    raise RuntimeError(f"Ingest answered {response.status_code}: {response.text}")
            await asyncio.sleep(0.5)
