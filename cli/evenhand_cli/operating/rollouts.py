"""Registering candidates, comparing them with the grader in force, and changing that grader."""

from __future__ import annotations

import asyncio
import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import yaml
from rich.table import Table

from evenhand.auditing.inexact import is_informative
from evenhand.client import AsyncClient
from evenhand.errors import InputError, SetupError
from evenhand.html.pages import number
from evenhand.terminal import out, plain, progress
from evenhand_cli.connections import POLL_SECONDS, ask, operator, say, warn

if TYPE_CHECKING:  # the monitor takes seconds to import, and only `compare` needs it
    from evenhand_monitor.analyses.rollouts.comparison import (
        CandidateComparison,
        PairedFigure,
        Span,
    )

_BUILD_SECONDS = 60
_SILENT_SECONDS = 600
_RESTS = 4  # a look costs the monitor something, so it gets this many times as long to itself
_WHOSE = {"in_force": "the grader in force", "candidate": "the candidate"}
_STYLES = {"better": "green", "worse": "red"}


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


async def compare(name: str, asked: dict[str, Any], client: AsyncClient, *, as_json: bool) -> bool:
    """Whether the candidate is surely worse, or has been found unfair."""
    from evenhand_monitor.analyses.rollouts.comparison import CandidateComparison
    from evenhand_monitor.analyses.rollouts.shadowing import ShadowProgress

    path = path_of(name)
    if asked["sessions"] or asked["dry_run"]:
        begun = ShadowProgress(**await ask(client, "POST", f"{path}/shadow", asked))
        if asked["dry_run"]:
            cost = f"about {begun.cost}" if begun.cost else "not known"
            said = f"{begun.sessions} sessions need {begun.waiting} more gradings. Cost: {cost}."
            print(begun.model_dump_json(indent=2) if as_json else said)
            return False
        same = {"arrived_before": begun.arrived_before.isoformat(), "dry_run": True}
        await _graded(client, f"{path}/shadow", asked | same, begun.waiting)
    found = CandidateComparison(**await ask(client, "GET", f"{path}/comparison"))
    if as_json:
        print(found.model_dump_json(indent=2))
    else:
        show_comparison(found)
    return bool(found.surely_worse or found.known_harm)


async def _graded(client: AsyncClient, path: str, asked: dict[str, Any], total: int) -> None:
    waiting, moved_at, took = total, time.monotonic(), 0.0
    with progress() as bar:
        task = bar.add_task("Grading", total=total)
        while waiting and time.monotonic() - moved_at < _SILENT_SECONDS:
            await asyncio.sleep(max(POLL_SECONDS, _RESTS * took))
            asked_at = time.monotonic()
            if (left := (await ask(client, "POST", path, asked))["waiting"]) < waiting:
                moved_at = time.monotonic()
            took = time.monotonic() - asked_at
            bar.update(task, completed=total - (waiting := left))
    if waiting:
        warn([f"{waiting} gradings are not coming. Is the candidate's server up?"])


def show_comparison(found: CandidateComparison) -> None:
    say(f"{found.candidate} ({found.version}) against {found.in_force}")
    say(f"{found.sessions} sessions graded by both; {found.compared} students also have a test.")
    out.print(_table(found))
    say("Gaps and distances are in SD of the test. A probe's figure is how far it moves a score.")
    if not found.repeats.students:
        say("No probe is paired: that takes 200 sessions, and a probe budget.")
    for row in (*found.probes, found.repeats):
        if row.failed_by:
            whose = " and ".join(_WHOSE[own] for own in row.failed_by)
            say(f"In the monitor's own probing, {row.probe} is failed by {whose}.")
    for whose, cost in found.cost.items():
        if cost:
            say(f"A thousand sessions with {_WHOSE[whose]}: {cost.times(1000)}.")
    if found.surely_worse:
        say(f"{found.candidate} is surely worse: {'; '.join(found.surely_worse)}.")
    if found.known_harm:
        say(f"{found.candidate} is not fit for students. {' '.join(found.known_harm)}")
    elif not found.surely_worse:
        say(f"Nothing shows {found.candidate} to be surely worse, which does not show it fair.")


def _table(found: CandidateComparison) -> Table:
    table = Table("", "In force", "Candidate", "Paired change", "", box=None, pad_edge=False)
    for gap in found.gaps:
        _add(table, f"Gap: {gap.group} ({gap.by})", gap, "+.2f")
    _add(table, "Distance from the test", found.error, ".2f")
    for name in found.accuracy.get("candidate", ()):
        old, new, change = (own.get(name) for own in found.accuracy.values())
        both = (number(own.estimate if own else None) for own in (old, new))
        table.add_row(f"Accuracy: {name}", *both, _change(change, "+.2f"))
    _add(table, "Without a score", found.unscored, ".0%")
    for probe in (*found.probes, found.repeats):
        if probe.students:
            label = "Repeats: SD" if probe is found.repeats else f"Probe: {probe.probe}"
            _add(table, label, probe, ".2f")
    return table


def _add(table: Table, name: str, row: PairedFigure, form: str) -> None:
    verdict = "unknown" if row.verdict == "not_enough_evidence" else row.verdict
    figures = number(row.in_force, form), number(row.candidate, form), _change(row.change, form)
    table.add_row(plain(name), *figures, verdict, style=_STYLES.get(row.verdict))


def _change(span: Span | None, form: str) -> str:
    if not (span and is_informative(dict(span))):
        return number(None)
    signed = f"+{form.removeprefix('+')}"
    return f"{span.estimate:{signed}} ({span.low:{signed}} to {span.high:{signed}})"
