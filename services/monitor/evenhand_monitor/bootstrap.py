"""Builds the monitor service from its settings."""

from evenhand.fairness.settings import FairnessSettings
from evenhand.probes.settings import ProbeSettings
from evenhand.service import Context, Service
from evenhand_monitor import pipeline, reconciliation, singleton, students
from evenhand_monitor.answer_probes import service as answer_probes
from evenhand_monitor.boards import service as boards
from evenhand_monitor.feedback import service as feedback
from evenhand_monitor.gaps import service as gaps
from evenhand_monitor.gaps.settings import GapSettings
from evenhand_monitor.gaps.watch import Watch
from evenhand_monitor.incidents import service as incidents
from evenhand_monitor.marks import service as marks
from evenhand_monitor.page import service as page
from evenhand_monitor.probes import service as probes
from evenhand_monitor.rollouts import service as rollouts
from evenhand_monitor.studies import service as studies


async def bootstrap(context: Context) -> Service:
    probers = probes.Probers(context, ProbeSettings.load())
    watch = Watch(context.store, FairnessSettings.load(), GapSettings.load(), probers.repeat)
    return Service.of(
        await singleton.build(context),  # first, as it waits for any other monitor to end
        await gaps.build(context, watch),
        await incidents.build(context, watch),
        await probes.build(context, probers, watch.reference_sd),
        await answer_probes.build(context, probers),
        await marks.build(context, watch),
        await rollouts.build(context, probers),
        await feedback.build(context),
        await boards.build(context),
        await studies.build(context),
        await students.build(context),
        await pipeline.build(context),
        await reconciliation.build(context),
        await page.build(context, watch),
    )
