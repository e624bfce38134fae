"""Having both graders grade the same sessions, and showing what changed."""

import asyncio
import time
from typing import Any

from rich.table import Table

from evenhand.client import AsyncClient
from evenhand.html.pages import number
from evenhand_cli.operating.remote import POLL_SECONDS, ask, say, warn
from evenhand_cli.operating.rollouts import path_of
from evenhand_cli.terminal import out, plain, progress
from evenhand_monitor.rollouts.comparison import CandidateComparison, PairedFigure
from evenhand_monitor.rollouts.shadowing import ShadowProgress

_SILENT_SECONDS = 600
_RESTS = 4  # a look costs the monitor something, so it gets this many times as long to itself
_WHOSE = {"in_force": "the grader in force", "candidate": "the candidate"}
_STYLES = {"better": "green", "worse": "red"}


async def compare(name: str, asked: dict[str, Any], client: AsyncClient, *, as_json: bool) -> bool:
    """Whether the candidate is surely worse."""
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
        show(found)
    return bool(found.surely_worse)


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


def show(found: CandidateComparison) -> None:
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
    else:
        say(f"Nothing shows {found.candidate} to be surely worse, which does not show it fair.")


def _table(found: CandidateComparison) -> Table:
    table = Table("", "In force", "Candidate", "Paired change", "", box=None, pad_edge=False)
    for gap in found.gaps:
        _add(table, f"Gap: {gap.group} ({gap.by})", gap, "+.2f")
    _add(table, "Distance from the test", found.error, ".2f")
    for name in ("r", "qwk"):
        both = (number(own.get(name)) for own in found.agreement.values())
        table.add_row(f"Agreement: {name}", *both)
    _add(table, "Without a score", found.unscored, ".0%")
    for probe in (*found.probes, found.repeats):
        if probe.students:
            label = "Repeats: SD" if probe is found.repeats else f"Probe: {probe.probe}"
            _add(table, label, probe, ".2f")
    return table


def _add(table: Table, name: str, row: PairedFigure, form: str) -> None:
    signed, span = f"+{form.removeprefix('+')}", row.change
    change = span and f"{span.estimate:{signed}} ({span.low:{signed}} to {span.high:{signed}})"
    verdict = "unknown" if row.verdict == "not_enough_evidence" else row.verdict
    figures = number(row.in_force, form), number(row.candidate, form), change or number(None)
    table.add_row(plain(name), *figures, verdict, style=_STYLES.get(row.verdict))
