"""Ingest's settings."""

from pydantic import Field

from evenhand.settings import Environment


class Eligibility(Environment):
    """Which sessions hold enough to assess. A zero, or `*` for the discipline, turns a rule off."""

    discipline: str = Field(
        default="math", description="Only sessions in this discipline are assessed. `*` allows any."
    )
    min_minutes: float = Field(
        default=15, ge=0, description="A session is assessed only if it lasted this many minutes."
    )
    min_messages: int = Field(
        default=15,
        ge=0,
        description="A session is assessed only if student and tutor together sent this many "
        "messages.",
    )
    min_student_words: int = Field(
        default=50,
        ge=0,
        description="A session is assessed only if the student wrote this many words.",
    )


class Limits(Environment):
    """Set well above real use: a three-hour session has about 2,000 messages."""

    max_body_bytes: int = Field(
        default=32 * 2**20, ge=1, description="The most bytes in one request, after decompression."
    )
    max_batch_events: int = Field(
        default=100_000, ge=1, description="The most events in one request."
    )
    max_events_per_second: float = Field(
        default=10_000,
        gt=0,
        description="The most events that each ingest process accepts over HTTP in a second.",
    )
    max_messages: int = Field(default=20_000, ge=1, description="The most messages in one session.")
    max_session_characters: int = Field(
        default=4_000_000, ge=1, description="The most characters in one session."
    )


class WhiteboardSettings(Environment):
    vision_model: str | None = Field(
        default=None,
        description="The model that transcribes images, by any litellm name. Unset, images are "
        "left out: a picture cannot be de-identified, and this model's provider sees it.",
    )
    vision_api_base: str | None = Field(
        default=None, description="The address of the server for the model that transcribes images."
    )
    max_images: int = Field(default=40, ge=1, description="The most images in one session.")
    max_image_bytes: int = Field(
        default=8 * 2**20, ge=1, description="The most bytes in one image."
    )
    max_image_pixels: int = Field(
        default=25_000_000, ge=1, description="The most pixels in one image."
    )
