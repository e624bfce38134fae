"""Made-up whiteboard images, and sessions that hold them."""

import base64
import io

from PIL import Image, ImageDraw

from tests.support.events import session


def picture(words="2 + 2 = 4", size=(120, 60), kind="PNG", **saving):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((5, 5), words, "black")
    image.save(written := io.BytesIO(), kind, **saving)
    return written.getvalue()


def part(image):
    url = f"data:image/png;base64,{base64.b64encode(image).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def drawn_session(session_id="s1", student_id="u1", *, images=None, **fields):
    """Eight questions, to which the student only draws."""
    messages = []
    for number, image in enumerate(images or [picture(str(n)) for n in range(8)], start=1):
        messages.append({"role": "tutor", "text": f"Show me problem {number}."})
        messages.append({"role": "student", "content": [part(image)]})
    return session(session_id, student_id, messages=messages, **fields)


def shows_an_image(body):
    return "image_url" in str(body["messages"])
