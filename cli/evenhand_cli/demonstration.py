"""The demo: made-up sessions and students through the real services."""

import asyncio
import itertools
import random
from typing import Any

from evenhand import samples, terminal
from evenhand.auditing.reporting import in_brief
from evenhand.client import AsyncClient
from evenhand.errors import SetupError
from evenhand.observability import logs
from evenhand.settings import Settings
from evenhand.simulator import population
from evenhand.terminal import out
from evenhand_cli import serving
from evenhand_cli.serving import everything

_OUTSIDE_GRADER = "made-up-grader"
_OUTSIDE_STUDENTS = 600
_PLANTED_POINTS = 40
_SCHOOLS, _GRADES, _POINTS_A_GRADE = 24, (3, 4, 5), 50
_SAMPLE_TESTS = {"sample-1": 1120, "sample-2": 860, "sample-3": 1040}


async def demonstrate(settings: Settings, *, stay: bool) -> None:
    logs.configure("WARNING")
    tokens, made = serving.tokens_for(settings)
    if tokens.token is None:
        raise SetupError("The demo needs EVENHAND_TOKEN, or no tokens configured at all.")
    token = tokens.token.get_secret_value().partition(",")[0].strip()
    with serving.listener_for(settings) as listener:
        async with everything(settings, tokens, listener) as running:
            stopped = asyncio.create_task(running.wait())
            shown = asyncio.create_task(_show(running.url, token))
            await asyncio.wait((stopped, shown), return_when=asyncio.FIRST_COMPLETED)
            if not shown.cancel():
                out.print()
                serving.show_addresses(running.url, made, report=shown.result())
                if stay:
                    out.print("Press Ctrl-C to stop.")
                else:
                    out.print("The demo is over. With --stay, these addresses stay open.")
                    running.stop()
            await stopped


async def _show(url: str, token: str) -> str | None:
    """Gives the link to a student's Progress Report."""
    sessions = samples.sessions()
    async with AsyncClient(url, token) as api:
        await api.send([*sessions, *_sample_students(), *_outside_grader()])
        _heading(f"Assessing {len(sessions)} made-up sessions")
        async for result in api.results([session["session_id"] for session in sessions]):
            terminal.show_result(result)
        _heading("Fairness of these assessments")
        terminal.show(*in_brief(await _fairness(api, "evenhand", len(sessions))))
        _heading(
            f"Fairness of a made-up grader of {_OUTSIDE_STUDENTS} made-up students in {_SCHOOLS} "
            "schools, which takes "
            f"{_PLANTED_POINTS} points from the {population.TEXTING_GROUP} {population.DIMENSION}"
        )
        terminal.show(*in_brief(await _fairness(api, _OUTSIDE_GRADER, _OUTSIDE_STUDENTS)))
        report = await api.request("GET", f"/v1/students/{sessions[0]['student_id']}/report")
        return str(report.json()["link"]) if report.is_success else None


def _heading(text: str) -> None:
    out.print(f"\n{text}\n", style="bold underline", soft_wrap=True)


async def _fairness(api: AsyncClient, grader: str, rows: int) -> Any:
    while True:
        answer = await api.request("GET", "/v1/fairness", params={"grader": grader})
        if answer.is_success and answer.json()["rows"] >= rows:
            return answer.json()
        await asyncio.sleep(0.2)


def _sample_students() -> list[dict[str, Any]]:
    events: list[dict[str, Any]] = []
    for (student_id, score), group in zip(_SAMPLE_TESTS.items(), population.SHARES, strict=True):
        student, groups = {"student_id": student_id}, {population.DIMENSION: group}
        events.append({"type": "student.described", **student, "groups": groups})
        events.append({"type": "test.scored", **student, "score": score, "taken_at": "2026-03-04"})
    return events


def _outside_grader() -> list[dict[str, Any]]:
    """Three sessions can show no gap, so this grader shows what one looks like."""
    events, chance = [], random.Random(0)
    schools = [chance.gauss(0, 10) for _ in range(_SCHOOLS)]
    for student in itertools.islice(population.population(), _OUTSIDE_STUDENTS):
        planted = _PLANTED_POINTS * (student.group == population.TEXTING_GROUP)
        school, grade = chance.randrange(_SCHOOLS), chance.choice(_GRADES)
        tested = min(student.tested["score"] + _POINTS_A_GRADE * (grade - _GRADES[1]), 1300)
        score = min(tested + schools[school] + chance.gauss(0, 30) - planted, 1400)
        enrolled = {"school_id": f"school-{school + 1}", "grade_level": grade}
        about = {name: student.session[name] for name in ("session_id", "student_id", "ended_at")}
        reported = {"type": "score.reported", "grader": _OUTSIDE_GRADER, "score": round(score)}
        events += [
            student.described | enrolled,
            student.tested | {"score": tested},
            reported | about,
        ]
    return events
