"""The routes by which a study publishes, and the metrics that come of it."""

import asyncio
from collections.abc import Callable, Iterator
from datetime import timedelta

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Request, status
from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic import ValidationError

from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.events.study_results import Study, StudyResult
from evenhand.service import Context, Service
from evenhand.service.access import require
from evenhand.store import Store
from evenhand.validation import explained
from evenhand_monitor.records import studies

_RUN = ["study", "model", "variant"]
_SCHEMA = "#/components/schemas/StudyResult"
_MOST_BYTES = 2 * 2**20
_CLOCK_ERROR = timedelta(hours=1)


class Published(Collector):
    """A copy of the table, which only this process writes, so a scrape never waits for it."""

    def __init__(self, store: Store) -> None:
        self.results: list[StudyResult] = []
        self._store, self._changing = store, asyncio.Lock()

    async def change(self, how: Callable[[sa.Connection], int]) -> int:
        async with self._changing:
            count, self.results = await self._store.write(
                lambda db: (how(db), studies.standing(db))
            )
        return count

    def collect(self) -> Iterator[Metric]:
        info = GaugeMetricFamily(
            "evenhand_study_info", "A published run.", labels=[*_RUN, "method", "simulated"]
        )
        finished = GaugeMetricFamily(
            "evenhand_study_finished_timestamp_seconds", "When it ended.", labels=_RUN
        )
        figures = GaugeMetricFamily(
            "evenhand_study_figure", "What it found.", labels=[*_RUN, "measure", "subject", "bound"]
        )
        for result in self.results:
            (run,) = result.runs
            labels = [result.study, run.model, run.variant]
            info.add_metric([*labels, run.method, str(result.simulated).lower()], 1)
            finished.add_metric(labels, result.finished_at.timestamp())
            for figure in run.figures:
                for bound in ("estimate", "low", "high"):
                    if (value := getattr(figure, bound)) is not None:
                        figures.add_metric([*labels, figure.measure, figure.subject, bound], value)
        yield from (info, finished, figures)


async def _offered(request: Request) -> StudyResult:
    """Read by hand, since FastAPI would take in a body of any size before it checks the token."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MOST_BYTES:
            raise HTTPException(status.HTTP_413_CONTENT_TOO_LARGE, "A result is at most 2 MiB.")
    try:
        result = StudyResult.model_validate_json(body)
    except ValidationError as error:
        raise InputError(f"This is not a study's result: {explained(error)}.") from None
    if not 0 < result.finished_at.timestamp() < (now() + _CLOCK_ERROR).timestamp():
        raise InputError("finished_at is not a time in the past. Check the clock.")
    return result


async def build(context: Context) -> Service:
    published = Published(context.store)
    published.results = await context.store.read(studies.standing)
    context.registry.register(published)
    router = APIRouter(prefix="/v1", tags=["monitor"])
    body = {"content": {"application/json": {"schema": {"$ref": _SCHEMA}}}, "required": True}

    @router.get("/studies", dependencies=[require("read")])
    async def get_studies() -> list[StudyResult]:
        """Each published run, the newest first."""
        return published.results

    @router.post("/studies", dependencies=[require("admin")], openapi_extra={"requestBody": body})
    async def publish_study(request: Request) -> dict[str, int]:
        """Each run replaces the study's earlier one of the same model and variant."""
        result = await _offered(request)
        return {"published": await published.change(lambda db: studies.keep(db, result))}

    @router.delete("/studies/{study}", dependencies=[require("admin")])
    async def withdraw_study(study: Study) -> dict[str, int]:
        """Take all of a study's runs off the metrics."""
        return {"withdrawn": await published.change(lambda db: studies.withdraw(db, study))}

    return Service(routers=[router])
