"""Drawing sessions for blind marking as they arrive, and recording every session's chance."""

import hashlib
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from typing import Any

import numpy as np
import sqlalchemy as sa

from evenhand.answers.results import ANSWER_GRADER
from evenhand.events.internal import now
from evenhand.fairness.settings import FairnessSettings
from evenhand.store import Store, upsert
from evenhand.store.database import erased
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.tables.marks import blind_cases, blind_draws
from evenhand.store.tables.monitor import observed_scores
from evenhand_monitor.analyses.marks import chances
from evenhand_monitor.records.marks import dimensions
from evenhand_monitor.records.other_services import sessions
from evenhand_monitor.records.scores import LONG_AGO, groups_of
from evenhand_monitor.settings import DrawSettings

_BATCH = 1000
_RECENT = 1000
"""Sessions that show the groups' shares."""
_MONTH = timedelta(days=30)
_SLOW_COMMIT = timedelta(seconds=30)
_SWEEP_SECONDS = 3600

_draw, _case, _score = blind_draws.c, blind_cases.c, observed_scores.c
_NEWLY_SCORED = sa.and_(
    _case.scored == sa.false(),
    sa.exists().where(
        _score.student_key == _case.student_key,
        _score.session_id == _case.session_id,
        _score.grader != ANSWER_GRADER,
        _score.score.is_not(None),
    ),
)


def lots(session_id: str) -> tuple[float, float]:
    """For being drawn, and for being marked twice. A restart or a new revision draws the same."""
    digest = hashlib.sha256(f"blind {session_id}".encode()).digest()
    return int.from_bytes(digest[:6]) / 256**6, int.from_bytes(digest[6:12]) / 256**6


class Drawing:
    """Gives each new session its chance, and opens a case for each one that is drawn."""

    def __init__(self, store: Store, pseudonyms: Pseudonyms, fairness: FairnessSettings) -> None:
        self._store, self._pseudonyms, self._fairness = store, pseudonyms, fairness
        self._settings = DrawSettings.load()
        self._since: datetime | None = None
        self._swept_at = time.monotonic()

    async def draw(self, needs: chances.Needs) -> None:
        """It looks only at the latest arrivals, but for a sweep every hour."""
        if self._since is None:
            last = await self._store.read(sessions.last_drawn)
            self._since = last - _SLOW_COMMIT if last else LONG_AGO
        if time.monotonic() - self._swept_at > _SWEEP_SECONDS:
            self._since, self._swept_at = LONG_AGO, time.monotonic()
        while self._settings.blind_sample:
            began = now()
            if draws := await self._store.read(partial(self._next, since=self._since, needs=needs)):
                await self._store.write(partial(self._keep, draws=draws))
            if len(draws) < _BATCH:
                self._since = began - _SLOW_COMMIT
                break
            self._since = draws[-1]["accepted_at"]
        if await self._store.read(
            lambda db: db.execute(blind_cases.select().where(_NEWLY_SCORED).limit(1)).first()
        ):
            opening = blind_cases.update().where(_NEWLY_SCORED).values(scored=True)
            await self._store.write(lambda db: db.execute(opening))

    def _next(
        self, connection: sa.Connection, since: datetime, needs: chances.Needs
    ) -> list[dict[str, Any]]:
        new = sessions.undrawn(connection, since, _BATCH)
        if not new:
            return []
        at = now()
        _weigh(connection, new, at)
        latest = sa.select(_draw.student_key, _draw.weight).order_by(_draw.drawn_at.desc())
        rows = [*new, *map(dict, connection.execute(latest.limit(_RECENT)).mappings())]
        said = groups_of(connection, {row["student_key"] for row in rows})
        groups = dimensions([said.get(row["student_key"], {}) for row in rows], self._fairness)
        lifts = chances.lifts(groups, len(rows), needs, self._fairness)
        sizes = lifts * np.array([row["weight"] for row in rows])
        for row, chance in zip(
            new, chances.chances(sizes, self._settings.blind_sample), strict=False
        ):
            row |= {"chance": float(chance), "lot": lots(row["session_id"])[0], "drawn_at": at}
        return new

    def _keep(self, connection: sa.Connection, draws: Sequence[Mapping[str, Any]]) -> None:
        gone = erased(connection, {draw["student_key"] for draw in draws})
        in_order = sorted(draws, key=lambda draw: draw["revision"])
        latest = {own["session_id"]: own for own in in_order if own["student_key"] not in gone}
        rows = [{column.name: own[column.name] for column in _draw} for own in latest.values()]
        upsert(connection, blind_draws, rows)
        if revised := [name for name, own in latest.items() if own["revision"]]:
            connection.execute(blind_cases.delete().where(_case.session_id.in_(revised)))
        drawn = [own for own in latest.values() if own["lot"] < own["chance"]]
        upsert(connection, blind_cases, [self._case(own) for own in drawn])

    def _case(self, draw: Mapping[str, Any]) -> dict[str, Any]:
        """Its id is keyed, so it leads to neither the session nor its case in another queue."""
        name, revision = draw["session_id"], draw["revision"]
        return {
            "session_id": name,
            "revision": revision,
            "student_key": draw["student_key"],
            "case_id": self._pseudonyms.digest("blind", name, str(revision))[:32],
            "drawn_on": draw["drawn_at"].date(),
            "marks_wanted": 1 + (lots(name)[1] < self._settings.blind_twice),
            "scored": False,
            "words_arrived_at": draw["accepted_at"],
        }


def _weigh(connection: sa.Connection, new: Sequence[dict[str, Any]], at: datetime) -> None:
    """A student's nth session of the month counts 1/n, and is drawn that much less often."""
    earlier = sa.select(_draw.student_key).where(
        _draw.student_key.in_({row["student_key"] for row in new}),
        _draw.session_id.not_in({row["session_id"] for row in new}),
        _draw.drawn_at > at - _MONTH,
    )
    counts = Counter(connection.scalars(earlier))
    for row in new:
        counts[row["student_key"]] += 1
        row["weight"] = 1 / counts[row["student_key"]]
