"""An incident for a reader who may not have exact figures. It names no tutor or school."""

import re
from typing import Any

from evenhand_monitor.publishing.gaps import PublishedGaps
from evenhand_monitor.records.incidents import IncidentRecord

_FIGURES = ("evidence", "repair", "subjects", "first_day", "since")
_PRIVATE = ("tutor", "school")
_UNNAMED = "(named by evenhand explain)"
_NAMED_IN_A_CHANGE = re.compile(rf"( with (?:{'|'.join(_PRIVATE)}) ).*", re.DOTALL)


def in_steps(incident: IncidentRecord, gaps: PublishedGaps) -> IncidentRecord:
    """Its figures move with ten of its group's students, or when its repair reaches a new stage."""
    own, place = incident.model_dump(mode="json"), (incident.by, incident.group)
    figures = {name: own[name] for name in _FIGURES}
    figures["explanation"] = incident.explanation and _unnamed(incident.explanation)
    waits = incident.repair and incident.repair["waiting_for"]
    stage = f"{incident.ending}; {waits}; explained: {bool(incident.explanation)}"
    own["rounded"] = True
    own |= gaps.aside(incident.grader, place, f"incident {incident.id}", figures, stage)
    for entry in own["log"]:
        if entry["kind"] == "repaired":  # its text has the repair's exact figures
            entry["text"] = None
    return IncidentRecord.model_validate(own)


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
