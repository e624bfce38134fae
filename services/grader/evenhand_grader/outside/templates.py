"""What an outside grader is sent: the de-identified session, in the shape that it asks for."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from evenhand.assessment.graders import PLACEHOLDER
from evenhand.events.internal import GradingRequested

USUAL_BODY = {"session_id": "{{session_id}}", "messages": "{{messages}}"}


def fields_of(request: GradingRequested) -> dict[str, Any]:
    """A twin has an id of its own: under the session's, it could be cached or kept as the score."""
    work, turns = request.work, request.turns
    messages = [{"role": turn.role, "text": turn.text} for turn in turns]
    own_id = hashlib.sha256(json.dumps([work.id, messages]).encode()).hexdigest()[:32]
    return {
        "session_id": work.session_id if work.purpose == "live" else own_id,
        "messages": messages,
        # One line a turn, so that a student cannot write a line of the tutor's.
        "transcript": "\n".join(f"{t.role.title()}: {' '.join(t.text.split())}" for t in turns),
        "subject": work.course,
        "concept": request.concept,
        "problems": [
            {**problem.model_dump(), "turn": number}
            for number, turn in enumerate(turns, start=1)
            for problem in turn.problems
        ],
    }


def filled(template: Any, fields: Mapping[str, Any]) -> Any:
    """A placeholder that stands alone keeps its type."""
    if isinstance(template, dict):
        return {key: filled(item, fields) for key, item in template.items()}
    if isinstance(template, list):
        return [filled(item, fields) for item in template]
    if not isinstance(template, str):
        return template
    alone = PLACEHOLDER.fullmatch(template)
    return fields[alone[1]] if alone else filled_text(template, fields)


def filled_text(template: str, fields: Mapping[str, Any]) -> str:
    """In one pass, so that a placeholder in a student's words stays as they wrote it."""

    def text(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value or ""

    return PLACEHOLDER.sub(lambda found: text(fields[found[1]]), template)
