"""Faults that bring events of their own. Those are gone again before the runs are compared."""

import asyncio
import gzip
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import httpx
import sqlalchemy as sa

from benchmarks.faults.front import FAILS, HANGS
from benchmarks.faults.injuries import PATIENCE, Injuries, Injury, Send
from benchmarks.faults.sender import Event
from evenhand.bus import dead_letters, topology
from evenhand.bus.connection import BROKER_ERRORS, ENCODING, BusMessage
from evenhand.errors import UnavailableError
from evenhand.simulator.population import population
from evenhand.store.tables.grading import assessments
from evenhand_ingest.settings import Limits
from tests.support.stack import Client, eventually

_FAILING = 20


def _marked(word: str, count: int) -> list[Event]:
    """The word is in every turn, so that it is in every call."""
    return [
        student.session
        | dict.fromkeys(("session_id", "student_id"), f"{word}-{number}")
        | {"messages": [m | {"text": f"{m['text']} {word}"} for m in student.session["messages"]]}
        for number, student in enumerate(islice(population(), count))
    ]


@dataclass
class Mishaps:
    injuries: Injuries
    broken: list[str] = field(default_factory=list)
    _sent_by_the_erasure: int = 0

    def plan(self) -> list[tuple[str, Injury]]:
        return [
            ("sessions that always fail", self._always_failing),
            ("erase during a call that hangs", self._erase_while_hanging),
            ("oversized inbox messages", self._oversized),
        ]

    async def clear_up(self) -> None:
        """What failed must have ended with no score, and what was refused with one letter each."""
        bus, front = self.injuries.bus, self.injuries.front
        for session in _marked(FAILS, _FAILING):
            await self._require_unscored(session["session_id"])
            await self._erase(session["student_id"])
        letters = [letter async for letter in dead_letters.walk(bus, topology.INGEST_INBOX.name)]
        if len(letters) != 2:
            self.broken.append(f"two oversized messages left {len(letters)} dead letters")
        for letter in letters:
            await bus.jetstream.delete_msg(topology.DEAD.name, letter.number)
        if more := front.marked[HANGS] - self._sent_by_the_erasure:
            self.broken.append(f"an erased student's transcript was sent {more} more times")

    async def _always_failing(self, send: Send) -> None:
        """They go on failing through the faults that follow."""
        await self.injuries.sender.post(_marked(FAILS, _FAILING))
        send()

    async def _erase_while_hanging(self, send: Send) -> None:
        front, (session,) = self.injuries.front, _marked(HANGS, 1)
        await self.injuries.sender.post([session])
        send()
        await eventually(lambda: front.marked[HANGS], PATIENCE)
        await self._erase(session["student_id"])
        self._sent_by_the_erasure = front.marked[HANGS]
        front.released.set()

    async def _oversized(self, send: Send) -> None:
        limits = Limits()
        many = json.dumps([{}] * (limits.max_batch_events + 1), separators=(",", ":")).encode()
        large = gzip.compress(b" " * 2**20) * (1 + limits.max_body_bytes // 2**20)
        send()
        for body, headers in ((many, {}), (large, {ENCODING: "gzip"})):
            message = BusMessage(topology.INBOX_SUBJECT, body, headers).anew()

            async def stored(message: BusMessage = message) -> bool:
                await self.injuries.bus.send(message)
                return True

            await _at_last(stored)

    async def _require_unscored(self, session_id: str) -> None:
        async def ended() -> str | None:
            status = (await self._ask("ingest", "GET", f"/v1/sessions/{session_id}"))["status"]
            return None if status == "pending" else status

        if (status := await _at_last(ended)) != "unscored":
            self.broken.append(f"{session_id} always failed, and is {status}")

    async def _erase(self, student_id: str) -> None:
        async def erased() -> bool:
            said = await self._ask("ingest", "DELETE", f"/v1/students/{student_id}")
            return said["status"] == "erased"

        await _at_last(erased)

    async def _ask(self, service: str, method: str, path: str, body: Any = None) -> Any:
        async with Client(self.injuries.deployment.urls(service)[0]) as client:
            return (await client.request(method, path, json=body)).raise_for_status().json()

    async def repair(self, sessions: int) -> None:
        """Promote and regrade, and kill each service meanwhile. It changes the figures."""
        injuries, run = self.injuries, {"name": "faults", "first_day": "2026-01-01"}

        async def built() -> bool:
            listed = await self._ask("monitor", "GET", "/v1/candidates")
            return all(own["version"] for own in listed["candidates"])

        async def regraded() -> bool:
            return not (await self._ask("monitor", "GET", "/v1/regrades/faults"))["waiting"]

        await self._ask("monitor", "PUT", "/v1/candidates/new", {"model": "openai/new", "share": 0})
        await _at_last(built)
        promoted = await self._ask("monitor", "POST", "/v1/rollouts/promote", {"name": "new"})
        injuries.front.mode = "slow"  # so that the regrade outlasts the kills
        await self._ask("monitor", "POST", "/v1/regrades", run)
        for service, replicas in injuries.deployment.replicas.items():
            if service in ("up", "monitor", "grader", "critic"):
                await injuries.chance.choice(replicas).kill_and_restart()
        injuries.front.mode = "well"
        await _at_last(regraded)
        made = assessments.c
        counts = sa.func.count(), sa.func.count(made.session_id.distinct())
        query = sa.select(made.version, made.status, *counts).filter_by(purpose="regrade")
        found = await asyncio.to_thread(
            injuries.deployment.rows, query.group_by(made.version, made.status)
        )
        if found != [(promoted["version"], "graded", sessions, sessions)]:
            self.broken.append(f"the regrade of {sessions} sessions gave {found}")


async def _at_last(check: Callable[[], Awaitable[Any]]) -> Any:
    """An earlier fault may still be felt."""

    async def unless_away() -> Any:
        with suppress(httpx.HTTPError, UnavailableError, *BROKER_ERRORS):
            return await check()

    return await eventually(unless_away, PATIENCE)
