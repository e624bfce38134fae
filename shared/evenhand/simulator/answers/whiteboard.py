"""Replies about an image. The simulator cannot read one, so it makes up sums that depend on it."""

import base64
import io

from evenhand.simulator.opinion import Opinion
from evenhand.simulator.prompt import Answer, Prompt, steady_fraction

_LINES = 2


def answer(prompt: Prompt, _opinion: Opinion) -> Answer | None:
    parts = prompt.body["messages"][-1].get("content")
    urls = (
        [p["image_url"]["url"] for p in parts if "image_url" in p]
        if isinstance(parts, list)
        else []
    )
    if not urls:
        return None
    if _is_blank(urls[0]):
        return Answer("NONE")
    terms = [
        [2 + int(97 * steady_fraction(f"{line} {side} {urls[0]}")) for side in "ab"]
        for line in range(_LINES)
    ]
    return Answer("\n".join(f"{a} + {b} = {a + b}" for a, b in terms))


def _is_blank(url: str) -> bool:
    from PIL import Image

    try:
        image = Image.open(
            io.BytesIO(base64.b64decode(url.partition(",")[2])), formats=("PNG", "JPEG")
        )
        return image.getcolors(1) is not None
    except OSError:
        return True
