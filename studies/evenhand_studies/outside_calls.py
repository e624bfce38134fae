"""Calling an outside grader during a run, with no queue to wait out its outages."""

import asyncio
import time
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

from evenhand.assessment import Assessment
from evenhand.assessment.graders import DeclaredGrader
from evenhand.errors import UnavailableError
from evenhand.events.internal import GradingRequested
from evenhand_grader.outside.grader import OutsideGrader
from evenhand_grader.outside.service import used_up
from evenhand_studies.run_record import RunRecord

_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 10.0


@dataclass
class PatientGrader:
    grader: OutsideGrader
    longest_wait: float
    _answered_at: float | None = None

    @classmethod
    async def open(cls, name: str, declared: DeclaredGrader, record: RunRecord) -> Self:
        calls = count()

        async def meter() -> None:
            """With no store, the limit for a day is taken as one for this run."""
            if (most := declared.calls_per_day) is not None and next(calls) >= most:
                raise used_up(name, most)

        grader = await OutsideGrader.open(name, declared, record.models, meter)
        return cls(replace(grader, cache=record.replies), record.settings.model_patience)

    async def assess(self, request: GradingRequested) -> Assessment:
        """A grader that has never answered, and names no wait, is more likely a wrong address."""
        since, backoff = time.monotonic(), _FIRST_PAUSE
        while True:
            try:
                final = await self.grader.assess(request)
            except UnavailableError as error:
                pause, backoff = error.retry_after or backoff, min(2 * backoff, _LONGEST_PAUSE)
                patience = self.longest_wait
                if self._answered_at is None and error.retry_after is None:
                    patience = min(patience, _LONGEST_PAUSE)
                if time.monotonic() + pause - max(since, self._answered_at or 0) > patience:
                    raise
                await asyncio.sleep(pause)
            else:
                self._answered_at = time.monotonic()
                return final
