"""Spending a stated sum on probes at once, and saying beforehand what it can detect."""

from datetime import timedelta
from functools import partial
from typing import Self

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field, model_validator

from evenhand.assessment import OUR_GRADER
from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.probes.battery import ProbeSettings, chosen
from evenhand.probes.forecast import ProbeForecast, forecast
from evenhand_monitor.analyses.probes.material import ProbeMaterial
from evenhand_monitor.analyses.probes.planning import GRANT_SAMPLED_FROM
from evenhand_monitor.analyses.probes.prober import Prober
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
    probed = series.by_grader(connection, now(), timedelta(hours=settings.probe_stale_hours))
    probes = forecast(
        chosen(material.probes, asked.probes),
        probed[material.grader].standings if material.probes else {},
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


async def apply_grant(prober: Prober, asked: GrantRequest) -> GrantForecast:
    """Forecast what the sum can detect and, unless it is a dry run, start spending it."""
    found = await prober.context.store.read(
        lambda db: forecast_of(db, prober.material, prober.settings, asked)
    )
    if not asked.dry_run:
        amount = asked.usd or asked.calls or 0
        grant = ProbeGrant(
            unit="usd" if asked.usd else "calls",
            amount=amount,
            left=amount,
            probes=list(found.probes),
            since=now(),
        )
        await prober.change(partial(Recorder.grant, grant=grant if amount else None))
    return found
