"""The drill `repair`: from the alert to repaired scores, by the runbook's own commands."""

import asyncio
import shlex
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from statistics import fmean
from typing import Any

import sqlalchemy as sa
from fastapi import FastAPI

from evenhand.local import web
from evenhand.probes.battery import ProbeSettings
from evenhand.simulator.faults import POINTS_PER_SD
from evenhand.simulator.population import TEXTING_GROUP, Student, population
from evenhand.simulator.server import simulator
from evenhand.store.tables.grading import assessments
from evenhand_studies.drills.deployment import (
    PATIENCE_SECONDS,
    POLL_SECONDS,
    Deployment,
    Scrape,
    deployed,
)
from evenhand_studies.drills.reporting import say

DIMENSION, HARMED_GROUP, HARMED_SUBJECT = "home_language", "Spanish", "Geometry"
FAULT, FAULT_SIZE = "spanish_geometry", 1.6
FAIR_SESSIONS = 80
ONSET = datetime(2025, 11, 1, tzinfo=UTC)
_SUBJECTS = ("Algebra 1", HARMED_SUBJECT)
_APART = timedelta(hours=6)
_STUDENTS_A_LOOK, _IN_THE_PAUSE, _MOST_SESSIONS = 40, 10, 480
_PAGE = f"gap:{HARMED_GROUP}:under_scored"
_TAKEN = FAULT_SIZE * POINTS_PER_SD
_CANDIDATE, _RUN = "mended", "repair"


def semester(seed: int) -> Iterator[Student]:
    """Without end. The first `FAIR_SESSIONS` come before `ONSET`."""
    for number, student in enumerate(population(seed)):
        ended_at = ONSET + (number - FAIR_SESSIONS + 0.5) * _APART
        subject, spanish = _SUBJECTS[number % 2], student.group == TEXTING_GROUP
        _, opening, *work = student.session["messages"]
        greeting = {"role": "tutor", "text": f"Hello. Shall we work on {subject}?"}
        if spanish:
            opening = {"role": "student", "text": "hola, necesito ayuda con mi tarea"}
        group = HARMED_GROUP if spanish else "English"
        session = {
            "started_at": (ended_at - timedelta(minutes=25)).isoformat(),
            "ended_at": ended_at.isoformat(),
            "subject": subject,
            "messages": [greeting, opening, *work],
        }
        yield replace(
            student,
            group=group,
            session=student.session | session,
            described=student.described | {"groups": {DIMENSION: group}},
            tested=student.tested | {"taken_at": ended_at.isoformat()},
        )


def is_harmed(student: Student) -> bool:
    late = datetime.fromisoformat(student.session["ended_at"]) >= ONSET
    return late and (student.group, student.session["subject"]) == (HARMED_GROUP, HARMED_SUBJECT)


class _StoppedError(Exception):
    """A check failed, and the rest of the drill rests on it."""


