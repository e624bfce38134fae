"""Sending again whatever the broker has lost, from the copies that its senders keep.

A message is lost if each queue on its route has dealt with all that it held, and yet nobody has
confirmed it. So a backlog is never sent twice, and it does not matter how the loss came about.
"""

import asyncio
import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

import sqlalchemy as sa

from evenhand.bus import confirming, skipped, topology
from evenhand.bus.confirming import is_confirmed
from evenhand.bus.connection import Bus, BusMessage
from evenhand.bus.outbox import Due, publish_due
from evenhand.bus.topology import DEAD, GRADING, REPORTS_RESULTS, ROUTES, ROUTES_FROM, Queue
from evenhand.events.internal import now
from evenhand.results.origin import Origin
from evenhand.results.precedence import FAILED_REGRADE
from evenhand.service import Context, PeriodicJob, Service
from evenhand.store import Store
from evenhand.store.erasures import in_batches
from evenhand.store.tables.answers import early_answers
from evenhand.store.tables.deliveries import confirmations, unconfirmed
from evenhand.store.tables.grading import assessments, withheld_work

log = logging.getLogger(__name__)

LOOK_SECONDS = 5
_POLL_SECONDS = 1
_MOST_IN_A_LOOK = 100_000
_LATELY = timedelta(seconds=30)
_CONFIRMATIONS_KEPT = timedelta(days=1)  # a copy that outlasts its confirmation is sent once more
_PRUNE_SECONDS = 600
_TO_REPORTS = [name for name, queues in ROUTES.items() if REPORTS_RESULTS in queues]


@dataclass(frozen=True)
class _Sender:
    store: Store
    bus: Bus
    name: str

    async def send_the_lost(self, route: str) -> None:
        queues, copies = ROUTES[route], self._copies
        old = copies.c.route == route, copies.c.sent_at < now() - timedelta(seconds=LOOK_SECONDS)
        found = sa.select(copies.c.ticket, copies.c.student_key).where(*old, self._is_free(queues))
        found = found.order_by(copies.c.sent_at).limit(_MOST_IN_A_LOOK)
        suspects = await self.store.read(lambda db: db.execute(found).all())
        if not (suspects := await _without_dead_letters(self.bus, queues, suspects)):
            return
        for queue in queues:
            await _until_dealt_with(self.bus, queue)
        await self._forget_the_confirmed(*old)
        suspects = await _without_dead_letters(self.bus, queues, suspects)
        for tickets in in_batches([row.ticket for row in suspects]):
            lost = copies.select().where(copies.c.ticket.in_(tickets), *old, self._is_free(queues))
            claim = partial(self._claim, lost)
            await publish_due(self.store, self.bus, claim, lambda *_: None, find_writes=True)

    async def forget_the_lately_confirmed(self) -> None:
        """It starts from the confirmations, so that a long backlog costs it nothing."""
        tables = confirmations["monitor"], confirmations["reports"]
        lately = (sa.select(t.c.ticket).where(t.c.confirmed_at > now() - _LATELY) for t in tables)
        await self._forget_the_confirmed(self._copies.c.ticket.in_(sa.union_all(*lately)))

    @property
    def _copies(self) -> sa.Table:
        return unconfirmed[self.name]

    def _is_free(self, queues: Sequence[Queue]) -> sa.ColumnElement[bool]:
        """Not work that waits in the store, for a pause to end or for its question."""
        is_graded = any(queue.stream is GRADING for queue in queues)
        tables = (withheld_work, early_answers) if is_graded else ()
        held = (sa.exists().where(table.c.work_id == self._copies.c.ticket) for table in tables)
        return ~sa.or_(sa.false(), *held)

    async def _forget_the_confirmed(self, *among: sa.ColumnElement[bool]) -> None:
        ticket, made = self._copies.c.ticket, assessments.c
        in_reports = self._copies.c.route.not_in(_TO_REPORTS) | is_confirmed(ticket, "reports")
        unpublished = sa.exists().where(made.work_id == ticket, made.purpose == FAILED_REGRADE)
        arrived = (is_confirmed(ticket, "monitor") & in_reports) | unpublished
        done = sa.select(ticket).where(*among, arrived)
        for tickets in in_batches(await self.store.read(lambda db: db.scalars(done).all())):
            await self.store.write(partial(confirming.forget, sender=self.name, tickets=tickets))

    def _claim(
        self, lost: sa.Select[*tuple[Any, ...]], connection: sa.Connection, most: int
    ) -> Due[str]:
        """They count as sent from now, so that no other replica sends them too."""
        rows = connection.execute(lost.limit(most).with_for_update(skip_locked=True)).all()
        found = {row.ticket: BusMessage(row.subject, row.body, row.headers) for row in rows}
        if found:
            log.warning("NATS has lost %d messages. They are being sent again.", len(found))
            claimed = self._copies.update().where(self._copies.c.ticket.in_(found))
            connection.execute(claimed.values(sent_at=now()))
        for message in found.values():
            if self.name == "ingest" and (origin := Origin.of_message(message)):
                origin.set_aside(connection, None)  # its dead letter, if it had one, is lost too
        return {ticket: [message.anew()] for ticket, message in found.items()}


