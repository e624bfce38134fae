"""How much is drawn for blind marking."""

from pydantic import Field

from evenhand.results.marks import BlindSample


class DrawSettings(BlindSample):
    blind_twice: float = Field(
        default=0.2, ge=0, le=1, description="The share of those that a second person marks too."
    )