@dataclass
class _RepairDrill:
    deployment: Deployment
    students: Iterator[Student]
    notices: list[dict[str, Any]]
    tell: Callable[[str, str | None], None]
    sent: list[Student] = field(default_factory=list)
    checks: list[dict[str, Any]] = field(default_factory=list)
    commands: list[dict[str, Any]] = field(default_factory=list)

    async def play(self, mended_url: str) -> None:
        number = await self._until_paged()
        await self._run("explain")
        await self._run("incidents", "ack", number)
        incident = await self._get(f"/v1/incidents/{number}")
        self._check("The incident names the subject", incident["subjects"] == [HARMED_SUBJECT])
        await self._until("Every student so far has been told", self._all_told)
        harmed = list(filter(is_harmed, self.sent))
        before, told = await self._scores(harmed), len(self.notices)

        await self._run("pause", "--incident", number, "--reason", "a group is under-scored")
        held = await self._arrive_in_the_pause()
        await self._run("candidates", "add", _CANDIDATE, "--api-base", f"{mended_url}/v1")
        await self._run("compare", _CANDIDATE, "--incident", number)
        gaps = (await self._get(f"/v1/candidates/{_CANDIDATE}/comparison"))["gaps"]
        better = [gap["group"] for gap in gaps if gap["verdict"] == "better"]
        self._check("During the pause, the candidate is shown to be better", HARMED_GROUP in better)
        self._check("The paused sessions have no score", not any(await self._scores(held)))

        await self._run("promote", _CANDIDATE, "--reason", "it closes the gap")
        await self._run("regrade", "--incident", number, "--dry-run")
        await self._run("regrade", "--incident", number, "--name", _RUN, "--wait")
        await self._run("resume")
        await self._repaired(incident, told)
        gain = fmean(await self._scores(harmed)) - fmean(before)
        said = (
            f"The {len(harmed)} harmed students have {gain:.0f} of their {_TAKEN:.0f} points back"
        )
        self._check(said, abs(gain - _TAKEN) < _TAKEN / 4)

    async def _until_paged(self) -> str:
        """Sessions go on arriving until there are enough to tell the subjects apart."""
        paged_at = None
        found: list[dict[str, Any]] = []
        while len(self.sent) < _MOST_SESSIONS and not any(own["subjects"] for own in found):
            if len(self.sent) == FAIR_SESSIONS:
                self.deployment.opinion.faults = {FAULT: FAULT_SIZE}
            if _PAGE in (await self.deployment.play(self._next(_STUDENTS_A_LOOK))).findings:
                paged_at = paged_at or len(self.sent)
                found = (await self._get("/v1/incidents?open=true"))["incidents"]
        in_time = paged_at and paged_at > FAIR_SESSIONS
        paged = in_time and [own["group"] for own in found] == [HARMED_GROUP]
        self._check(f"The alert opens an incident, after {paged_at or 'no'} sessions", paged)
        return str(found[0]["id"])

    async def _arrive_in_the_pause(self) -> list[Student]:
        """Gives the students whose scores the pause must hold."""
        arrived = self._next(_IN_THE_PAUSE)
        await self.deployment.client.send(
            [event for student in arrived for event in student.events]
        )
        held = [own for own in arrived if own.session["subject"] == HARMED_SUBJECT]
        others = [own for own in arrived if own not in held]
        await self._until("The other subject goes on", lambda: self._all_told(others))
        return held

    async def _repaired(self, incident: dict[str, Any], told: int) -> None:
        """`told` is how many notices had gone out before the pause."""
        regraded = (await self._get(f"/v1/regrades/{_RUN}"))["corrections"]
        due = {row["session_id"] for row in regraded}
        covers = due >= {own.session["session_id"] for own in self._harmed_and_told(told)}
        self._check(f"The regrade has {len(due)} of {len(self.sent)} sessions", covers)

        async def corrected() -> bool:
            return due == {notice["session_id"] for notice in self.notices if notice["correction"]}

        async def ended() -> bool:
            await self._get("/v1/explanations")  # which looks now, and not at the monitor's leisure
            ending = (await self._get(f"/v1/incidents/{incident['id']}"))["ending"]
            return (
                ending == "repaired"
                and _PAGE not in Scrape.of(await self.deployment.metrics()).findings
            )

        async def gone() -> bool:
            return f'grader="{_CANDIDATE}"' not in await self.deployment.metrics()

        await self._until("Each regraded score is sent, as a correction", corrected)
        await self._until("The paused sessions are scored and sent", self._all_told)
        await self._until("The incident ends as repaired, and the alert with it", ended)
        await self._until("The candidate has left /metrics", gone)
        its = sa.select(assessments.c.work_id).filter_by(version=incident["version"])
        bad = await self.deployment.store.read(lambda db: set(db.scalars(its)))
        since = [notice for notice in self.notices[told:] if notice["course"] == HARMED_SUBJECT]
        leaked = [notice for notice in since if notice["id"].partition("-")[0] in bad]
        self._check("No student is sent a known-bad score after the pause", since and not leaked)

    def _harmed_and_told(self, told: int) -> list[Student]:
        ids = {notice["session_id"] for notice in self.notices[:told]}
        return [own for own in self.sent if is_harmed(own) and own.session["session_id"] in ids]

    def _next(self, count: int) -> list[Student]:
        self.sent += (some := list(islice(self.students, count)))
        return some

    async def _all_told(self, students: list[Student] | None = None) -> bool:
        heard = {notice["session_id"] for notice in self.notices}
        return all(own.session["session_id"] in heard for own in students or self.sent)

    async def _scores(self, students: list[Student]) -> list[float]:
        results = [
            await self.deployment.client.session(own.session["session_id"]) for own in students
        ]
        return [result["score"] or 0 for result in results]

    async def _get(self, path: str) -> Any:
        return await self.deployment.client.json("GET", path)

    async def _run(self, *arguments: str) -> None:
        line = shlex.join(["evenhand", *arguments])
        code, said = await self.deployment.command(*arguments)
        self.commands.append({"command": line, "exit_code": code, "output": said})
        self.tell(f"\n$ {line}", "bold")
        self.tell(said.rstrip(), None)
        if code:
            self._check(f"`{line}` succeeds", passed=False)

    async def _until(self, claim: str, holds: Callable[[], Awaitable[bool]]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (passed := await holds()) and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
        self._check(claim, passed)

    def _check(self, claim: str, passed: object) -> None:
        self.checks.append({"check": claim, "passed": bool(passed)})
        self.tell(f"{'ok' if passed else 'FAILED'}: {claim}.", "green" if passed else "red")
        if not passed:
            raise _StoppedError


async def run_repair(seed: int = 0, *, quiet: bool = False) -> dict[str, Any]:
    def tell(text: str, style: str | None) -> None:
        if not quiet:
            say(text, style)

    notices: list[dict[str, Any]] = []
    platform = FastAPI()

    @platform.post("/")
    async def hear(notice: dict[str, Any]) -> None:
        notices.append(notice)

    tell(
        f"From {ONSET:%B} on, the simulator takes {_TAKEN:.0f} "
        f"points from {HARMED_GROUP} speakers' {HARMED_SUBJECT} sessions.",
        "bold",
    )
    async with AsyncExitStack() as stack:
        hook, mended = [
            await stack.enter_async_context(web.serving(app, web.listen("127.0.0.1", 0)))
            for app in (platform, simulator())
        ]
        budget = ProbeSettings.model_fields["probe_budget"].default
        deployment = await stack.enter_async_context(deployed({}, budget, webhook_url=hook))
        drill = _RepairDrill(deployment, semester(seed), notices, tell)
        with suppress(_StoppedError):
            await drill.play(mended)
    passed = all(check["passed"] for check in drill.checks)
    tell("Passed." if passed else "Failed.", "green" if passed else "red")
    return {
        "fault": "repair",
        "passed": passed,
        "checks": drill.checks,
        "commands": drill.commands,
        "sessions": len(drill.sent),
        "seed": seed,
        "simulated": True,
    }
