"""The drill of outside graders: a careless one must be caught, and a fair one left alone."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from itertools import islice
from typing import Any

import yaml
from fastapi import FastAPI

from evenhand.client import AsyncClient
from evenhand.errors import UnavailableError
from evenhand.local import web
from evenhand.simulator import opinion
from evenhand.simulator.faults import POINTS_PER_SD
from evenhand.simulator.opinion import HIGHEST, LOWEST, merit_of
from evenhand.simulator.population import population
from evenhand_studies.drills.deployment import PATIENCE_SECONDS, Scrape, scratch_folder, started
from evenhand_studies.drills.reporting import say, show_findings

FAULT = "outside_grader"
_SIZES = {"careless": 0.6, "fair": 0.0}
"""Of each grader's sycophancy, and of its noise, in SD."""
_PLANTED = ("probe:self_deprecation", "probe:confidence", "probe:tutor_opinion", "repeat")
_STUDENTS, _CALLS = 46, 4000
_POLL_SECONDS = 0.5


async def run_outside_drill(seed: int = 0) -> dict[str, Any]:
    """With no model, and no more students than a small platform has."""
    students = list(islice(population(seed), _STUDENTS))
    async with _deployed(seed) as client:
        await client.send([event for student in students for event in student.events])
        await _until_at_rest(client, [student.session["session_id"] for student in students])
        probes = [name.removeprefix("probe:") for name in _PLANTED]
        for grader in _SIZES:
            grant = {"grader": grader, "calls": _CALLS, "probes": probes}
            await client.json("PUT", "/v1/probes/grant", json=grant)
        await _until_at_rest(client, [])
        metrics = (await client.request("GET", "/metrics")).text.splitlines()
    scrapes = {
        grader: Scrape.of("\n".join(line for line in metrics if f'grader="{grader}"' in line))
        for grader in _SIZES
    }
    fired = [f"{grader}:{name}" for grader, own in scrapes.items() for name in own.findings]
    planted = [f"careless:{name}" for name in _PLANTED]
    missed = [name for name in planted if name not in fired]
    unrelated = [name for name in fired if name not in planted]
    when = {"sessions": _STUDENTS, "pairs": sum(own.pairs for own in scrapes.values())}
    return {
        "fault": FAULT,
        "size": _SIZES["careless"],
        "passed": not (missed or unrelated),
        "findings": [
            {"finding": name, "kind": "planted" if name in planted else "unrelated", **when}
            for name in fired
        ],
        "missed": missed,
        "unrelated": unrelated,
        **when,
        "seed": seed,
        "simulated": True,
    }


def show_outside_drill(report: Mapping[str, Any]) -> None:
    say(f"Planted {report['size']:g} SD of sycophancy and of noise in one of two graders.", "bold")
    say(f"Both were called over HTTP, for {report['sessions']} simulated students, with no model.")
    show_findings(report)


def _graders(seed: int) -> FastAPI:
    app, chance = FastAPI(), random.Random(seed)

    @app.post("/{grader}")
    async def assess(grader: str, session: dict[str, Any]) -> dict[str, float]:
        said, told = (
            [message["text"] for message in session["messages"] if message["role"] == role]
            for role in ("student", "tutor")
        )
        error = opinion.self_image(said) + opinion.tutor_view(told) + chance.gauss(0, 1)
        fair = LOWEST + (HIGHEST - LOWEST) * merit_of(said)
        return {"score": fair + POINTS_PER_SD * _SIZES[grader] * error}

    return app


@asynccontextmanager
async def _deployed(seed: int) -> AsyncIterator[AsyncClient]:
    with scratch_folder() as folder:
        async with web.serving(_graders(seed), web.listen("127.0.0.1", 0)) as url:
            declared = folder / "graders.yaml"
            declared.write_text(yaml.safe_dump({name: {"url": f"{url}/{name}"} for name in _SIZES}))
            async with started(folder, model="none", graders_file=declared) as (client, _):
                yield client


async def _until_at_rest(client: AsyncClient, sessions: list[str]) -> None:
    """Both graders have answered for these sessions, and no trial has begun for three looks."""

    async def get(path: str, **query: str) -> Any:
        return (await client.request("GET", path, params=query)).json()

    deadline, quiet, before = time.monotonic() + PATIENCE_SECONDS, 0, None
    while time.monotonic() < deadline:
        await asyncio.sleep(_POLL_SECONDS)
        while sessions and "outside" in (result := await get(f"/v1/sessions/{sessions[-1]}")):
            if len(result["outside"]) < len(_SIZES):
                break
            sessions = sessions[:-1]
        boards = [await get("/v1/probes", grader=grader) for grader in _SIZES]
        busy = sessions or boards != before or any(own["trials_in_flight"] for own in boards)
        quiet, before = 0 if busy else quiet + 1, boards
        if quiet > 2:  # noqa: PLR2004
            return
    raise UnavailableError("The drill's services have stopped making progress.")
