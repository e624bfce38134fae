"""Asking the running monitor about its findings and incidents, and printing what it says."""

import asyncio
import getpass
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.auditing import explanations, incident_wording
from evenhand.client import AsyncClient
from evenhand.errors import InputError
from evenhand.terminal import out, plain
from evenhand_cli import connections


@dataclass(frozen=True)
class Monitor:
    url: str | None
    data: Path | None
    as_json: bool = False

    def explain(self, grader: str) -> None:
        found = self._ask("GET", "/v1/explanations", params={"grader": grader})
        if self._printed(found):
            return
        for own in found["explanations"]:
            said = explanations.sentences(own, found["reference_sd"])
            if own["incident"]:
                said.append(f"This is incident {own['incident']}: see `evenhand incidents`.")
            _say(explanations.title(own), said)
        if not found["explanations"]:
            _say(
                f"Nothing to explain: no group is found to be under-scored by {grader}.",
                [f"That is no proof of fairness: {found['used']:,} sessions were compared."],
            )
        for note in found["notes"]:
            out.print(plain(f"Note: {note}"), style="yellow", soft_wrap=True)

    def list(self, *, only_open: bool) -> None:
        found = self._ask("GET", "/v1/incidents", params={"open": True} if only_open else {})
        if self._printed(found):
            return
        for own in found["incidents"]:
            _say(incident_wording.title(own), [incident_wording.state(own)])
        if not found["incidents"]:
            out.print(f"There is no {'open ' * only_open}incident.")

    def show(self, number: int) -> None:
        own = self._ask("GET", f"/v1/incidents/{number}")
        if self._printed(own):
            return
        _say(incident_wording.title(own), incident_wording.summary(own))
        if explained := own["explanation"]:
            said = explanations.sentences(explained, own["evidence"]["reference_sd"])
            _say(explanations.title(explained), said)
        _say("Log", incident_wording.log(own))

    def add(self, number: int, route: str, who: str | None, text: str | None = None) -> None:
        said = {"who": who or _login(), "text": text and text.encode(errors="replace").decode()}
        own = self._ask("POST", f"/v1/incidents/{number}/{route}", content=json.dumps(said))
        _say(incident_wording.title(own), incident_wording.log(own))

    def _printed(self, found: Any) -> bool:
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


def _say(title: str, lines: Iterable[str]) -> None:
    out.print(plain(title), style="bold", soft_wrap=True)
    for line in lines:
        out.print(f"  {plain(line)}", soft_wrap=True)
