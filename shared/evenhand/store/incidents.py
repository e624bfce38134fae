"""Reading incidents and recording what is done about them. Nothing here names a group."""

from datetime import UTC, date, datetime
from typing import Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field

from evenhand.assessment import OUR_GRADER
from evenhand.errors import InputError
from evenhand.store.tables.incidents import incident_logs, incidents

Ending = Literal["repaired", "within_tolerance", "closed"]
Writer = Literal["ingest", "monitor"]
_LARGEST_ID = 2**31 - 1


class Incident(BaseModel):
    """Its scope is the sessions that `version` scored, from `first_day` on, in `subjects`."""

    id: int
    grader: str
    version: str
    found_at: datetime
    since: date | None = Field(description="When the gap likeliest began. Null: from the start.")
    first_day: date | None = Field(description="The earliest that it may have, by `ended_at`.")
    subjects: list[str] = Field(description="Empty unless the harm is confined to these.")
    ended_at: datetime | None
    ending: Ending | None


def read(connection: sa.Connection, number: int, *, any_grader: bool = False) -> Incident:
    """Another grader's is refused by default, as a pause or a regrade of it would reach nothing."""
    query = sa.select(incidents).filter_by(id=number)
    if not (0 < number <= _LARGEST_ID and (row := connection.execute(query).first())):
        raise InputError(f"There is no incident {number}. `evenhand incidents` lists them.")
    if row.grader != OUR_GRADER and not any_grader:
        raise InputError(
            f"Incident {number} is about the grader {row.grader}. Only sessions that Evenhand "
            "itself scored can be held back or regraded by incident, so nothing was done. "
            f"`evenhand incidents show {number}` gives the next step."
        )
    return Incident(**row._asdict())


def listed(
    connection: sa.Connection,
    version: str | None = None,
    *,
    grader: str = OUR_GRADER,
    ended_too: bool = False,
) -> list[Incident]:
    """The open ones, oldest first. A version is still a bad one once its incident is repaired."""
    query = sa.select(incidents).filter_by(grader=grader).order_by(incidents.c.id)
    if version is not None:
        query = query.filter_by(version=version)
    if not ended_too:
        query = query.filter_by(ended_at=None)
    return [Incident(**row._asdict()) for row in connection.execute(query)]


def record(  # noqa: PLR0913
    connection: sa.Connection,
    service: Writer,
    kind: str,
    text: str | None = None,
    *,
    incident: int | None = None,
    who: str | None = None,
) -> None:
    """Log an action in one incident; or, with none named, in each open one of our grader."""
    about = (
        listed(connection) if incident is None else [read(connection, incident, any_grader=True)]
    )
    entry = {"at": datetime.now(UTC), "kind": kind, "who": storable(who), "text": storable(text)}
    if about:
        rows = [{**entry, "incident": own.id} for own in about]
        connection.execute(incident_logs[service].insert(), rows)


def storable(text: str | None) -> str | None:
    return text and text.encode(errors="replace").decode().replace("\0", " ")
