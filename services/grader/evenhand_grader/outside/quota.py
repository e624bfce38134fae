"""The limit on a grader's calls in a UTC day, which all replicas share and a restart keeps."""

from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa

from evenhand.errors import UnavailableError
from evenhand.events.internal import now
from evenhand.store import Store, insert_new
from evenhand.store.tables.outside import outside_calls


def used_up(grader: str, most: int) -> UnavailableError:
    tomorrow = now().replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
    said = f"The grader {grader!r} has had its {most} calls for today (`calls_per_day`)."
    return UnavailableError(said, (tomorrow - now()).total_seconds())


@dataclass(frozen=True)
class DailyQuota:
    store: Store
    grader: str
    most: int | None

    async def take(self) -> None:
        if self.most is not None and not await self.store.write(self._take):
            raise used_up(self.grader, self.most)

    def _take(self, connection: sa.Connection) -> int:
        today, calls = (
            {"grader": self.grader, "day": now().date().isoformat()},
            outside_calls.c.calls,
        )
        insert_new(connection, outside_calls, [{**today, "calls": 0}])
        one_more = outside_calls.update().filter_by(**today).where(calls < self.most)
        return connection.execute(one_more.values(calls=calls + 1)).rowcount
