"""The routes that publish, list and withdraw the results of studies."""

from datetime import timedelta

from fastapi import APIRouter, HTTPException, Request, status
from pydantic import ValidationError

from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.events.study_results import Study, StudyResult
from evenhand.service import Context, Service
from evenhand.service.access import require
from evenhand.validation import explained
from evenhand_monitor.metrics.studies import StudyMetrics
from evenhand_monitor.records import studies

_SCHEMA = "#/components/schemas/StudyResult"
_MOST_BYTES = 2 * 2**20
_CLOCK_ERROR = timedelta(hours=1)


async def _result_in(request: Request) -> StudyResult:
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
    metrics = StudyMetrics(context.store)
    metrics.results = await context.store.read(studies.standing)
    context.registry.register(metrics)
    router = APIRouter(prefix="/v1", tags=["monitor"])
    body = {"content": {"application/json": {"schema": {"$ref": _SCHEMA}}}, "required": True}

    @router.get("/studies", dependencies=[require("read")])
    async def get_studies() -> list[StudyResult]:
        """Each published run, the newest first."""
        return metrics.results

    @router.post("/studies", dependencies=[require("admin")], openapi_extra={"requestBody": body})
    async def publish_study(request: Request) -> dict[str, int]:
        """Each run replaces the study's earlier one of the same model and variant."""
        result = await _result_in(request)
        return {"published": await metrics.change(lambda db: studies.keep(db, result))}

    @router.delete("/studies/{study}", dependencies=[require("admin")])
    async def withdraw_study(study: Study) -> dict[str, int]:
        """Take all of a study's runs off the metrics."""
        return {"withdrawn": await metrics.change(lambda db: studies.withdraw(db, study))}

    return Service(routers=[router])
