"""The fairness report of some sessions alone, such as a month's, by the live monitor's method.

The filters of `/v1/fairness`, the gap over time and the term's report all use `report`.
"""

from collections.abc import Mapping
from datetime import date
from typing import Self

import polars as pl
import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field, model_validator

from evenhand.assessment import OUR_GRADER
from evenhand.assessment.subjects import subject_key
from evenhand.events.inbound import Text
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.screen import Screen
from evenhand.fairness.sentences import listed
from evenhand.fairness.settings import FairnessSettings
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_monitor.analyses.gaps.ledger import DIMENSIONS_IGNORED, GraderLedger, settings_for
from evenhand_monitor.records import history
from evenhand_monitor.records.history import History
from evenhand_monitor.records.joined import group_in
from evenhand_monitor.settings import GapSettings

_MOST_LISTED = 20


def report(
    rows: History, grader: str, fairness: FairnessSettings, settings: GapSettings
) -> FairnessReport:
    """Judges the rows as one series, whatever their versions. They hold one result a session."""
    largest_first = sorted(rows.dimensions, key=lambda by: (-rows.dimensions[by], by))
    ignored = [group_in(by).meta.output_name() for by in largest_first[settings.max_dimensions :]]

    def summed(screens: Mapping[str, Screen]) -> GraderLedger:
        ledger = GraderLedger(grader, settings_for(grader, fairness, settings), screens)
        for part in filter(len, rows):
            as_one = part.with_columns(version=pl.lit(""), stands=pl.lit(value=True))
            ledger.change(as_one.drop(ignored), 1)
        return ledger

    ledger = summed({})
    if better := ledger.better_screens():
        del ledger
        ledger = summed(better)
    found = ledger.report([])
    if ignored:
        found["notes"].append(DIMENSIONS_IGNORED)
    return _without_small_groups(found, fairness)


def _without_small_groups(report: FairnessReport, fairness: FairnessSettings) -> FairnessReport:
    """In a narrow subset, even the name of a tiny group could give away a student's."""
    fewest = fairness.min_group_students
    by = {
        by: dimension
        | {
            "groups": {
                name: group
                for name, group in dimension["groups"].items()
                if max(group["students"], group["students_seen"]) >= fewest or group["finding"]
            }
        }
        for by, dimension in report["by"].items()
    }
    return {**report, "by": by}


class FairnessQuery(BaseModel):
    """A filter that is not known is refused, or its answer would pass for a filtered one."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    grader: Text = OUR_GRADER
    subject: str | None = None
    version: str | None = Field(
        default=None, description="With other filters alone, each session's latest score counts."
    )
    school: str | None = None
    tutor: str | None = Field(default=None, description="The `tutor_id`, or its pseudonym.")
    first: date | None = Field(default=None, alias="from", description="By `ended_at`, in UTC.")
    last: date | None = Field(default=None, alias="to", description="That day is included.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.first and self.last and self.last < self.first:
            raise ValueError("`to` is before `from`")
        return self

    @property
    def filters(self) -> dict[str, str]:
        return self.model_dump(mode="json", by_alias=True, exclude={"grader"}, exclude_none=True)


def filtered(
    connection: sa.Connection,
    query: FairnessQuery,
    fairness: FairnessSettings,
    settings: GapSettings,
) -> FairnessReport:
    whole = history.read(connection, query.grader, settings.reference_days)
    rows = whole.filter(*_conditions(connection, query, whole))
    found = report(rows, query.grader, fairness, settings)
    found["version"], found["filters"] = query.version, query.filters
    found["notes"].append(
        "Each filter is one more look, which the error rate does not allow for. To search for "
        "where a gap lies, use `evenhand explain`."
        if not rows.is_empty()
        else "No session matches these filters."
    )
    for column in query.filters.keys() & {"subject", "version"} if rows.is_empty() else ():
        if known := sorted(filter(None, whole.distinct(column)))[:_MOST_LISTED]:
            found["notes"].append(f"Known values of {column}: {listed(known)}.")
    return found


def _conditions(connection: sa.Connection, query: FairnessQuery, whole: History) -> list[pl.Expr]:
    found = [pl.col("stands") if query.version is None else pl.col("version") == query.version]
    if query.subject is not None:
        wanted = subject_key(query.subject)
        written = [name for name in history.spellings(whole) if subject_key(name) == wanted]
        found.append(pl.col("subject").is_in(written))
    if query.school is not None:
        found.append(pl.col("school_id") == query.school)
    if query.tutor is not None:
        pseudonym = Pseudonyms.stored(connection).digest("tutor", query.tutor)
        found.append(pl.col("tutor").is_in([query.tutor, pseudonym]))
    return [*found, history.ended_within(query.first, query.last)]
