"""Which version of the grader is in force, and which have been found bad."""

from typing import NamedTuple, Self

import sqlalchemy as sa
from pydantic import BaseModel, Field

from evenhand.assessment import OUR_GRADER
from evenhand.store import incidents as incident_log
from evenhand.store.tables.incidents import incidents
from evenhand.store.tables.pause import past_pauses, pauses
from evenhand.store.tables.rollouts import candidates, grader_builds, rollouts

DEPLOYED = "deployed"
"""The name of the grader that the service's own settings describe."""

_LAST = sa.select(rollouts.c.name).order_by(rollouts.c.number.desc()).limit(1)
_NAME = sa.func.coalesce(_LAST.scalar_subquery(), DEPLOYED)
_VERSION = sa.select(grader_builds.c.version).where(grader_builds.c.name == _NAME)
_IN_FORCE = sa.select(_NAME, _VERSION.scalar_subquery())
_DOUBTED = sa.union(
    sa.select(incidents.c.version).where(
        incidents.c.grader == OUR_GRADER, incidents.c.ending.is_distinct_from("closed")
    ),
    sa.select(rollouts.c.replaced).filter_by(action="rollback"),
    sa.select(pauses.c.suspect),
    sa.select(past_pauses.c.replaced),
)


class Recipe(BaseModel):
    """How a candidate differs from the grader's settings. Files are given by their text."""

    model: str | None = Field(default=None, description="A litellm name, `local` or `simulator`.")
    api_base: str | None = Field(default=None, description="Never shown again.")
    prompt: str | None = None
    rubric: str | None = None
    calibration: str | None = None

    @classmethod
    def of(cls, connection: sa.Connection, name: str) -> Self:
        stored = connection.scalar(sa.select(candidates.c.recipe).filter_by(name=name))
        return cls.model_validate(stored or {})


class InForce(NamedTuple):
    name: str
    version: str | None
    """None until a grader has started."""


def in_force(connection: sa.Connection) -> InForce:
    return InForce(*connection.execute(_IN_FORCE).one())


def withdrawn(connection: sa.Connection) -> set[str]:
    """Versions whose scores may no longer go out.

    Each had an incident, was rolled back or was replaced during a pause, and is not in force.
    """
    doubted = set(filter(None, connection.scalars(_DOUBTED)))
    return doubted and doubted - {in_force(connection).version}


def known_harm(connection: sa.Connection, version: str | None) -> list[str]:
    """A sentence for each incident that still counts against the version.

    A group that was cleared may have been cleared by the next version, so that ending speaks only
    for a version that is still in force.
    """
    found = incident_log.listed(connection, version, ended_too=True) if version else []
    said = {
        None: "has the open incident {}",
        "repaired": "caused incident {}, whose scores had to be repaired",
    }
    if version != in_force(connection).version:
        said["within_tolerance"] = "scored a group too low in incident {}"
    return [
        f"Version {version} {said[own.ending].format(own.id)}."
        for own in found
        if own.ending in said
    ]


def warnings_about(connection: sa.Connection, version: str | None) -> list[str]:
    """What someone who puts this version in force should know."""
    left = sa.select(rollouts.c.at).filter_by(action="rollback", replaced=version)
    at = connection.scalar(left.order_by(rollouts.c.number.desc())) if version else None
    rolled_back = [f"Version {version} was rolled back on {at:%Y-%m-%d}."] if at else []
    return known_harm(connection, version) + rolled_back


def retired(connection: sa.Connection) -> set[str]:
    """Candidates that are no longer in shadow, whether they were promoted or given up."""
    ended = sa.select(candidates.c.name).where(candidates.c.retired_at.is_not(None))
    return set(connection.scalars(ended))
