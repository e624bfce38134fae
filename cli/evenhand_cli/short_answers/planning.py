"""Printing the plans of a file of items, pinning them, and registering the items."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from evenhand import terminal
from evenhand.answers.item_files import pins_of, plans_as_yaml, read_items, with_plans
from evenhand.answers.items import Item
from evenhand.answers.plans import Plan
from evenhand.answers.sheets import Row, Sheet
from evenhand.client import AsyncClient
from evenhand.errors import InputError, JudgementError
from evenhand.settings import Settings
from evenhand.spreadsheets.writing import replacing
from evenhand_cli.short_answers.agent import (
    calibrated_plan,
    on_the_teachers_scale,
    opened,
    require_on_the_scale,
    teaching_answers,
)


@dataclass(frozen=True)
class Teaching:
    """A sheet in which the teacher has scored some answers."""

    answers: Path
    teacher: str | None
    most: int


def pinned_items(path: Path) -> dict[str, Item]:
    """The file's items, with the plans that are pinned beside it."""
    items = read_items(path)
    return _pinned(items, pins_of(path)) if pins_of(path).exists() else items


def warn(item: Item, *warnings: str | None) -> None:
    for warning in filter(None, warnings):
        _note(f"Warning: {item.question_id}: {warning}")


def on_the_teachers_scales(items: Mapping[str, Item], rows: Sequence[Row]) -> dict[str, Item]:
    """The items with the top scores that the rows call for. A score off its scale is refused."""
    scaled, by_item = {}, defaultdict(list)
    for row in rows:
        by_item[row.question_id].append(row)
    for question_id, item in items.items():
        scaled[question_id], warning = on_the_teachers_scale(item, by_item[question_id])
        warn(item, warning)
    require_on_the_scale(rows, scaled)
    return scaled


async def print_plans(path: Path, teaching: Teaching | None, settings: Settings) -> None:
    items = pinned_items(path)
    plans, faults = await _plans(items, teaching, settings)
    if plans:
        print(plans_as_yaml(items, plans), end="")
    _refuse(faults)


async def pin_plans(path: Path, edited: Path | None, settings: Settings) -> None:
    """Pins the edited plans, or else all as they now are. Nothing is pinned unless all pass."""
    items = pinned_items(path)
    if edited:
        items = _pinned(items, edited)
        items = {question_id: item for question_id, item in items.items() if item.plan}
    plans, faults = await _plans(items, None, settings)
    _refuse(faults)
    with replacing(pins_of(path)) as file:
        file.write(plans_as_yaml(items, plans).encode())
    terminal.out.print(f"{len(plans)} pinned in {pins_of(path)}", soft_wrap=True)


async def register_items(path: Path, url: str, token: str) -> None:
    items = pinned_items(path)
    async with AsyncClient(url, token) as api:
        for question_id, item in items.items():
            fields = item.model_dump(mode="json", exclude_defaults=True)
            await api.json("PUT", f"/v1/items/{quote(question_id, safe='')}", json=fields)
    terminal.out.print(f"{len(items)} registered")


def _pinned(items: Mapping[str, Item], plans: Path) -> dict[str, Item]:
    pinned, changed = with_plans(items, plans)
    for question_id in changed:
        _note(f"Warning: {question_id} has changed since its plan in {plans} was made.")
    return pinned


async def _plans(
    items: Mapping[str, Item], teaching: Teaching | None, settings: Settings
) -> tuple[dict[str, Plan], list[str]]:
    rows = Sheet.read(teaching.answers, items, teaching.teacher).rows if teaching else []
    if teaching and all(row.teacher_score is None for row in rows):
        raise InputError(f"{teaching.answers} has no teacher's scores. Name them with --teacher.")
    items = on_the_teachers_scales(items, rows)
    plans, faults = {}, []
    async with opened(settings) as agent:
        with terminal.progress() as progress:
            for question_id, item in progress.track(items.items(), description="Planning"):
                its_rows = [row for row in rows if row.question_id == question_id]
                scored = teaching_answers(item, its_rows, teaching.most if teaching else 0)
                try:
                    plans[question_id] = await calibrated_plan(agent, item, scored)
                except JudgementError as error:
                    faults.append(f"{question_id}: {error}.")
                else:
                    warn(item, *plans[question_id].warnings)
    return plans, faults


def _note(text: str) -> None:
    terminal.notes.print(terminal.plain(text), style="yellow")


def _refuse(faults: list[str]) -> None:
    if faults:
        raise InputError("\n  ".join(map(terminal.plain, faults)))
