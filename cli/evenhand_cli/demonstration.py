"""The demo: made-up sessions through the real services."""

import asyncio
from typing import Any

from rich.table import Table

from evenhand import logs, samples
from evenhand.errors import SetupError
from evenhand.settings import Settings
from evenhand_cli import serving, terminal
from evenhand_cli.api import connected
from evenhand_cli.one_machine import everything
from evenhand_cli.terminal import out

_DESCRIBED = {
    "sample-1": ("Black", 1120),
    "sample-2": ("White", 860),
    "sample-3": ("Hispanic or Latine", 1040),
}


async def demonstrate(settings: Settings, *, stay: bool) -> None:
    logs.configure("WARNING")
    tokens, made = serving.tokens_for(settings)
    if tokens.token is None:
        raise SetupError("The demo needs EVENHAND_TOKEN, or no tokens configured at all.")
    with serving.listener_for(settings) as listener:
        async with everything(settings, tokens, listener) as running:
            stopped = asyncio.create_task(running.wait())
            shown = asyncio.create_task(_show(running.url, tokens.token.get_secret_value()))
            await asyncio.wait((stopped, shown), return_when=asyncio.FIRST_COMPLETED)
            if not shown.cancel():
                shown.result()
                out.print()
                serving.show_addresses(running.url, made)
                if stay:
                    out.print("Press Ctrl-C to stop.")
                else:
                    out.print("The demo is over. With --stay, these addresses stay open.")
                    running.stop()
            await stopped


async def _show(url: str, token: str) -> None:
    sessions = samples.sessions()
    async with connected(url, token) as api:
        await api.send([*_students(), *sessions])
        out.print(f"\nAssessing {len(sessions)} made-up sessions.\n", style="bold")
        async for result in api.results([session["session_id"] for session in sessions]):
            terminal.show_result(result)
        while (report := await api.json("GET", "/v1/fairness"))["rows"] < len(sessions):  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    table = Table("By", "Group", "Students", "Verdict", title="Fairness")
    for by, dimension in report["by"].items():
        for name, group in dimension["groups"].items():
            table.add_row(by, name, str(group["students"]), group["verdict"].replace("_", " "))
    out.print(table)


def _students() -> list[dict[str, Any]]:
    events: list[dict[str, Any]] = []
    for student_id, (race, score) in _DESCRIBED.items():
        student = {"student_id": student_id}
        events.append({"type": "student.described", **student, "groups": {"race": race}})
        events.append({"type": "test.scored", **student, "score": score, "taken_at": "2026-03-04"})
    return events
