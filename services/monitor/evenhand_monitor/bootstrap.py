"""Builds the monitor service from its settings."""

from evenhand.fairness.settings import FairnessSettings
from evenhand.probes.battery import ProbeSettings
from evenhand.service import Context, Service
from evenhand_monitor.analyses.gaps.watch import Watch
from evenhand_monitor.metrics.pipeline import PipelineMetrics
from evenhand_monitor.publishing.gaps import PublishedGaps
from evenhand_monitor.publishing.probes import PublishedProbes
from evenhand_monitor.service import (
    feedback,
    gaps,
    incidents,
    marks,
    measures,
    page,
    pipeline,
    probes,
    rollouts,
    singleton,
    students,
    studies,
)
from evenhand_monitor.service.probes import build_for_answers
from evenhand_monitor.settings import GapSettings


async def bootstrap(context: Context) -> Service:
    probers = probes.Probers(context, ProbeSettings.load())
    watch = Watch(context.store, FairnessSettings.load(), GapSettings.load(), probers.repeat)
    published_gaps, backlogs = PublishedGaps(context.store, watch), PipelineMetrics()
    published_probes = PublishedProbes(context.store, probers.settings, probers.is_watched)
    marked = marks.MarksWatch(context.store, watch.fairness, watch.settings)
    return Service.of(
        await singleton.build(context),  # first, as it waits for any other monitor to end
        await gaps.build(context, published_gaps),
        await incidents.build(context, published_gaps),
        await probes.build(context, probers, watch.reference_sd, published_probes),
        await build_for_answers(context, probers),
        await marks.build(context, watch, marked),
        await rollouts.build(context, probers, watch),
        await feedback.build(context),
        await measures.build(context),
        await studies.build(context),
        await students.build(context),
        await pipeline.build(context, backlogs),
        await page.build(context, published_gaps, published_probes, marked.published, backlogs),
    )
