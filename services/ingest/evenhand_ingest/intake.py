"""Taking a batch of events: check each, store, publish, and only then say so."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from evenhand.bus.connection import Bus, BusMessage
from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.store import Store
from evenhand_ingest import outbox
from evenhand_ingest.admission import Admission, Admitted
from evenhand_ingest.envelope import event_of
from evenhand_ingest.ledger import Novelty

_CHUNK = 500
# A draft travels with its transcript, so the transcript may fill only part of a message.
_SHARE_OF_PAYLOAD = 0.6


class Rejection(BaseModel):
    index: int
    reason: str


class Tally(BaseModel):
    accepted: int = 0
    duplicates: int = 0
    rejected: list[Rejection] = []


@dataclass(frozen=True)
class _Ready:
    index: int
    admitted: Admitted
    letter: BusMessage


@dataclass(frozen=True)
class Intake:
    admission: Admission
    store: Store
    bus: Bus

    async def take(self, items: Sequence[Any]) -> Tally:
        """Raises `UnavailableError` unless every valid event is in JetStream; resending is safe."""
        tally = Tally()
        for start in range(0, len(items), _CHUNK):
            ready = await asyncio.to_thread(
                self._check, items[start : start + _CHUNK], start, tally
            )
            if ready:
                await self._deliver(ready, tally)
        tally.rejected.sort(key=lambda rejection: rejection.index)
        return tally

    def _check(self, items: Sequence[Any], start: int, tally: Tally) -> list[_Ready]:
        ready = []
        for index, item in enumerate(items, start):
            try:
                admitted = self.admission.admit(event_of(item), now())
                ready.append(_Ready(index, admitted, self._letter(admitted)))
            except InputError as error:
                tally.rejected.append(Rejection(index=index, reason=str(error)))
        return ready

    def _letter(self, admitted: Admitted) -> BusMessage:
        letter = BusMessage.of(admitted.event, f"{admitted.key}-{admitted.revision}")
        if len(letter.body) > (most := int(self.bus.client.max_payload * _SHARE_OF_PAYLOAD)):
            raise InputError(f"the event is over the broker's limit of {most} bytes, compressed")
        return letter

    async def _deliver(self, ready: list[_Ready], tally: Tally) -> None:
        batch = [(item.admitted, item.letter) for item in ready]
        standings = await outbox.deliver(self.store, self.bus, batch)
        for item, standing in zip(ready, standings, strict=True):
            if standing is Novelty.NEW:
                tally.accepted += 1
            elif standing is Novelty.DUPLICATE:
                tally.duplicates += 1
            else:
                tally.rejected.append(Rejection(index=item.index, reason=standing.value))
