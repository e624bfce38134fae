"""Settings of the live gap monitor, beside those that it shares with `audit`."""

from pydantic import Field

from evenhand.settings import Environment


class GapSettings(Environment):
    reference_days: int = Field(
        default=7, ge=0, description="Calendar days (UTC) allowed to a test with no `valid_days`."
    )
    standardise_graders: tuple[str, ...] = Field(
        default=(), description="Graders on another scale than the test."
    )
    max_group_labels: int = Field(
        default=50, ge=1, description="Groups of one dimension in the metrics; findings come first."
    )
    max_dimensions: int = Field(
        default=50,
        ge=1,
        description="Dimensions that the monitor follows: those with most students.",
    )
    max_grader_labels: int = Field(default=20, ge=1, description="Graders in the metrics.")
    history_wait: float = Field(
        default=30,
        ge=0,
        description="Seconds that a starting monitor reads its history before it listens and "
        "takes events. It reads the rest in between them.",
    )
