"""What the marks say of one grader, as `GET /v1/marks` gives it."""

from typing import Literal

from pydantic import BaseModel, Field

from evenhand.fairness.report import rounded
from evenhand.stats.sequences import Estimate, Verdict

CAVEAT = (
    "A marker can share the grader's bias, such as a dislike of a dialect. Then the marks show no "
    "gap where there is one."
)
Obstacle = Literal["marks", "second marks", "slope", "comparison"]


class GapInterval(BaseModel):
    estimate: float
    low: float
    high: float

    @classmethod
    def of(cls, found: Estimate | None) -> "GapInterval | None":
        return found and cls(**{name: rounded(x) for name, x in found._asdict().items()})


class MarkedGroup(BaseModel):
    students: int = Field(description="Those with a mark.")
    students_seen: int = Field(description="Those whose scores are used, marked or not.")
    verdict: Verdict = "not_enough_evidence"
    gap: GapInterval | None = Field(
        default=None, description="Against everyone else, in SD of the marks."
    )
    finding: GapInterval | None = Field(
        default=None,
        description="The gap behind the verdict. It may be of recent sessions, of an earlier "
        "version, or against the reference group.",
    )
    marks_needed: int | None = Field(
        default=None, description="Roughly how many more sessions, of all groups, must be marked."
    )
    waiting_for: Obstacle | None = "marks"
    hints: list[tuple[float, float]] = Field(default=[], exclude=True)
    """Rough estimates of the gap with their errors, which steer the draw and are never shown."""


class MarkedDimension(BaseModel):
    groups: dict[str, MarkedGroup]
    slope: GapInterval | None = None


class MarksReport(BaseModel):
    version: str | None = None
    given: int = Field(default=0, description="All marks. They enter the figures ten at a time.")
    passed_over: int = Field(default=0, description="Marks that found too little to judge.")
    marked: int = Field(default=0, description="Sessions with a score and a mark.")
    marked_twice: int = 0
    students: int = 0
    sd: float | None = Field(default=None, description="Of the marks, in the scale's points.")
    marker_error: float | None = Field(default=None, description="One marker's SD, in points.")
    reliability: float | None = Field(default=None, description="Two markers' correlation.")
    by: dict[str, MarkedDimension] = {}
    caveat: str = CAVEAT

    def groups(self) -> dict[tuple[str, str], MarkedGroup]:
        """By dimension and name."""
        dimensions = self.by.items()
        return {(by, name): own for by, its in dimensions for name, own in its.groups.items()}
