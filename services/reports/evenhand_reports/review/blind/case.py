"""What a marker sees and says. No field could carry a result, a group or a session's id."""

from typing import Literal

from pydantic import Field

from evenhand.assessment import Record
from evenhand.events.inbound import ReportedScore
from evenhand.results.boards import ShownBoard
from evenhand.transcript import Posed, Role
from evenhand_reports.review.decision import Signed


class BlindWaiting(Record):
    id: str
    queue: Literal["blind"] = "blind"


class NumberedTurn(Record):
    number: int
    role: Role
    text: str
    problems: tuple[Posed, ...] = ()


class BlindCase(BlindWaiting):
    course: str | None
    concept: str | None
    transcript: list[NumberedTurn]
    boards: tuple[ShownBoard, ...]


class BlindMark(Signed):
    mark: ReportedScore | None = Field(
        description="On the scale; null if there is too little to judge."
    )
