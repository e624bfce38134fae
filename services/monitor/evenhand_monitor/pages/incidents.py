"""A grader's incidents for a page that needs no token: no notes, and no tutor or school by name."""

from typing import NamedTuple

import sqlalchemy as sa

from evenhand.auditing import explanations, incident_wording
from evenhand_monitor.publishing.gaps import PublishedGaps
from evenhand_monitor.publishing.incidents import in_steps
from evenhand_monitor.records import incidents as records

_MOST_ENDED = 5


class IncidentCard(NamedTuple):
    id: int
    by: str
    group: str
    ending: str | None
    title: str
    summary: list[str]
    explanation: list[str]
    log: list[str]


def listed(connection: sa.Connection, grader: str) -> list[records.IncidentRecord]:
    """The open incidents, and then the last few that have ended."""
    found = records.of_grader(connection, grader)
    ended = [own for own in found if own.ending]
    return [*(own for own in found if not own.ending), *ended[:_MOST_ENDED]]


def card(incident: records.IncidentRecord, gaps: PublishedGaps) -> IncidentCard:
    own = in_steps(incident, gaps).model_dump(mode="json")
    explained, reference_sd = own["explanation"], own["evidence"]["reference_sd"]
    return IncidentCard(
        id=incident.id,
        by=incident.by,
        group=incident.group,
        ending=incident.ending,
        title=incident_wording.title(own),
        summary=list(incident_wording.summary(own, names=False)),
        explanation=explanations.sentences(explained, reference_sd) if explained else [],
        log=incident_wording.log(own, names=False),
    )
