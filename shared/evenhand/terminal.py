"""Writing to a terminal. Users' text is shown as text, never as markup or control codes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID
from rich.status import Status
from rich.table import Table
from rich.text import Text
from typing_extensions import override

from evenhand import document
from evenhand.errors import InputError
from evenhand.html.verdicts import tone, wording

# With those that turn the direction of writing, by which text can be made to read as other text.
_CODES = "\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069"
_CODE = re.compile(f"[{_CODES}]+")
_CONTROL = re.compile(f"[\t\n{_CODES}]+")
_COLOURS = {"graded": "green", "held": "yellow", "unscored": "red"}
_TONES = {"bad": "red", "warn": "yellow", "good": "green", "unknown": "dim"}
_BEFORE_AN_INTERVAL = re.compile(r" (?=\([+-]?\d[^()]* to )")
_UNWRAPPED = 400
_MOST_QUOTES = 6
_MOST_PROBLEMS = 20
_LONGEST_QUOTE = 110


def plain(text: object) -> str:
    """On one line, and with no control code."""
    return _CONTROL.sub(" ", str(text))


def harmless(text: str) -> str:
    """With its lines and tabs, and no other control code."""
    return _CODE.sub(" ", text)


class _HarmlessConsole(Console):
    """So that no caller can forget."""

    @override
    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(harmless(text), **options)


out = _HarmlessConsole(markup=False, emoji=False, highlight=False)
notes = _HarmlessConsole(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


class _Progress(Progress):
    def __init__(self, seconds_between_lines: float) -> None:
        super().__init__(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=notes,
            transient=True,
            redirect_stdout=out.is_terminal,
            disable=not notes.is_terminal,
        )
        self._between, self._said_at = seconds_between_lines, self.get_time()

    @override
    def advance(self, task_id: TaskID, advance: float = 1) -> None:
        self.update(task_id, advance=advance)

    @override
    def update(self, task_id: TaskID, **changes: Any) -> None:
        super().update(task_id, **changes)
        if self.disable and self.get_time() - self._said_at >= self._between:
            self._said_at, task = self.get_time(), self._tasks[task_id]
            notes.print(f"{task.description}: {task.completed:,.0f} of {task.total or 0:,.0f}")


def progress(seconds_between_lines: float = 30) -> Progress:
    """A bar on standard error, or a line now and then if that is a log or a notebook."""
    return _Progress(seconds_between_lines)


def working(on: str) -> Status:
    """A spinner on standard error, for work whose steps cannot be counted. Print after it ends."""
    return notes.status(on)


def show(*blocks: document.Block | document.Document) -> None:
    """Print a document, or parts of one. In a file or a pipe, no line is wrapped."""
    console = out if out.is_terminal else Console(width=_UNWRAPPED)
    for place, line in enumerate(_lines(blocks, console.width)):
        if place or line:
            console.print(line, soft_wrap=isinstance(line, Text) and not console.is_terminal)


def _lines(  # noqa: C901
    blocks: Iterable[document.Block | document.Document], width: int, style: str = ""
) -> Iterator[Text | Table]:
    for block in blocks:
        match block:
            case document.Document():
                yield from _lines(
                    [*block.summary, "", document.Aside(block.subtitle), *block.sections], width
                )
            case str(text) | document.Quotation(text):
                yield Text(plain(text), style)
            case document.Aside(text):
                yield Text(plain(text), "dim")
            case document.Bullets(sentences):
                yield from _lines([f"- {sentence}" for sentence in sentences], width, style)
            case document.Tiles(pairs) | document.Glossary(pairs):
                yield Text(plain("; ".join(f"{name}: {value}" for name, value in pairs)), style)
            case document.Note():
                colour = "" if block.tone == "unknown" else _TONES.get(block.tone, "")
                if block.title:
                    yield from (Text(), Text(plain(block.title), f"bold {colour}"))
                yield from _lines(block.blocks, width, "" if block.title else colour)
            case document.Table():
                if block.rows:
                    yield from (Text(), Text(plain(block.caption), "bold"), _table(block, width))
                yield from _lines(block.remarks, width)
            case document.Section(folded=False):
                yield from (Text(), Text(plain(block.title), "bold underline"))
                yield from _lines(block.blocks, width)
            case document.SideBySide():
                yield from _lines(block.blocks, width)


def _table(table: document.Table, width: int) -> Table:
    columns = list(zip(table.columns, *table.rows, strict=True))
    tight = sum(max(map(len, column)) + 2 for column in columns) - 2 > width
    if tight:
        columns = [column for column in columns if column[0] != table.optional_column]
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, (title, *cells) in enumerate(columns):
        figures = place and all(cell[:1] in "+-–<>0123456789" for cell in cells)
        drawn.add_column(
            Text(plain(title)), justify="right" if figures else "left", overflow="fold"
        )
    for row in zip(*(column[1:] for column in columns), strict=True):
        drawn.add_row(*(_cell(cell, tight=tight) for cell in row))
    return drawn


def _cell(cell: str, *, tight: bool) -> Text:
    if isinstance(cell, document.Verdict):
        return Text(plain(wording(cell)), _TONES[tone(cell)])
    # Short of room, an interval goes under its estimate and is not broken in the middle.
    return Text(_BEFORE_AN_INTERVAL.sub("\n", plain(cell)) if tight else plain(cell))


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
        marks = [result.get("level") or ("no level" if result.get("no_level_because") else None)]
        marks += [None if result.get("calibrated") else "uncalibrated"]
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
