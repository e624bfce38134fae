"""The other services as the monitor sees them: what they store and publish, with no model."""

import asyncio
import random
from contextlib import suppress
from datetime import datetime

import sqlalchemy as sa
from histories import SESSIONS_A_STUDENT, VERSION, key, transcript
from worlds import GROUPS

from evenhand.assessment import Assessment, Observation, Provenance, Usage
from evenhand.bus.connection import Bus
from evenhand.bus.topology import GRADER_LANES
from evenhand.events import internal
from evenhand.events.reports import ForecastRated
from evenhand.results.origin import Origin
from evenhand.store import Store
from evenhand.store.tables.identity import tombstones
from evenhand.store.tables.ingest import receipts, sessions

_MADE_BY = Provenance(model="made-up", version=VERSION, strategy="rubric", prompt_version="1")
_SEEN = Observation(skill="equations", criterion="method", turn=1, quote="so x = 4 " * 8, shown=1)
_NEW = 10**9


class Traffic:
    """Two sessions in three are of students from the past, and the third of a new one."""

    def __init__(self, store: Store, bus: Bus, past_sessions: int) -> None:
        self.sessions = 0
        self._store, self._bus, self._chance = store, bus, random.Random(0)
        self._past_students = past_sessions // SESSIONS_A_STUDENT // 2

    async def session(self) -> None:
        n, at = self.sessions, internal.now()
        self.sessions += 1
        returning = n % SESSIONS_A_STUDENT
        student = key(self._chance.randrange(self._past_students) if returning else _NEW + n)
        work = internal.Work(session_id=f"new{n}", ended_at=at)
        events: list[internal.Event] = [self._assessed(student, work)]
        if not returning:
            groups = {"race": (self._chance.choice(GROUPS),), "gender": ("fm"[n % 2],)}
            test = self._chance.gauss(700, 100)
            events += [
                internal.GroupsRecorded(student_key=student, groups=groups),
                internal.ReferenceRecorded(student_key=student, score=test, taken_at=at),
            ]
        await self._store.write(lambda db: _accept(db, n, events, at))
        if not n % 10:
            events.append(ForecastRated(student_key=student, session_id=f"new{n}", felt="right"))
        for event in events:
            await self._bus.publish(event)

    async def erase(self, turn: int) -> None:
        """One of the students who do not return."""
        student = key(self._past_students + turn)

        def change(connection: sa.Connection) -> None:
            row = {"student_key": student, "erased_at": internal.now()}
            connection.execute(tombstones.insert(), row)
            for table in (receipts, sessions):
                connection.execute(table.delete().filter_by(student_key=student))

        await self._store.write(change)
        await self._bus.publish(internal.StudentErased(student_key=student))

    async def grade_probes(self, until: asyncio.Event) -> None:
        queue = GRADER_LANES["background"]
        waiting = await self._bus.jetstream.pull_subscribe_bind(queue.name, queue.stream.name)
        while not until.is_set():
            with suppress(TimeoutError):
                for message in await waiting.fetch(1, 1):
                    asked = internal.GradingRequested.model_validate_json(message.data)
                    await self._bus.publish(self._assessed(asked.student_key, asked.work))
                    await message.ack()
        await waiting.unsubscribe()

    def _assessed(self, student: str, work: internal.Work) -> internal.SessionAssessed:
        final = Assessment(
            status="graded",
            score=self._chance.gauss(730, 80 if work.purpose == "live" else 3),
            observations=(_SEEN,) * 8,
            critic_action="approved",
            provenance=_MADE_BY,
            usage=Usage(calls=2),
        )
        return internal.SessionAssessed(student_key=student, work=work, final=final, draft=final)


def _accept(connection: sa.Connection, n: int, events: list[internal.Event], at: datetime) -> None:
    received = {"digest": "", "accepted_at": at, "published": True}
    rows = [{"key": f"new{n}{e.topic}", **dict(Origin.of_event(e)), **received} for e in events]
    connection.execute(receipts.insert(), rows)
    student = events[0].student_key
    names = {"session_id": f"new{n}", "student_key": student, "student_id": student, "work_id": ""}
    kept = {"revision": 0, "ended_at": at, "accepted_at": at, "turns": transcript(n)}
    connection.execute(sessions.insert(), names | kept)
