"""The periodic jobs that read the queues and check that no accepted event is lost."""

from pydantic import Field

from evenhand.assessment.graders import declared_graders
from evenhand.service import Context, PeriodicJob, Service
from evenhand.settings import Environment
from evenhand_monitor.analyses.reconciliation import Books
from evenhand_monitor.metrics.pipeline import PipelineMetrics, ReconciliationMetrics
from evenhand_monitor.records import queues


class PipelineSettings(Environment):
    queue_poll_seconds: float = Field(
        default=10,
        gt=0,
        description="Seconds between the monitor's readings of each queue's backlog.",
    )
    reconcile_seconds: float = Field(
        default=15, gt=0, description="Seconds between the monitor's checks that no event is lost."
    )


async def build(context: Context, backlogs: PipelineMetrics) -> Service:
    settings, outside_graders = PipelineSettings.load(), list(declared_graders())
    events = ReconciliationMetrics(Books(context.store, context.bus))
    context.registry.register(backlogs)
    context.registry.register(events)

    async def read_queues() -> None:
        backlogs.reading = await queues.snapshot(context.bus, context.store, outside_graders)

    return Service(
        periodic_jobs=[
            PeriodicJob(read_queues, settings.queue_poll_seconds),
            PeriodicJob(events.refresh, settings.reconcile_seconds),
        ]
    )
