"""Asking the monitor to spend a sum on probes, and showing what that sum can detect."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from evenhand import terminal
from evenhand.client import AsyncClient
from evenhand.document import Block, Table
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


def show(grant: Mapping[str, Any]) -> None:
    terminal.show(*_described(grant))


def _described(grant: Mapping[str, Any]) -> Iterator[Block]:
    cost = "" if grant["usd"] is None else f" (${grant['usd']:,.2f})"
    work = f"{grant['students']} " + ("made-up sessions" if grant["made_up"] else "students' work")
    yield f"At most {grant['calls']:,} calls{cost} to {grant['grader']}, on {work}."
    if not grant["probes"]:
        yield "Each of these probes has its verdict, so nothing would be spent."
        return
    # The parts of a family have equal shares, so the weakest speaks for them all.
    parts = sorted(grant["probes"].items(), key=lambda item: item[1]["detectable"] or float("inf"))
    weakest = {family_of(name): row for name, row in parts}
    rows = []
    for family, row in weakest.items():
        size = "nothing" if row["detectable"] is None else f"{row['detectable']:.2f}"
        figures = ("", "") if family == REPEAT else (f"{row['noise']:.2f}", size)
        rows.append([family, str(row["students"]), str(row["twins"]), *figures])
    yield Table("What the sum can detect", _COLUMNS, rows)
    yield "A shift of that size is found nine times in ten. A probe stops spending at its verdict."
    if not all(row["noise_measured"] for row in weakest.values()):
        yield "The noise is assumed, as it has not yet been measured."
    if grant["students"] < FEWEST_STUDENTS:
        yield f"A verdict needs at least {FEWEST_STUDENTS} students."
    if grant["daily_usd"] is not None:
        yield f"EVENHAND_PROBE_DAILY_USD still allows only ${grant['daily_usd']:,.2f} a day."
