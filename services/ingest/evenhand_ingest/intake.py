"""Taking a batch of events: check each, store, publish, and only then say so."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from evenhand.bus.connection import Bus, BusMessage
from evenhand.errors import InputError
from evenhand.events.inbound import AnswerSubmitted, Inbound, SessionEnded
from evenhand.events.internal import now
from evenhand.model.settings import NO_MODEL
from evenhand.store import Store
from evenhand_ingest import ledger, outbox
from evenhand_ingest.admission import Admission, Admitted
from evenhand_ingest.envelope import event_of
from evenhand_ingest.ledger import Novelty
from evenhand_ingest.redaction import roster as roster_names
from evenhand_ingest.redaction.roster import Hashes, holds_only_names

_CHUNK = 500
# A draft travels with its transcript, so the transcript may fill only part of a message.
_SHARE_OF_PAYLOAD = 0.6
_LAST_REVISION = 2**31 - 1

_Latest = Mapping[str, tuple[int, str]]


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
    message: BusMessage


@dataclass(frozen=True)
class Intake:
    admission: Admission
    store: Store
    bus: Bus

    async def take(
        self, items: Sequence[Any], *, backfill: bool = False, update: bool = False
    ) -> Tally:
        """Raises `UnavailableError` unless every valid event is in JetStream; resending is safe."""
        tally = Tally()
        for start in range(0, len(items), _CHUNK):
            events = await asyncio.to_thread(_parsed, items[start : start + _CHUNK], start, tally)
            roster = await self._roster(events, tally)
            events = {index: e for index, e in events.items() if not holds_only_names(e)}
            admission = replace(self.admission, roster=roster, backfill=backfill)
            latest = await self._latest(events.values()) if update else {}
            if ready := await asyncio.to_thread(self._check, admission, events, latest, tally):
                await self._deliver(ready, tally)
        tally.rejected.sort(key=lambda rejection: rejection.index)
        return tally

    async def _roster(self, events: Mapping[int, Inbound], tally: Tally) -> Hashes:
        """Keep the names that these events give; gives those of the students who sent work."""
        pseudonyms = self.admission.pseudonyms
        given = roster_names.hashes_in(events.values(), pseudonyms)
        work = (e for e in events.values() if isinstance(e, SessionEnded | AnswerSubmitted))
        keys = {*given, *(pseudonyms.student(event.student_id) for event in work)}
        held = await self.store.read(lambda db: roster_names.stored(db, keys)) if keys else {}
        new = {key: rest for key, own in given.items() if (rest := own - held.get(key, set()))}
        gone = await self.store.write(lambda db: roster_names.keep(db, new)) if new else set()
        for index, event in events.items():
            if not holds_only_names(event):
                continue
            if (key := pseudonyms.student(event.student_id)) in gone:
                tally.rejected.append(Rejection(index=index, reason=Novelty.ERASED.value))
            else:
                tally.accepted += key in new
                tally.duplicates += key not in new
        return held | {key: own | held.get(key, set()) for key, own in new.items()}

    async def _latest(self, events: Iterable[Inbound]) -> _Latest:
        keys = {self.admission.pseudonyms.digest(*event.key) for event in events}
        return await self.store.read(lambda db: ledger.latest(db, keys))

    def _check(
        self, admission: Admission, events: Mapping[int, Inbound], latest: _Latest, tally: Tally
    ) -> list[_Ready]:
        ready = []
        for index, event in events.items():
            try:
                self._require_a_grader_for(event)
                admitted = _admitted(admission, event, latest)
                ready.append(_Ready(index, admitted, self._letter(admitted)))
            except InputError as error:
                tally.rejected.append(Rejection(index=index, reason=str(error)))
        return ready

    def _require_a_grader_for(self, event: Inbound) -> None:
        if isinstance(event, AnswerSubmitted) and self.bus.settings.model == NO_MODEL:
            raise InputError("short answers need a model, and Evenhand runs with none")

    def _letter(self, admitted: Admitted) -> BusMessage:
        message = BusMessage.of(admitted.event, f"{admitted.key}-{admitted.revision}")
        if len(message.body) > (most := int(self.bus.client.max_payload * _SHARE_OF_PAYLOAD)):
            raise InputError(f"the event is over the broker's limit of {most} bytes, compressed")
        return message

    async def _deliver(self, ready: list[_Ready], tally: Tally) -> None:
        batch = [(item.admitted, item.message) for item in ready]
        novelties = await outbox.deliver(self.store, self.bus, batch)
        for item, novelty in zip(ready, novelties, strict=True):
            if novelty is Novelty.NEW:
                tally.accepted += 1
            elif novelty is Novelty.DUPLICATE:
                tally.duplicates += 1
            else:
                tally.rejected.append(Rejection(index=item.index, reason=novelty.value))


def _parsed(items: Sequence[Any], start: int, tally: Tally) -> dict[int, Inbound]:
    events = {}
    for index, item in enumerate(items, start):
        try:
            events[index] = event_of(item)
        except InputError as error:
            tally.rejected.append(Rejection(index=index, reason=str(error)))
    return events


def _admitted(admission: Admission, event: Inbound, latest: _Latest) -> Admitted:
    """An event in `latest` is a duplicate of its highest revision, or else becomes the next."""
    known = latest.get(admission.pseudonyms.digest(*event.key)) if latest else None
    if known is None or event.revision > known[0]:
        return admission.admit(event, now())
    revision, digest = known
    same = admission.admit(event.model_copy(update={"revision": revision}), now())
    if same.digest == digest or revision == _LAST_REVISION:
        return same
    return admission.admit(event.model_copy(update={"revision": revision + 1}), now())
