"""Putting a grader in force. One row is both the change and its record."""

import logging
from collections.abc import Sequence
from datetime import datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from evenhand.errors import InputError
from evenhand.events.internal import now
from evenhand.fairness.explaining.explanation import under_scored
from evenhand.fairness.report import FairnessReport
from evenhand.store import incidents, insert_new, versions
from evenhand.store.incidents import storable
from evenhand.store.pseudonyms import without_student_ids
from evenhand.store.tables.rollouts import grader_builds, rollouts
from evenhand.store.versions import DEPLOYED
from evenhand_monitor.analyses.incidents.tracking import follow_version_in_force, open_for_promoted
from evenhand_monitor.analyses.rollouts.comparison import CandidateComparison, GapChange
from evenhand_monitor.records import candidates
from evenhand_monitor.records.incidents import still_open

log = logging.getLogger(__name__)

Action = Literal["promote", "rollback"]


class Rationale(BaseModel):
    model_config = ConfigDict(extra="forbid")

    who: str | None = Field(default=None, max_length=200)
    reason: str | None = Field(default=None, max_length=1000)


class PromotionRequest(Rationale):
    name: str = Field(description=f"A candidate; or `{DEPLOYED}`, for the grader's own settings.")
    override: str | None = Field(
        default=None, max_length=1000, description="Why to promote one found worse or unfair."
    )


class RollbackRequest(Rationale):
    leaving: str | None = Field(
        default=None, description="The one in force. With it, a repeated request changes nothing."
    )


class Rollout(BaseModel):
    at: datetime
    action: Action
    name: str
    version: str | None
    replaced: str | None
    who: str | None
    reason: str | None
    overridden: str | None


class GraderInForce(BaseModel):
    name: str
    version: str | None
    warnings: list[str]
    changed: bool = Field(default=False, description="Whether this request changed it.")
    log: list[Rollout] = Field(description="Every promotion and rollback, oldest first.")


def standing(connection: sa.Connection) -> GraderInForce:
    name, version = versions.in_force(connection)
    rows = connection.execute(sa.select(rollouts).order_by(rollouts.c.number))
    entries = [Rollout(**row._asdict()) for row in rows]
    warnings = versions.warnings_about(connection, version)
    if problem := connection.scalar(sa.select(grader_builds.c.problem).filter_by(name=name)):
        warnings.append(f"{name} cannot grade, so students' work is waiting. {problem}")
    return GraderInForce(name=name, version=version, warnings=warnings, log=entries)


def known_harm(
    connection: sa.Connection,
    version: str | None,
    judged: FairnessReport | None,
    gaps: Sequence[GapChange] = (),
) -> list[str]:
    """A sentence for each incident of the version, and each group that it under-scores in shadow.

    A candidate can be no worse than the grader in force, and still be as unfair. That shows in the
    paired `gaps` long before the candidate has a finding of its own.
    """
    harmed = [target[:2] for target, _ in under_scored(judged)] if judged else []
    wronged = {own.target[:2] for own in still_open(connection) if own.in_force}
    unchanged = [(gap.by, gap.group) for gap in gaps if gap.is_as_low]
    harmed += [place for place in unchanged if place in wronged and place not in harmed]
    in_shadow = [f"It scores {group} ({by}) too low." for by, group in harmed]
    return [*versions.known_harm(connection, version), *in_shadow]


def promote(
    connection: sa.Connection,
    asked: PromotionRequest,
    compared: CandidateComparison | None = None,
    judged: FairnessReport | None = None,
) -> GraderInForce:
    """`judged` is the monitor's report on a candidate. The grader's own settings have neither."""
    before, name = standing(connection), asked.name
    if before.name == name:
        return before
    version = connection.scalar(sa.select(grader_builds.c.version).filter_by(name=name))
    against = known_harm(connection, version, judged, compared.gaps if compared else ())
    cautions = []
    if compared:
        _require_ready(connection, name)
        if compared.in_force != before.version:
            raise InputError("The grader in force has just changed. Compare again.")
        if compared.surely_worse:
            against.insert(0, f"{name} is surely worse: {'; '.join(compared.surely_worse)}.")
        elif not any(gap.change for gap in compared.gaps):
            cautions = [f"Too few sessions were compared to know how {name} treats any group."]
        candidates.retire(connection, name)
    override = without_student_ids(connection, (asked.override or "").strip())
    overridden = storable(override) if against else None
    if against and not overridden:
        raise InputError(f"{' '.join(against)} To promote {name} anyway, give --override REASON.")
    if judged and version:
        open_for_promoted(connection, version, judged)
    after = _change(connection, before, "promote", name, asked, overridden=overridden)
    after.warnings = list(dict.fromkeys([*after.warnings, *against, *cautions]))
    return after


def roll_back(connection: sa.Connection, asked: RollbackRequest) -> GraderInForce:
    """Undoes the last promotion that still stands, so a second goes further back."""
    before, promoted = standing(connection), [DEPLOYED]
    if asked.leaving not in (None, before.name):
        return before
    for entry in before.log:
        promoted = [*promoted, entry.name] if entry.action == "promote" else promoted[:-1]
    if len(promoted) == 1:
        raise InputError(
            "There is no promotion to undo: the grader follows its own settings. To return to an "
            "earlier model or prompt, register it with `evenhand candidates add` and promote it."
        )
    return _change(connection, before, "rollback", promoted[-2], asked)


def _require_ready(connection: sa.Connection, name: str) -> None:
    candidate = candidates.find(connection, name)
    if candidate.problem or not candidate.version:
        why = candidate.problem or "No grader has built it yet. Is one running?"
        raise InputError(f"{name} cannot grade. {why}")


def _change(  # noqa: PLR0913
    connection: sa.Connection,
    before: GraderInForce,
    action: Action,
    name: str,
    asked: Rationale,
    *,
    overridden: str | None = None,
) -> GraderInForce:
    version = connection.scalar(sa.select(grader_builds.c.version).filter_by(name=name))
    entry = Rollout(
        at=now(),
        action=action,
        name=name,
        version=version,
        replaced=before.version,
        who=storable(asked.who),
        reason=storable(without_student_ids(connection, asked.reason)),
        overridden=overridden,
    )
    if not insert_new(connection, rollouts, [{**dict(entry), "number": len(before.log) + 1}]):
        raise InputError("Someone else has just changed the grader. Look again.")
    follow_version_in_force(connection)
    kind = "promoted" if action == "promote" else "rolled back"
    said = f"{name} ({version}) in place of {before.version}"
    why = (entry.reason, overridden and f"overriding the comparison: {overridden}")
    incidents.record(
        connection, "monitor", kind, "; ".join(filter(None, (said, *why))), who=entry.who
    )
    log.warning("The grader was %s: %s.", kind, said)
    return standing(connection).model_copy(update={"changed": True})
