"""Checking the broker, the store, failing work and the model, and saying what to fix."""

import json
from dataclasses import asdict

from rich.text import Text

from evenhand.errors import EvenhandError
from evenhand.settings import Settings
from evenhand.terminal import out, plain
from evenhand_cli.operating.doctor import broker, model
from evenhand_cli.operating.doctor.checks import Finding, store_findings, work_findings

_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


async def examine(settings: Settings, nats_monitor: str | None, *, as_json: bool) -> bool:
    """True unless something must be fixed. A part that cannot be reached hides no other."""
    parts = {
        "broker": broker.findings(settings, nats_monitor),
        "store": store_findings(settings),
        "work": work_findings(settings),
        "model": model.findings(settings),
    }
    found: list[tuple[str, Finding]] = []
    for part, findings in parts.items():
        try:
            async for finding in findings:
                found.append((part, finding))  # noqa: PERF401 (those before an error are kept)
        except EvenhandError as error:
            found.append((part, Finding("problem", str(error))))
    healthy = all(finding.level != "problem" for _, finding in found)
    if as_json:
        checks = [{"part": part, **asdict(finding)} for part, finding in found]
        out.print(json.dumps({"healthy": healthy, "checks": checks}), soft_wrap=True)
        return healthy
    for part, finding in found:
        level = (f"{finding.level:<9}", _COLOURS[finding.level])
        out.print(Text.assemble(level, f"{part:<8}{plain(finding.said)}"), soft_wrap=True)
        if finding.fix:
            out.print(f"{'':17}{finding.fix}", style="dim", soft_wrap=True)
    return healthy
