"""Asking the running monitor about its findings and incidents, and printing what it says."""

import asyncio
import getpass
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand import terminal
from evenhand.auditing import explanations, incident_wording
from evenhand.client import AsyncClient
from evenhand.document import Block, Bullets, Note, Section
from evenhand.errors import InputError
from evenhand_cli import connections


@dataclass(frozen=True)
class Monitor:
    url: str | None
    data: Path | None
    as_json: bool = False

    def explain(self, grader: str) -> None:
        found = self._ask("GET", "/v1/explanations", params={"grader": grader})
        if self._printed_as_json(found):
            return
        terminal.show(*_explanations(found, grader))

    def list(self, *, only_open: bool) -> None:
        found = self._ask("GET", "/v1/incidents", params={"open": True} if only_open else {})
        if self._printed_as_json(found):
            return
        incidents: list[Block] = [
            Section(
                incident_wording.title(own),
                [incident_wording.status(own), incident_wording.next_line(own)],
            )
            for own in found["incidents"]
        ]
        terminal.show(*incidents or [f"There is no {'open ' * only_open}incident."])

    def show(self, number: int) -> None:
        own = self._ask("GET", f"/v1/incidents/{number}")
        if self._printed_as_json(own):
            return
        explained = incident_wording.explanation(own)
        source = Section("Where it comes from", [Bullets(explained)]) if explained else None
        terminal.show(incident_wording.section(own), source)

    def add(self, number: int, route: str, who: str | None, text: str | None = None) -> None:
        said = {"who": who or _login(), "text": text and text.encode(errors="replace").decode()}
        own = self._ask("POST", f"/v1/incidents/{number}/{route}", content=json.dumps(said))
        done = Bullets(incident_wording.log(own))
        terminal.show(Section(incident_wording.title(own), [done, incident_wording.next_line(own)]))

    def _printed_as_json(self, found: Any) -> bool:
        if self.as_json:
            print(json.dumps(found, indent=2))
        return self.as_json

    def _ask(self, method: str, path: str, **options: Any) -> Any:
        async def ask() -> Any:
            async with AsyncClient(*connections.credentials(self.url, self.data)) as client:
                return await client.json(method, path, **options)

        return asyncio.run(ask())


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise InputError("Say who you are with --as NAME.") from None


def _explanations(found: Any, grader: str) -> Iterator[Block]:
    for own in found["explanations"]:
        yield explanations.section(own, found["reference_sd"])
        if own["incident"]:
            yield f"This is incident {own['incident']}: see `evenhand incidents`."
    if not found["explanations"]:
        yield Note(
            "unknown",
            f"Nothing to explain: no group is found to be under-scored by {grader}.",
            [f"That is no proof of fairness: {found['used']:,} sessions were compared."],
        )
    yield Note("warn", blocks=found["notes"])
