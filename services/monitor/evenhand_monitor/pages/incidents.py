"""A grader's incidents for a page that needs no token: no notes, and no tutor or school by name."""

import re
from typing import NamedTuple

import sqlalchemy as sa
from markupsafe import Markup, escape

from evenhand.auditing import incident_wording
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
    status: str
    next_step: Markup | None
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
    step = incident_wording.next_step(own)
    return IncidentCard(
        id=incident.id,
        by=incident.by,
        group=incident.group,
        ending=incident.ending,
        title=incident_wording.title(own),
        status=incident_wording.status(own),
        next_step=_with_commands(step) if step else None,
        summary=list(incident_wording.summary(own, names=False)),
        explanation=incident_wording.explanation(own),
        log=incident_wording.log(own, names=False),
    )


def _with_commands(sentence: str) -> Markup:
    return Markup(re.sub("`(.+?)`", r"<code>\1</code>", str(escape(sentence))))  # noqa: S704
