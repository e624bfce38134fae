"""Writing to a terminal. Users' text is shown as text, never as markup or control codes."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.text import Text

from evenhand.errors import InputError

out = Console(markup=False, emoji=False, highlight=False)
notes = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]+")
_COLOURS = {"graded": "green", "held": "yellow", "unscored": "red"}
_MOST_QUOTES = 6
_MOST_PROBLEMS = 20
_LONGEST_QUOTE = 110


def plain(text: object) -> str:
    return _CONTROL.sub(" ", str(text))


def progress() -> Progress:
    """A progress bar on standard error, which leaves standard output alone."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(
        *columns,
        console=notes,
        transient=True,
        redirect_stdout=out.is_terminal,
        disable=not notes.is_terminal,
    )


def show_result(result: Mapping[str, Any], *, evidence: bool = True) -> None:
    """One session result, as `GET /v1/sessions/{id}` gives it."""
    line = Text.assemble(
        (plain(result["session_id"]), "bold"),
        "  ",
        (result["status"], _COLOURS.get(result["status"], "dim")),
    )
    if result["score"] is not None:
        from evenhand.assessment import scale

        line.append(f"  {scale.current().shown(result['score'])}")
        if interval := result.get("interval"):
            line.append(f" ({interval['low']:.0f} to {interval['high']:.0f})")
        marks = [result.get("level"), None if result.get("calibrated") else "uncalibrated"]
        marks.append("simulated" if result.get("simulated") else None)
        line.append("".join(f", {mark}" for mark in marks if mark))
    elif result["reason"]:
        line.append(f"  {plain(result['reason'])}")
    out.print(line, soft_wrap=True)
    if evidence:
        if result.get("rationale"):
            out.print(f"    {plain(result['rationale'])}", style="dim", soft_wrap=True)
        standing = [seen for seen in result.get("observations", ()) if not seen["struck"]]
        standing.sort(key=lambda seen: not seen["weight"])
        for seen in standing[:_MOST_QUOTES]:
            quote = plain(seen["quote"])[:_LONGEST_QUOTE]
            said = f'    turn {seen["turn"]}, {seen["criterion"]} {_mark(seen)}: "{quote}"'
            out.print(said, style="dim", soft_wrap=True)


def _mark(seen: Mapping[str, Any]) -> str:
    if not seen["weight"]:
        return "copied from the tutor" if seen["copied"] else "could not be checked"
    return f"{seen['shown']:.0%}" + (" by the tutor's answer" if seen["basis"] == "tutor" else "")


def refuse(problems: Sequence[str]) -> None:
    """End the command with one message about the events that could not be used, if any."""
    if problems:
        listed = [plain(problem) for problem in problems[:_MOST_PROBLEMS]]
        if len(problems) == 1:
            raise InputError(listed[0])
        more = [f"and {len(problems) - len(listed)} more"] * (len(problems) > len(listed))
        raise InputError("\n  ".join([f"{len(problems)} events were not used:", *listed, *more]))
