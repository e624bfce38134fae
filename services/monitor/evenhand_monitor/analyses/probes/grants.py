"""Spending a stated sum on probes at once, and saying beforehand what it can detect."""

from datetime import timedelta
from functools import partial
from typing import Self

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, status
from pydantic import BaseModel, ConfigDict, Field, model_validator

from evenhand.assessment import OUR_GRADER
from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.probes.battery import ProbeSettings, chosen
from evenhand.probes.forecast import ProbeForecast, forecast
from evenhand.service.access import require
from evenhand.service.application import refusals
from evenhand_monitor.analyses.probes.material import ProbeMaterial
from evenhand_monitor.analyses.probes.planning import GRANT_SAMPLED_FROM
from evenhand_monitor.analyses.probes.prober import Probers
from evenhand_monitor.analyses.probes.results import Recorder
from evenhand_monitor.records import probes as series
from evenhand_monitor.records.probe_budget import Ledger, ProbeGrant


class GrantRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    grader: str = OUR_GRADER
    usd: float | None = Field(default=None, ge=0, le=1e6)
    calls: int | None = Field(default=None, ge=0, le=10**9)
    probes: list[str] = Field(default=[], description="Probes or families; by default all.")
    dry_run: bool = Field(default=False, description="Forecast, and spend nothing.")

    @model_validator(mode="after")
    def _has_one_sum(self) -> Self:
        if (self.usd is None) == (self.calls is None):
            raise ValueError("give either `usd` or `calls`")
        return self


class GrantForecast(BaseModel):
    grader: str
    calls: int
    usd: float | None = Field(description="Null if the price of a call is not known.")
    students: int
    made_up: bool = Field(description="No real work is stored, so the shipped sessions are used.")
    daily_usd: float | None = Field(description="EVENHAND_PROBE_DAILY_USD, which still holds.")
    probes: dict[str, ProbeForecast] = Field(description="Those that lack a verdict.")
    started: bool


def forecast_of(
    connection: sa.Connection, material: ProbeMaterial, settings: ProbeSettings, asked: GrantRequest
) -> GrantForecast:
    ledger = series.ledgers(connection).get(material.grader) or Ledger()
    if asked.usd and not ledger.usd_each:
        raise InputError(
            f"The price of a grading by {material.grader!r} is not known, so give a number of "
            "calls. An outside grader's `usd_per_call`, or EVENHAND_PRICES, states a price."
        )
    gradings = asked.usd / ledger.usd_each if asked.usd else (asked.calls or 0) / ledger.price(1)
    real = material.stored(connection, GRANT_SAMPLED_FROM)
    students = len({source.student_key for source in real or material.shipped()})
    board = series.boards(connection, now(), timedelta(hours=settings.probe_stale_hours))
    probes = forecast(
        chosen(material.probes, asked.probes),
        board[material.grader].standings if material.probes else {},
        gradings=gradings,
        students=students,
        runs=settings.repeat_runs,
        tolerance=settings.probe_tolerance,
    )
    return GrantForecast(
        grader=material.grader,
        calls=round(gradings * ledger.price(1)),
        usd=gradings * ledger.usd_each if ledger.usd_each else None,
        students=students,
        made_up=not real,
        daily_usd=settings.probe_daily_usd,
        probes=probes,
        started=not asked.dry_run,
    )


def routes(probers: Probers) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["monitor"])

    @router.put("/probes/grant", dependencies=[require("admin")], responses=refusals(404, 409))
    async def put_grant(asked: GrantRequest) -> GrantForecast:
        """Spend at most this sum on probes now. It replaces what is left of the last; 0 ends it."""
        if not probers.settings.probe_budget:
            raise HTTPException(status.HTTP_409_CONFLICT, "EVENHAND_PROBE_BUDGET is 0.")
        if (prober := probers.by_grader.get(asked.grader)) is None:
            known = ", ".join(probers.by_grader) or "none"
            said = f"No grader {asked.grader!r} is probed. Those that are: {known}."
            raise HTTPException(status.HTTP_404_NOT_FOUND, said)
        try:
            told = await probers.context.store.read(
                lambda db: forecast_of(db, prober.material, probers.settings, asked)
            )
        except InputError as error:
            raise HTTPException(status.HTTP_422_UNPROCESSABLE_CONTENT, str(error)) from None
        if not asked.dry_run:
            amount = asked.usd or asked.calls or 0
            grant = ProbeGrant(
                unit="usd" if asked.usd else "calls",
                amount=amount,
                left=amount,
                probes=list(told.probes),
                since=now(),
            )
            await prober.change(partial(Recorder.grant, grant=grant if amount else None))
        return told

    return router
