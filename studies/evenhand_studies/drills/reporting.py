"""What every drill prints: what fired, and whether it passed."""

from collections.abc import Mapping
from typing import Any

from evenhand import terminal


def say(text: str, style: str | None = None) -> None:
    terminal.out.print(text, style=style, soft_wrap=True)


def show_findings(report: Mapping[str, Any]) -> None:
    for row in report["findings"]:
        style = {"planted": "green", "unrelated": "red"}.get(row["kind"])
        say(f"  {row['finding']} fired after {row['sessions']} sessions ({row['kind']})", style)
    for name in report["missed"]:
        say(f"  {name} did not fire", "red")
    if not report["findings"]:
        say("  Nothing fired.")
    say("Passed." if report["passed"] else "Failed.", "green" if report["passed"] else "red")
