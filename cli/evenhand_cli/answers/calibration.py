"""Calibrating an item's thresholds on a few of the answers that the teacher has scored."""

import math
from collections.abc import Mapping, Sequence

from evenhand.answers import thresholds
from evenhand.answers.drafting import top_score
from evenhand.answers.items import Item
from evenhand.answers.plans import MOST_POINTS, Plan
from evenhand.answers.reading import is_blank
from evenhand.answers.sheets import Row
from evenhand.errors import InputError
from evenhand_cli.answers.agent import Agent, as_shown

_FEWEST = 3


def on_the_teachers_scale(item: Item, rows: Sequence[Row]) -> tuple[Item, str | None]:
    """An item that names no top score takes the teacher's highest, if that is above its own.

    Also gives a warning, where the two scales may differ.
    """
    given = [row.teacher_score for row in rows if row.teacher_score is not None]
    if not given or item.top_score or item.plan:
        return item, None
    highest, top = math.ceil(max(given)), top_score(item)
    if top < highest <= MOST_POINTS:
        item, top = item.model_copy(update={"max_score": highest}), highest
    elif top in (highest, 1):
        return item, None
    return item, f"It is scored out of {top}. If the teacher's scale differs, set `max_score`."


def require_on_the_scale(rows: Sequence[Row], items: Mapping[str, Item]) -> None:
    tops = {question_id: top_score(item) for question_id, item in items.items()}
    for row in rows:
        top = tops.get(row.question_id)
        if top and row.teacher_score is not None and not 0 <= row.teacher_score <= top:
            raise InputError(
                f"{row.where}: the teacher's score is {row.teacher_score:g}, but "
                f"{row.question_id!r} is scored from 0 to {top}."
            )


def teaching_answers(item: Item, rows: Sequence[Row], most: int) -> dict[str, float]:
    """The first few different answers with a score. A pinned plan is left as it is."""
    scored: dict[str, float] = {}
    for row in rows:
        if len(scored) < most and row.teacher_score is not None and not is_blank(row.answer):
            scored.setdefault(row.answer, row.teacher_score)
    return scored if len(scored) >= _FEWEST and not item.plan else {}


async def calibrated_plan(agent: Agent, item: Item, scored: Mapping[str, float]) -> Plan:
    """The item's plan, fitted to these answers if that keeps the guide's examples right."""
    planner = agent.planner
    plan = await planner.plan(item)
    if not scored:
        return plan
    examples = await planner.marked(item, plan, [(e.answer, e.score) for e in item.examples])
    marked = await planner.marked(item, plan, [(as_shown(a), s) for a, s in scored.items()])
    # Repeated so often that no gain on the teacher's answers pays for one example lost.
    return thresholds.calibrated(plan, marked + examples * (len(marked) * plan.max_score + 1))
