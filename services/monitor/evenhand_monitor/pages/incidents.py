"""A grader's incidents for a page that needs no token: no notes, and no tutor or school by name."""

import re
from typing import Any, NamedTuple

import sqlalchemy as sa

from evenhand.auditing import explanations, incident_wording
from evenhand_monitor.publishing.gaps import PublishedGaps
from evenhand_monitor.records import incidents as records

_MOST_ENDED = 5
_FIGURES = ("evidence", "repair", "subjects", "first_day")
_PRIVATE = ("tutor", "school")
_UNNAMED = "(named by evenhand explain)"
_NAMED_IN_A_CHANGE = re.compile(rf"( with (?:{'|'.join(_PRIVATE)}) ).*", re.DOTALL)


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
    own, place = incident.model_dump(mode="json"), (incident.by, incident.group)
    figures = {name: own[name] for name in _FIGURES}
    figures["explanation"] = incident.explanation and _unnamed(incident.explanation)
    waits = incident.repair and incident.repair["waiting_for"]
    stage = f"{incident.ending}; {waits}; explained: {bool(incident.explanation)}"
    own |= gaps.aside(incident.grader, place, f"incident {incident.id}", figures, stage)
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


def _unnamed(explained: dict[str, Any]) -> dict[str, Any]:
    return explained | {
        "slices": [
            own | {"value": _UNNAMED} if own["column"] in _PRIVATE else own
            for own in explained["slices"]
        ],
        "confined_to": {c: own for c, own in explained["confined_to"].items() if c not in _PRIVATE},
        "changes": [
            own | {"what": _NAMED_IN_A_CHANGE.sub(rf"\1{_UNNAMED}", own["what"])}
            for own in explained["changes"]
        ],
    }
