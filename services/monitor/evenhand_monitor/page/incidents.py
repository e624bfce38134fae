"""A grader's incidents for a page that needs no token: no notes, and no tutor or school by name."""

import re
from typing import Any, NamedTuple

import sqlalchemy as sa

from evenhand.auditing import explanations, incident_wording
from evenhand.store.tables.incidents import incidents
from evenhand_monitor.incidents import records

_MOST_ENDED = 5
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


def cards(connection: sa.Connection, grader: str) -> list[IncidentCard]:
    """The open ones, and then the last few that have ended."""
    found = [_card(own) for own in records.every(connection, incidents.c.grader == grader)]
    ended = [card for card in found if card.ending]
    return [*(card for card in found if not card.ending), *ended[:_MOST_ENDED]]


def _card(incident: records.IncidentRecord) -> IncidentCard:
    own, explained = incident.model_dump(mode="json"), incident.explanation
    reference_sd = incident.evidence["reference_sd"]
    return IncidentCard(
        id=incident.id,
        by=incident.by,
        group=incident.group,
        ending=incident.ending,
        title=incident_wording.title(own),
        summary=list(incident_wording.summary(own, names=False)),
        explanation=explanations.sentences(_unnamed(explained), reference_sd) if explained else [],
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
