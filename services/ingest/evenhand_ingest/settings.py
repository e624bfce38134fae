"""Ingest's settings."""

from pydantic import Field

from evenhand.settings import Environment


class Eligibility(Environment):
    """Which sessions hold enough to assess. A zero, or `*` for the discipline, turns a rule off."""

    discipline: str = Field(default="math", description="The one that is assessed; `*` for any.")
    min_minutes: float = Field(default=15, ge=0, description="The shortest session assessed.")
    min_messages: int = Field(default=15, ge=0, description="Of both speakers together.")
    min_student_words: int = Field(default=50, ge=0, description="Counted between spaces.")


class Limits(Environment):
    """Set well above real use: a three-hour session has about 2,000 messages."""

    max_body_bytes: int = Field(
        default=32 * 2**20, ge=1, description="In one request, after decompression."
    )
    max_batch_events: int = Field(default=100_000, ge=1, description="In one request.")
    max_events_per_second: float = Field(
        default=10_000, gt=0, description="Over HTTP, for each ingest process."
    )
    max_messages: int = Field(default=20_000, ge=1, description="In one session.")
    max_session_characters: int = Field(default=4_000_000, ge=1, description="In one session.")


class WhiteboardSettings(Environment):
    vision_model: str | None = Field(
        default=None,
        description="The model that transcribes images, by any litellm name. Unset, images are "
        "left out: a picture cannot be de-identified, and this model's provider sees it.",
    )
    vision_api_base: str | None = Field(default=None, description="The address of its server.")
    max_images: int = Field(default=40, ge=1, description="In one session.")
    max_image_bytes: int = Field(default=8 * 2**20, ge=1, description="In one image.")
    max_image_pixels: int = Field(default=25_000_000, ge=1, description="In one image.")
