"""The fairness report of some sessions alone, such as a month's, by the live monitor's method."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from typing import Self

import polars as pl
import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field, model_validator

from evenhand.assessment import OUR_GRADER
from evenhand.assessment.subjects import subject_key
from evenhand.events.inbound import Text
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.sentences import listed
from evenhand.fairness.settings import FairnessSettings
from evenhand.store.pseudonyms import Pseudonyms
from evenhand_monitor.analyses.gaps.ledger import Ledger
from evenhand_monitor.records import history
from evenhand_monitor.records.joined import Joined
from evenhand_monitor.settings import GapSettings

_MOST_LISTED = 20


def report_of(
    rows: Sequence[Joined], fairness: FairnessSettings, settings: GapSettings
) -> FairnessReport:
    """The rows are one grader's, at least one, and are taken as a single series."""
    ledger = Ledger(fairness, settings)
    ledger.change([row._replace(version="", stands=True) for row in rows], 1)
    return ledger.grader(rows[0].grader).report([])


def without_small_groups(report: FairnessReport, fairness: FairnessSettings) -> FairnessReport:
    """For a page that many read, where even the name and size of a tiny group says too much."""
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


def ended(row: Joined) -> datetime:
    return datetime.fromtimestamp(row.ended_at, UTC)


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


def midnight(day: date) -> float:
    return datetime.combine(day, time.min, UTC).timestamp()


def filtered(
    connection: sa.Connection,
    query: FairnessQuery,
    fairness: FairnessSettings,
    settings: GapSettings,
) -> FairnessReport:
    whole = history.read(connection, query.grader, settings.reference_days)
    rows = whole.filter(*_conditions(connection, query, whole))
    ledger = Ledger(fairness, settings).grader(query.grader)
    if len(rows):
        ledger.change(rows.with_columns(version=pl.lit(""), stands=pl.lit(value=True)), 1)
    report = ledger.report([])
    report["version"], report["filters"] = query.version, query.filters
    report["notes"].append(
        "Each filter is one more look, which the error rate does not allow for. To search for "
        "where a gap lies, use `evenhand explain`."
        if len(rows)
        else "No session matches these filters."
    )
    for column in query.filters.keys() & {"subject", "version"} if rows.is_empty() else ():
        if known := sorted(filter(None, whole[column].unique()))[:_MOST_LISTED]:
            report["notes"].append(f"Known values of {column}: {listed(known)}.")
    return without_small_groups(report, fairness)  # a narrow filter would name a student's group


def _conditions(
    connection: sa.Connection, query: FairnessQuery, whole: pl.DataFrame
) -> list[pl.Expr]:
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
    if query.first:
        found.append(pl.col("ended_at") >= midnight(query.first))
    if query.last:
        found.append(pl.col("ended_at") < midnight(query.last) + 86_400)
    return found
