"""Finding a session's images among its messages' parts. An address is never fetched."""

import base64
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from evenhand.errors import InputError
from evenhand.events.inbound import Part, SessionEnded
from evenhand.transcript import Role
from evenhand_ingest.boards.images import cleaned
from evenhand_ingest.boards.settings import WhiteboardSettings
from evenhand_ingest.parts import other_parts, text_of
from evenhand_ingest.speakers import sides

_IMAGE_TYPES = ("image_url", "input_image", "image")
_GEMINI_FIELDS = ("inline_data", "inlineData", "file_data", "fileData")
_URL_SAFE = str.maketrans("-_", "+/")


@dataclass(frozen=True)
class Board:
    role: Role
    after: int
    """How many typed turns come before it."""
    image: bytes | None = field(repr=False)
    """None if it could not be decoded."""


@dataclass(frozen=True)
class Images:
    boards: tuple[Board, ...] = ()
    digests: tuple[str, ...] = ()
    """Of each as it was sent, so that they are the same whether images are on or off."""

    @property
    def count(self) -> int:
        return len(self.digests)

    @classmethod
    def of(cls, session: SessionEnded, settings: WhiteboardSettings | None) -> "Images":
        found = list(_found(session))
        digests = tuple(hashlib.sha256(repr(each).encode()).hexdigest() for each in found)
        if settings is None or settings.vision_model is None:
            return cls((), digests)
        inline = [(role, after, data) for role, after, data in found if data is not None]
        if len(inline) > settings.max_images:
            raise InputError(f"a session may have {settings.max_images} images at most")
        boards = tuple(Board(role, after, _decoded(data, settings)) for role, after, data in inline)
        return cls(boards, digests)


def counted(images: int, read: int = 0, unreadable: int = 0) -> dict[str, int]:
    """What a session's result says of its images."""
    return {"read": read, "unreadable": unreadable, "left_out": images - read - unreadable}


def _found(session: SessionEnded) -> Iterator[tuple[Role, int, str | None]]:
    if not any(isinstance(message.content, list) for message in session.messages or ()):
        return
    typed, whose = 0, sides((message.role for message in session.messages or ()), session.speaker)
    for message in session.messages or ():
        if role := whose[message.role]:
            typed += bool(text_of(message).strip().removeprefix("\ufeff").strip())
            yield from ((role, typed, _inline(p)) for p in other_parts(message) if _is_image(p))


def _is_image(part: Part) -> bool:
    blob = _first(part.model_extra, *_GEMINI_FIELDS)
    return part.type in _IMAGE_TYPES or str(_first(blob, "mime_type", "mimeType")).startswith(
        "image/"
    )


def _inline(part: Part) -> str | None:
    """The base 64 in OpenAI's, Anthropic's or Gemini's form of part."""
    held = _first(part.model_extra, "image_url", "source", "image", *_GEMINI_FIELDS)
    if isinstance(data := _first(held, "data"), str):
        return data
    url = held if isinstance(held, str) else _first(held, "url")
    return url.partition(",")[2] if isinstance(url, str) and url[:5].lower() == "data:" else None


def _first(fields: Any, *names: str) -> Any:
    return next(filter(None, map(fields.get, names)), None) if isinstance(fields, dict) else None


def _decoded(data: str, settings: WhiteboardSettings) -> bytes | None:
    try:
        sent = base64.b64decode(f"{data.translate(_URL_SAFE)}==")
    except ValueError:
        return None
    if len(sent) > settings.max_image_bytes:
        raise InputError(f"an image may have {settings.max_image_bytes} bytes at most")
    return cleaned(sent, settings.max_image_pixels)
