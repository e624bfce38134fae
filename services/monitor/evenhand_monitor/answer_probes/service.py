"""The monitor's probes of short answers. They start once an item is registered."""

import sqlalchemy as sa
from pydantic import Field

from evenhand.answers.twins import PROBES
from evenhand.probes.battery import REPEAT, battery, chosen
from evenhand.probes.phrases import Phrases
from evenhand.probes.settings import ProbeSettings
from evenhand.service import Context, PeriodicJob, Service
from evenhand.settings import Environment
from evenhand.store.tables.answers import items
from evenhand_monitor.answer_probes.bench import AnswerBench
from evenhand_monitor.probes.service import Probers

_PLAN_SECONDS = 1
_ANY_ITEM = sa.select(items.c.question_id).limit(1)


class AnswerProbeSettings(Environment):
    answer_probe_only: str = Field(
        default="", description="The probes of short answers to run, by commas. Empty runs all."
    )
    answer_probe_sd: float = Field(
        default=560,
        gt=0,
        description="One SD of short answers' scores, where full marks are 1400.",
    )


async def build(context: Context, probers: Probers | None = None) -> Service:
    probers = probers or Probers(context, ProbeSettings.load())
    shared, own = probers.settings, AnswerProbeSettings.load()
    bench = AnswerBench(
        chosen(battery((*PROBES, REPEAT)), own.answer_probe_only.split(",")),
        Phrases.load(shared.probe_phrases),
        shared.repeat_runs,
        lambda: own.answer_probe_sd,
    )
    probing: Service | None = None

    async def started() -> Service:
        """Where short answers are not used, their probes would only go stale and raise alerts."""
        nonlocal probing
        if probing is None and await context.store.read(lambda db: db.scalar(_ANY_ITEM)):
            probing = await probers.add(bench)
        return probing or Service()

    async def send_trials() -> None:
        for chore in (await started()).chores:
            await chore.run()

    async def forget(student_key: str) -> None:
        if probing and probing.forget:
            await probing.forget(student_key)

    if not shared.probe_budget:
        return Service()
    await started()
    return Service(chores=[PeriodicJob(send_trials, _PLAN_SECONDS)], forget=forget)
