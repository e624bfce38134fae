"""Scoring a sheet of answers, and what a teacher reads of the results."""

import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Collection, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rich.console import Console

from evenhand import terminal
from evenhand.answers.items import Item
from evenhand.answers.plans import Plan
from evenhand.answers.reading import is_blank
from evenhand.answers.results import AnswerAssessment, result
from evenhand.answers.sheets import Row, Sheet, require_writable
from evenhand.errors import InputError, JudgementError
from evenhand.settings import Settings
from evenhand.stats.agreement import agreement
from evenhand.terminal import out, plain
from evenhand_cli.short_answers.agent import (
    Agent,
    calibrated_plan,
    opened,
    teaching_answers,
)
from evenhand_cli.short_answers.planning import on_the_teachers_scales, pinned_items, warn
from evenhand_grader.short_answers.facts import FactCheckSettings, sources_of
from evenhand_ingest.redaction.contacts import Redactor

Scored = Sequence[tuple[Row, AnswerAssessment]]
_COLOURS = {"graded": None, "held": "yellow", "unscored": "red"}
_MOST_MISSED = 10
_LONGEST_ANSWER = 20_000
# Answers in hand take their turns at each criterion together, which suits a prefix cache.
_FEWEST_IN_HAND = 16


def show_answer(row: Row, result: AnswerAssessment, *, trace: bool) -> None:
    line = plain(f"{row.answer_id}  {result.explanation}")
    out.print(line, style=_COLOURS[result.status], soft_wrap=True)
    for stage in result.trace if trace else ():
        out.print(plain(f"    {stage.step:<11}{stage.detail}"), style="dim", soft_wrap=True)


def show_class(scored: Scored, taught: Collection[tuple[str, str]], console: Console) -> None:
    """`taught` holds the question id and text of each answer that calibrated a plan."""
    counts = Counter[str](result.status for _, result in scored)
    flagged = sum(bool(result.flags) for _, result in scored)
    statuses = ", ".join(f"{counts[status]} {status}" for status in _COLOURS)
    lines = ["", f"{len(scored)} answers: {statuses}; {flagged} flagged."]
    if missed := most_missed(scored):
        lines += ["", "Most often missed, among the answers that are not blank:"]
        lines += [
            f"  {times} of {of} ({times / of:.0%})  {question_id}: {text}"
            for times, of, question_id, text in missed[:_MOST_MISSED]
        ]
    if marked := [(row, result) for row, result in scored if row.teacher_score is not None]:
        used = [(row, r) for row, r in marked if (row.question_id, row.answer) in taught]
        fresh = [(row, r) for row, r in marked if (row.question_id, row.answer) not in taught]
        lines += ["", "Agreement with the teacher's scores:"]
        lines += [f"  {_agreement(fresh)}"] * bool(fresh)
        lines += [f"  Used to calibrate, so flattering: {_agreement(used)}"] * bool(used)
    for line in lines:
        console.print(plain(line), soft_wrap=True)


def most_missed(scored: Scored) -> list[tuple[int, int, str, str]]:
    """How often each criterion was missed, of how many, with its question id and its text."""
    outcomes: defaultdict[tuple[str, str], list[bool]] = defaultdict(list)
    texts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row, final in scored:
        for judged in final.criteria if final.status == "graded" else ():
            outcomes[row.question_id, judged.id].append(judged.met)
            texts[row.question_id, judged.id][judged.text] += 1  # a new plan may have restated it
    missed = [
        (met.count(False), len(met), key[0], texts[key].most_common(1)[0][0])
        for key, met in outcomes.items()
        if not all(met)
    ]
    return sorted(missed, key=lambda one: (-one[0] / one[1], -one[0]))


def _agreement(scored: Scored) -> str:
    pairs = [
        (result.score, row.teacher_score)
        for row, result in scored
        if result.score is not None and row.teacher_score is not None
    ]
    if not pairs:
        return f"none of the {len(scored)} answers got a score."
    same = sum(ours == theirs for ours, theirs in pairs)
    lean = sum(ours - theirs for ours, theirs in pairs) / len(pairs)
    kappa = agreement([ours for ours, _ in pairs], [theirs for _, theirs in pairs]).qwk
    said = (
        f"{same} of {len(pairs)} the same ({same / len(pairs):.0%}); quadratic weighted kappa "
        f"{'not defined' if kappa is None else f'{kappa:.2f}'}; mean difference {lean:+.2f} points"
    )
    left_out = len(scored) - len(pairs)
    return f"{said}; {left_out} more got no score." if left_out else f"{said}."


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
    items = on_the_teachers_scales(items, sheet.rows)
    taught = {
        question_id: teaching_answers(items[question_id], rows, job.calibrate_on)
        for question_id, rows in by_item.items()
    }
    async with (
        opened(settings, sources_of(job.facts), fresh=job.fresh) as agent,
        aclosing(_assessed(agent, items, by_item, taught)) as assessed,
    ):
        results = await _shown_in_order(job, sheet.rows, problems, assessed)
    console = terminal.notes if job.as_json else terminal.out
    used = {(question_id, answer) for question_id, answers in taught.items() for answer in answers}
    show_class(list(zip(sheet.rows, results, strict=True)), used, console)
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
                show_answer(row, known[key], trace=job.trace)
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
        plan = await calibrated_plan(agent, item, taught[item.question_id])
        warn(item, *plan.warnings)
        return plan
    return None
