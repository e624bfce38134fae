"""What the blind queue's page and API both do."""

import secrets

from evenhand.store import Store
from evenhand_reports.review.blind import records
from evenhand_reports.review.blind.case import BlindCase, BlindMark, BlindWaiting
from evenhand_reports.review.blind.guide import MarkingGuide
from evenhand_reports.review.records import an_id
from evenhand_reports.settings import ReportSettings

_CHOICE = 10


class BlindQueue:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.guide = MarkingGuide.load(ReportSettings.load().rubric_file)

    async def waiting(self, marker: str, limit: int, offset: int) -> tuple[int, list[BlindWaiting]]:
        total, rows = await self._store.read(lambda db: records.waiting(db, marker, limit, offset))
        return total, [BlindWaiting(id=row.case_id) for row in rows]

    async def next(self, marker: str) -> str | None:
        """One of the first few, so that two people at work seldom get the same."""
        _, rows = await self._store.read(lambda db: records.waiting(db, marker, _CHOICE))
        first = [row.case_id for row in rows if row.marks == rows[0].marks]
        return secrets.choice(first) if first else None

    async def case(self, case_id: str) -> BlindCase:
        return await self._store.read(lambda db: records.read(db, an_id(case_id)))

    async def own_mark(self, case_id: str, marker: str) -> BlindMark | None:
        if not case_id.isalnum():
            return None
        row = await self._store.read(lambda db: records.own_mark(db, case_id, marker))
        return BlindMark(mark=row.mark) if row else None

    async def mark(self, case_id: str, given: BlindMark) -> None:
        """It reaches the monitor alone: no result, report or notice changes."""
        await self._store.write(lambda db: records.record(db, an_id(case_id), given))
