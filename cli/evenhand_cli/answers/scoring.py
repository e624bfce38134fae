"""Scoring a sheet of answers, and giving each result in the sheet's order."""

import asyncio
import json
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from evenhand.answers.items import Item
from evenhand.answers.plans import Plan
from evenhand.answers.reading import is_blank
from evenhand.answers.results import AnswerAssessment, result
from evenhand.answers.sheets import Row, Sheet, require_writable
from evenhand.answers.sources import FactCheckSettings, sources_of
from evenhand.errors import InputError, JudgementError
from evenhand.settings import Settings
from evenhand_cli import terminal
from evenhand_cli.answers import calibration, summary
from evenhand_cli.answers.agent import Agent, opened
from evenhand_cli.answers.planning import pinned_items, warn
from evenhand_ingest.redaction import Redactor

_LONGEST_ANSWER = 20_000
# Answers in hand take their turns at each criterion together, which suits a prefix cache.
_FEWEST_IN_HAND = 16


@dataclass(frozen=True)
class Job:
    items: Path
    answers: Path
    out: Path | None
    teacher: str | None
    calibrate_on: int
    facts: FactCheckSettings
    as_json: bool
    trace: bool
    fresh: bool
    columns: Mapping[str, str] | None = None


async def score_sheet(job: Job, settings: Settings) -> None:
    """Rows that can be scored are, even if others cannot; those are then reported."""
    items = pinned_items(job.items)
    sheet = Sheet.read(job.answers, items, job.teacher, job.columns)
    unnamed = [replace(r, answer=Redactor(r.names)(r.answer)) if r.names else r for r in sheet.rows]
    sheet = replace(sheet, rows=unnamed)
    if sheet.unread:
        unread = terminal.plain(", ".join(sheet.unread))
        terminal.notes.print(f"Columns not scored (--column QUESTION_ID=HEADER adds one): {unread}")
    if job.out:
        require_writable(job.out, job.items, job.answers)
    by_item: defaultdict[str, list[Row]] = defaultdict(list)
    problems: dict[int, str] = {}
    for place, row in enumerate(sheet.rows):
        if problem := _problem(row, items):
            problems[place] = problem
        else:
            by_item[row.question_id].append(row)
    for question_id, rows in by_item.items():
        items[question_id], warning = calibration.on_the_teachers_scale(items[question_id], rows)
        warn(items[question_id], warning)
    calibration.require_on_the_scale(sheet.rows, items)
    taught = {
        question_id: calibration.teaching_answers(items[question_id], rows, job.calibrate_on)
        for question_id, rows in by_item.items()
    }
    async with (
        opened(settings, sources_of(job.facts), fresh=job.fresh) as agent,
        aclosing(_assessed(agent, items, by_item, taught)) as assessed,
    ):
        results = await _shown_in_order(job, sheet.rows, problems, assessed)
    console = terminal.notes if job.as_json else terminal.out
    used = {(question_id, answer) for question_id, answers in taught.items() for answer in answers}
    summary.show_class(list(zip(sheet.rows, results, strict=True)), used, console)
    if job.out:
        sheet.write(job.out, results)
        console.print(f"\nThe scores are in {job.out}", soft_wrap=True)
    if problems:
        place, problem = next(iter(problems.items()))
        more = f" {len(problems)} rows were not scored." * (len(problems) > 1)
        raise InputError(terminal.plain(f"{sheet.rows[place].where}: {problem}.{more}"))


def _problem(row: Row, items: Mapping[str, Item]) -> str | None:
    if row.question_id not in items:
        return f"there is no item with the question_id {row.question_id!r}"
    if len(row.answer) > _LONGEST_ANSWER:
        return f"the answer is over {_LONGEST_ANSWER} characters"
    return None


async def _shown_in_order(
    job: Job,
    rows: Sequence[Row],
    problems: Mapping[int, str],
    assessed: AsyncIterator[tuple[str, str, AnswerAssessment]],
) -> list[AnswerAssessment]:
    known: dict[tuple[str, str], AnswerAssessment] = {}
    results = []
    with terminal.progress() as progress:
        distinct = {(r.question_id, r.answer) for n, r in enumerate(rows) if n not in problems}
        task = progress.add_task("Scoring", total=len(distinct))
        for place, row in enumerate(rows):
            key = (row.question_id, row.answer)
            if place in problems:
                said = f"Not scored: {problems[place]}."
                known[key] = AnswerAssessment(
                    status="unscored", reason=problems[place], explanation=said
                )
            while key not in known:
                question_id, answer, final = await anext(assessed)
                known[question_id, answer] = final
                progress.advance(task)
            results.append(known[key])
            if job.as_json:
                shown = result(row.answer_id, row.question_id, known[key], trace=job.trace)
                print(json.dumps(shown), flush=True)
            else:
                summary.show_answer(row, known[key], trace=job.trace)
    return results


async def _assessed(
    agent: Agent,
    items: Mapping[str, Item],
    by_item: Mapping[str, Sequence[Row]],
    taught: Mapping[str, Mapping[str, float]],
) -> AsyncGenerator[tuple[str, str, AnswerAssessment]]:
    """Each different answer once, item by item."""
    in_hand = max(_FEWEST_IN_HAND, 4 * agent.scorer.model.gate.places)
    for question_id, rows in by_item.items():
        item, answers = items[question_id], list(dict.fromkeys(row.answer for row in rows))
        plan = None if all(map(is_blank, answers)) else await _plan(agent, item, taught)
        for start in range(0, len(answers), in_hand):
            batch = answers[start : start + in_hand]
            tasks = [asyncio.create_task(agent.assess(item, answer, plan)) for answer in batch]
            try:
                for answer, task in zip(batch, tasks, strict=True):
                    yield question_id, answer, await task
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)


async def _plan(agent: Agent, item: Item, taught: Mapping[str, Mapping[str, float]]) -> Plan | None:
    """None if planning fails: each answer then says why."""
    with suppress(JudgementError):
        plan = await calibration.calibrated_plan(agent, item, taught[item.question_id])
        warn(item, *plan.warnings)
        return plan
    return None
