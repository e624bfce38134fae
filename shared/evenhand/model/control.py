"""A made-up request, to tell a provider that refuses one student's work from one that refuses all.

Providers word a spending cap or a closed region as they please, and answer 400 for either.
"""

import base64
import io
from dataclasses import replace

from evenhand.model.request import Message, Request

_QUESTION = "What is 2 + 2?"


def control_for(request: Request) -> Request:
    """The same instructions and options, with nothing of the student's."""
    messages = [
        message if message["role"] == "system" else Message(role=message["role"], content=_QUESTION)
        for message in request.messages
    ]
    return replace(request, messages=messages, image=request.image and _blank_image())


def _blank_image() -> str:
    from PIL import Image

    Image.new("RGB", (256, 256), "white").save(written := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{base64.b64encode(written.getvalue()).decode()}"
