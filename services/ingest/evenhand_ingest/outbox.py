"""Getting each stored event into JetStream, whatever happens between the two.

An event and its message are stored in one transaction. The request that stored them publishes
the message; if that request fails or its process dies, a periodic job does. So an event
that was answered with 503 is either wholly absent or will be processed, and sending it again is
safe.
"""

from collections.abc import Sequence

import sqlalchemy as sa

from evenhand.bus import dead_letters
from evenhand.bus.confirming import keep
from evenhand.bus.connection import Bus, BusMessage, StreamFullError
from evenhand.bus.consumer import Subscription
from evenhand.bus.outbox import publish_due
from evenhand.bus.purging import purge
from evenhand.bus.topology import DEAD, INGEST_DEAD
from evenhand.errors import UnavailableError
from evenhand.events.internal import now
from evenhand.results.origin import Origin
from evenhand.service import Context, PeriodicJob, Service
from evenhand.store import Store
from evenhand.store.database import erased
from evenhand_ingest import ledger, misfiling
from evenhand_ingest.admission import Admitted
from evenhand_ingest.ledger import Novelty
from evenhand_ingest.misfiling import Claim

_SWEEP_SECONDS = 5


async def deliver(
    store: Store, bus: Bus, batch: Sequence[tuple[Admitted, BusMessage]]
) -> list[Novelty]:
    """How each event stands. Raises unless every new one is in JetStream."""
    if not bus.client.is_connected:
        raise UnavailableError("The broker is not reachable.")
    moment = now()
    novelties, new = await store.write(lambda db: ledger.record(db, batch, moment))
    errors = await bus.send_all(message for _, message in new)
    outcomes = [(item, error) for (item, _), error in zip(new, errors, strict=True)]
    sent = [ledger.key_of(item) for item, error in outcomes if error is None]
    claimed = [item for item, error in outcomes if error is None]
    claimed += [
        item for (item, _), how in zip(batch, novelties, strict=True) if how is Novelty.ERASED
    ]

    def conclude(connection: sa.Connection) -> bool:
        keep(connection, "ingest", [m for (_, m), e in zip(new, errors, strict=True) if e is None])
        whole = not sent or ledger.mark_published(connection, sent)
        claims = [Claim(item.key, item.revision, item.event.student_key) for item in claimed]
        misfiling.settle(connection, claims)
        return whole

    whole = not claimed or await store.write(conclude)
    # Else a sender that meets a full stream would go on to fill the store.
    if refused := [item for item, error in outcomes if isinstance(error, StreamFullError)]:
        await store.write(lambda db: ledger.withdraw(db, refused, moment))
    if failure := next(filter(None, errors), None):
        raise failure
    if not whole:
        raise UnavailableError("An event's receipt was removed while it was being published.")
    return novelties


async def sweep(store: Store, bus: Bus) -> None:
    if bus.client.is_connected:  # else each would be put off without having been tried
        await publish_due(
            store, bus, ledger.overdue, ledger.mark_published, find_writes=True, keeper="ingest"
        )


async def build(context: Context) -> Service:
    store, bus = context.store, context.bus

    async def note_dead(messages: Sequence[BusMessage]) -> None:
        """A session whose message is dead must not read as `pending` for ever."""
        (letter,) = messages
        if dead_letters.is_erasure(letter):
            return
        if await store.read(lambda db: erased(db, [letter.student_key or ""])):
            await purge(bus, DEAD, letter.student_key or "", letter.subject.split(".")[2])
        elif origin := Origin.of_message(dead_letters.original(letter)):
            reason = "it kept failing and was set aside; see `evenhand dead-letters list`"
            await store.write(lambda db: origin.set_aside(db, reason))

    return Service(
        subscriptions=[Subscription(INGEST_DEAD, note_dead)],
        periodic_jobs=[PeriodicJob(lambda: sweep(store, bus), _SWEEP_SECONDS)],
    )
