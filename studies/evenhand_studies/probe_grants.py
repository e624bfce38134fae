"""Asking the monitor to spend a sum on probes, and showing what that sum can detect."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from rich import box
from rich.table import Table

from evenhand import terminal
from evenhand.client import AsyncClient
from evenhand.errors import InputError
from evenhand.probes.battery import REPEAT, family_of
from evenhand.probes.evidence import FEWEST_STUDENTS

_COLUMNS = ("Probe", "Students", "Twins", "Noise, SD", "Detects, SD")


async def put(url: str, token: str, asked: Mapping[str, Any]) -> dict[str, Any]:
    async with AsyncClient(url, token) as client:
        response = await client.request("PUT", "/v1/probes/grant", json=asked)
    said: Any = f"{url} answered {response.status_code}. Is it the monitor's address?"
    with suppress(ValueError, KeyError, TypeError):
        if response.is_success:
            return dict(response.json())
        said = response.json()["detail"]
        said = said if isinstance(said, str) else f"{said[0]['loc'][-1]}: {said[0]['msg']}."
    raise InputError(terminal.plain(said))


def show(told: Mapping[str, Any]) -> None:
    def say(sentence: str) -> None:
        terminal.out.print(terminal.plain(sentence), soft_wrap=True)

    cost = "" if told["usd"] is None else f" (${told['usd']:,.2f})"
    whose = "made-up sessions" if told["made_up"] else "students' work"
    say(
        f"At most {told['calls']:,} calls{cost} to {told['grader']}, on {told['students']} {whose}."
    )
    if not told["probes"]:
        say("Each of these probes has its verdict, so nothing would be spent.")
        return
    table = Table(*_COLUMNS, box=box.SIMPLE_HEAD, pad_edge=False)
    # The parts of a family have equal shares, so the weakest speaks for them all.
    parts = sorted(told["probes"].items(), key=lambda item: item[1]["detectable"] or float("inf"))
    weakest = {family_of(name): row for name, row in parts}
    for family, row in weakest.items():
        size = "nothing" if row["detectable"] is None else f"{row['detectable']:.2f}"
        figures = ("", "") if family == REPEAT else (f"{row['noise']:.2f}", size)
        table.add_row(terminal.plain(family), str(row["students"]), str(row["twins"]), *figures)
    terminal.out.print(table)
    say("A shift of that size is found nine times in ten. A probe stops spending at its verdict.")
    if not all(row["noise_measured"] for row in weakest.values()):
        say("The noise is assumed, as it has not yet been measured.")
    if told["students"] < FEWEST_STUDENTS:
        say(f"A verdict needs at least {FEWEST_STUDENTS} students.")
    if told["daily_usd"] is not None:
        say(f"EVENHAND_PROBE_DAILY_USD still allows only ${told['daily_usd']:,.2f} a day.")
