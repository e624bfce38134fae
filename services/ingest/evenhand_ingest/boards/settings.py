"""The settings for whiteboards."""

from pydantic import Field

from evenhand.settings import Environment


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
