"""What the review page and the review API both do, and the queue's metrics."""

import asyncio
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from fastapi import Response
from prometheus_client import CollectorRegistry, Counter, Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from evenhand.assessment import OUR_GRADER
from evenhand.assessment.skills import Skills
from evenhand.bus import notes
from evenhand.bus.connection import Bus
from evenhand.errors import UnavailableError
from evenhand.events.internal import now
from evenhand.spreadsheets.writing import Rows, write_csv, write_workbook
from evenhand.store import Store
from evenhand.store.pause import Pause, current
from evenhand_reports.review import blind_marks as blind
from evenhand_reports.review import queues, records
from evenhand_reports.review.blind_marks import BlindQueue
from evenhand_reports.review.case import Case, Decided, Queue, Waiting
from evenhand_reports.review.decision import Choice, Decision
from evenhand_reports.web import PRIVATE

Format = Literal["csv", "xlsx"]
MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class ReviewQueue:
    def __init__(self, store: Store, bus: Bus, skills: Skills, registry: CollectorRegistry) -> None:
        self._bus = bus
        self._store, self.blind, self.skills = store, BlindQueue(store), skills
        registry.register(_QueueMetrics(store))
        self._decided = Counter(
            "evenhand_review_decisions", "Reviewers' decisions.", ["decision"], registry=registry
        )
        for choice in get_args(Choice):
            self._decided.labels(choice)

    async def waiting(
        self, only: Queue | None, limit: int, offset: int
    ) -> tuple[dict[Queue, int], list[Waiting]]:
        return await self._store.read(lambda db: queues.waiting(db, only, limit, offset))

    async def decided(self, search: str, limit: int, offset: int) -> tuple[int, list[Decided]]:
        printable = "".join(filter(str.isprintable, search)).strip()
        return await self._store.read(lambda db: queues.decided(db, printable, limit, offset))

    async def pause(self) -> Pause:
        return await self._store.read(current)

    async def case(self, case_id: str) -> Case:
        return await self._store.read(lambda db: records.read(db, records.an_id(case_id)))

    async def open(self, case_id: str, reviewer: str) -> Case:
        """The case, for a reviewer who from now on cannot mark its session blind."""
        case = await self.case(case_id)
        if reviewer and case.grader == OUR_GRADER:
            await self._store.write(lambda db: blind.note_opened(db, case_id, reviewer))
        return case

    async def decide(self, case_id: str, decision: Decision) -> None:
        """Once this returns the decision stands; the outbox takes it to the monitor."""
        kept = await self.as_kept(case_id, decision)
        await self._store.write(lambda db: records.decide(db, case_id, kept))
        self._decided.labels(decision.decision).inc()

    async def as_kept(self, case_id: str, decision: Decision) -> Decision:
        """With no personal details in its reason."""
        key = await self._store.read(lambda db: records.student_of(db, records.an_id(case_id)))
        reason = await notes.from_staff(self._bus, decision.reason, key)
        return decision.model_copy(update={"reason": reason})

    async def export(
        self, kind: Format, work: queues.Kind = "sessions", *, history: bool = False
    ) -> Response:
        rows = await self._store.read(lambda db: queues.log_of(db, work, history=history))
        name = "decisions" if work == "sessions" else "answer-decisions"
        return await _download(name, kind, queues.LOG_COLUMNS, rows)

    async def export_labels(self, kind: Format) -> Response:
        rows = await self._store.read(blind.step_labels)
        return await _download("labels", kind, blind.LABEL_COLUMNS, rows)


async def _download(name: str, kind: Format, columns: Sequence[str], rows: Rows) -> Response:
    body = await asyncio.to_thread(_table, columns, rows, kind)
    named = {"Content-Disposition": f'attachment; filename="{name}.{kind}"'}
    return Response(body, headers=PRIVATE | named, media_type=MEDIA_TYPES[kind])


def _table(columns: Sequence[str], rows: Rows, kind: Format) -> bytes:
    if kind == "xlsx":
        write_workbook(book := io.BytesIO(), columns, rows)
        return book.getvalue()
    write_csv(text := io.StringIO(), columns, rows)
    return text.getvalue().encode("utf-8-sig")  # without a BOM, Excel misreads accents


@dataclass(eq=False)
class _QueueMetrics(Collector):
    store: Store

    def collect(self) -> Iterator[Metric]:
        try:
            with self.store.transaction() as connection:
                sizes = queues.sizes(connection)
                unmarked, _ = blind.waiting(connection, "", 0)
        except UnavailableError:
            return  # absent, which is not the same as empty
        lengths = GaugeMetricFamily("evenhand_review_queue", "Cases waiting.", labels=["queue"])
        ages = GaugeMetricFamily(
            "evenhand_review_oldest_seconds", "How long the oldest has waited.", labels=["queue"]
        )
        for queue, (count, since) in sizes.items():
            lengths.add_metric([queue], count)
            ages.add_metric([queue], (now() - since).total_seconds() if since else 0)
        yield from (lengths, ages)
        yield GaugeMetricFamily("evenhand_blind_queue", "Sessions that wait for a mark.", unmarked)
