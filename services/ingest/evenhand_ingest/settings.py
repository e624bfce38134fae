"""Ingest's settings."""

from pydantic import Field

from evenhand.settings import Environment


class Eligibility(Environment):
    """Which sessions hold enough to assess. A zero, or `*` for the discipline, turns a rule off."""

    discipline: str = "math"
    min_minutes: float = Field(default=15, ge=0)
    min_messages: int = Field(default=15, ge=0)
    min_student_words: int = Field(default=50, ge=0)


class Limits(Environment):
    max_body_bytes: int = Field(default=32 * 2**20, ge=1)
    max_messages: int = Field(default=20_000, ge=1, description="In one session.")
