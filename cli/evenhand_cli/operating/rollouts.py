"""Registering candidates, and changing the grader in force."""

import asyncio
import json
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml

from evenhand.client import AsyncClient
from evenhand.errors import InputError, SetupError
from evenhand_cli.operating.remote import POLL_SECONDS, ask, operator, say, warn

_BUILD_SECONDS = 60


def path_of(name: str) -> str:
    if not name.strip(".") or "/" in name:
        raise InputError("A candidate's name is 1 to 64 letters, digits, dots, _ or -.")
    return f"/v1/candidates/{quote(name, safe='', errors='replace')}"


def text_of(file: Path) -> str:
    """Decoded as the grader would decode it, were the file in its settings."""
    content = file.read_bytes()
    try:
        return content.decode(yaml.reader.Reader(content).encoding or "utf-8").lstrip("\ufeff")
    except yaml.YAMLError:
        raise InputError(f"{file} is not text in UTF-8 or UTF-16.") from None


async def add(name: str, given: dict[str, Any], client: AsyncClient) -> None:
    found = await ask(client, "PUT", path_of(name), given)
    deadline = time.monotonic() + _BUILD_SECONDS
    while found["state"] == "starting" and time.monotonic() < deadline:
        await asyncio.sleep(POLL_SECONDS)
        listed = (await ask(client, "GET", "/v1/candidates"))["candidates"]
        found = next(candidate for candidate in listed if candidate["name"] == name)
    if found["state"] == "failing":
        await ask(client, "DELETE", path_of(name))
        raise SetupError(
            f"{name} cannot grade, so it is retired, with its name. {found['problem']}"
        )
    if found["state"] == "starting":
        say(f"{name} is registered, but no grader has built it yet. Is one running?")
        return
    say(f"{name} is in shadow as version {found['version']}.")
    say(
        f"It grades copies of {found['share']:.0%} of students' new sessions. No student sees them."
    )
    say(f"Next: evenhand compare {name}")


async def retire(name: str, client: AsyncClient) -> None:
    if (await ask(client, "DELETE", path_of(name)))["state"] == "in_force":
        raise InputError(f"{name} is in force. `evenhand rollback` takes it out of service.")
    say(f"{name} is retired.")


async def show(client: AsyncClient, *, as_json: bool) -> None:
    found = await ask(client, "GET", "/v1/rollouts") | await ask(client, "GET", "/v1/candidates")
    if as_json:
        print(json.dumps(found, indent=2))
        return
    _say_in_force(found)
    for own in found["candidates"]:
        said = own["state"].replace("_", " "), own["version"], own["problem"]
        say(f"{own['name']}: {'; '.join(filter(None, said))}")
    for entry in found["log"]:
        done = "promoted" if entry["action"] == "promote" else "rolled back to"
        why = entry["reason"], entry["overridden"] and f"overriding: {entry['overridden']}"
        what = f"{entry['who'] or 'someone'} {done} {entry['name']}"
        say(f"{entry['at'][:16].replace('T', ' ')} UTC  {'; '.join(filter(None, (what, *why)))}")


async def promote(name: str, reason: str | None, override: str | None, client: AsyncClient) -> None:
    asked = {"name": name, "reason": reason, "override": override, "who": operator()}
    _say_in_force(await ask(client, "POST", "/v1/rollouts/promote", asked))


async def roll_back(reason: str | None, client: AsyncClient) -> None:
    leaving = (await ask(client, "GET", "/v1/rollouts"))["name"]
    asked = {"leaving": leaving, "reason": reason, "who": operator()}
    _say_in_force(await ask(client, "POST", "/v1/rollouts/rollback", asked))


def _say_in_force(found: dict[str, Any]) -> None:
    say(f"In force: {found['name']}, version {found['version'] or 'not yet known'}.")
    if found["changed"] and (old := found["log"][-1]["replaced"]):
        say(f"Every replica follows from its next session. Scores from {old} stand until regraded.")
    warn(found["warnings"])
