"""What the reports service announces, and what students say back."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from evenhand.assessment import Record
from evenhand.events.internal import Event, now

Percent = Annotated[float, Field(ge=0, le=100, allow_inf_nan=False)]
Felt = Literal["too_low", "right", "too_high"]
Target = Literal["session", "class"]


class Forecast(Record):
    """The mark expected on upcoming work, in percent, and the range that holds two in three."""

    low: int
    middle: int
    high: int
    certainty: Literal["first_guess", "rough", "steady"]
    of: Target = Field(
        default="session",
        description="Work like that of the `session`s, or a `class` mark once enough are known.",
    )
    fit: int | None = Field(default=None, description="The fit that made it. Null before any.")


class ReportReady(Event):
    """A student's report has changed. It is for the platform, so it names the student."""

    type: Literal["report.ready"] = "report.ready"
    id: str = Field(description="The same in every delivery of this notice.")
    student_id: str
    session_id: str
    course: str | None
    status: Literal["graded", "withdrawn"] = Field(
        description="`withdrawn` when a reviewer or a regrade has taken the session's score away."
    )
    correction: bool = Field(
        default=False, description="The session was regraded: this replaces what was said before."
    )
    forecast: Forecast | None = Field(description="Null while there is too little to go on.")
    simulated: bool
    link: str
    link_expires_at: datetime

    @property
    def topic(self) -> str:
        return "report.ready"


class Feedback(Event):
    """About the forecast as it stood after one session. The latest of each kind wins."""

    session_id: str
    given_at: datetime = Field(default_factory=now)


class ForecastRated(Feedback):
    felt: Felt

    @property
    def topic(self) -> str:
        return "feedback.rating"


class ResultReported(Feedback):
    """A mark that the student says they got. It is not a standardised test score."""

    forecast: Forecast
    result: Percent

    @property
    def topic(self) -> str:
        return "feedback.result"


class ReviewRequested(Feedback):
    @property
    def topic(self) -> str:
        return "feedback.appeal"
