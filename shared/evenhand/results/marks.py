"""The setting for blind marking that both the monitor and the review queue read."""

from pydantic import Field

from evenhand.settings import Environment


class BlindSample(Environment):
    blind_sample: float = Field(
        default=0.02, ge=0, le=1, description="The share of sessions drawn for blind marking."
    )