async def _until_dealt_with(bus: Bus, queue: Queue) -> None:
    """Wait until the queue has acked all that it holds now."""
    end = None
    while True:
        last = (await bus.jetstream.stream_info(queue.stream.name)).state.last_seq
        end = last if end is None else min(end, last)  # it falls if the broker goes back in time
        state = await bus.jetstream.consumer_info(queue.stream.name, queue.name)
        is_empty = not (state.num_pending or state.num_ack_pending)
        if is_empty or (state.ack_floor and state.ack_floor.stream_seq >= end):
            return
        await asyncio.sleep(_POLL_SECONDS)


async def _without_dead_letters(
    bus: Bus, queues: Collection[Queue], copies: Sequence[sa.Row[str, str]]
) -> Sequence[sa.Row[str, str]]:
    """If a student has a dead letter from these queues, their messages wait for the operator."""
    if not copies:
        return copies
    found = await bus.jetstream.stream_info(DEAD.name, subjects_filter=DEAD.subjects[0])
    letters = (subject.split(".") for subject in found.state.subjects or ())
    names = {queue.name for queue in queues}
    students = {tokens[-1] for tokens in letters if tokens[2] in names}
    return [row for row in copies if row.student_key not in students]


def part(context: Context, owner: str, parts: Sequence[Service]) -> Service:
    """The part of the service `owner` that mends the broker's losses."""
    store, bus, own = context.store, context.bus, confirmations[owner]

    def prune(connection: sa.Connection) -> None:
        connection.execute(own.delete().where(own.c.confirmed_at < now() - _CONFIRMATIONS_KEPT))

    jobs = [PeriodicJob(partial(store.write, prune), _PRUNE_SECONDS)]
    if routes := ROUTES_FROM.get(owner):
        sender = _Sender(store, bus, owner)
        jobs.append(PeriodicJob(sender.forget_the_lately_confirmed, LOOK_SECONDS))
        jobs += (PeriodicJob(partial(sender.send_the_lost, one), LOOK_SECONDS) for one in routes)
    queues = [one.queue for other in parts for one in other.subscriptions]
    declared = [queue for queue in queues if queue not in topology.QUEUES]  # by the service itself
    streams: Sequence[topology.Stream] = ()
    if owner == "ingest":  # it alone has rights in every stream
        jobs.append(PeriodicJob(partial(skipped.send_again, bus), skipped.LOOK_SECONDS))
        streams, declared = topology.STREAMS, list(topology.QUEUES)
    jobs.append(PeriodicJob(partial(bus.declare_missing, streams, declared), 2 * LOOK_SECONDS))
    return Service(periodic_jobs=jobs)
