"""Sending a study's figures to the monitor."""

import json
from pathlib import Path

from evenhand.client import AsyncClient
from evenhand.errors import InputError
from evenhand.events.study_results import StudyResult
from evenhand_cli.terminal import notes


async def send(result: StudyResult, url: str, token: str) -> None:
    async with AsyncClient(url, token) as client:
        answer = await client.json("POST", "/v1/studies", content=result.model_dump_json())
    said = f"Published to {url}: {answer['published']} of {len(result.runs)} runs."
    older = answer["published"] < len(result.runs)
    notes.print(f"{said} The monitor has newer ones." if older else said)


def saved_in(path: Path) -> StudyResult:
    """From a study's report.json, or its folder."""
    path = path / "report.json" if path.is_dir() else path
    try:
        return StudyResult.model_validate(json.loads(path.read_bytes())["publication"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"{path} is not a study's report.json with figures to publish.") from None
