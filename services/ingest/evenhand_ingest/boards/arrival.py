"""A session's images as they arrive: found, cleaned, and kept waiting until they are read."""

import base64
import hashlib
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from PIL import Image, ImageOps, ImageStat

from evenhand.errors import InputError
from evenhand.events.inbound import Part, SessionEnded
from evenhand.events.internal import BoardsReceived, Event, GradingRequested
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.transcript import Role, Turn
from evenhand_ingest.eligibility import ineligibility
from evenhand_ingest.notes import guessed_names
from evenhand_ingest.redaction.contacts import Redactor
from evenhand_ingest.redaction.introductions import introduced
from evenhand_ingest.redaction.names import words_of
from evenhand_ingest.redaction.roster import Hashes, on_roster
from evenhand_ingest.settings import Eligibility, WhiteboardSettings
from evenhand_ingest.speaker_roles import sides
from evenhand_ingest.turns import other_parts, text_of

_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")  # some of Pillow's others run outside programs
_LONGEST_SIDE = 1568  # providers shrink anything larger themselves
_LARGEST_PNG = 2**20
_LIGHT_INK = 200
_IMAGE_TYPES = ("image_url", "input_image", "image")
_GEMINI_FIELDS = ("inline_data", "inlineData", "file_data", "fileData")
_WORD = re.compile(r"\\[a-zA-Z]+|([^\W\d_]{2,})")
_URL_SAFE = str.maketrans("-_", "+/")


def cleaned(sent: bytes, most_pixels: int) -> bytes | None:
    """Upright, and with no metadata. None if it is damaged, or of a kind that is not read."""
    too_large = InputError(f"an image may have {most_pixels} pixels at most")
    try:
        with Image.open(io.BytesIO(sent), formats=_FORMATS) as opened:
            if opened.width * opened.height > most_pixels:  # known before any pixel is decoded
                raise too_large
            is_photo = opened.format in ("JPEG", "MPO")
            opened.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
            ImageOps.exif_transpose(opened, in_place=True)
            image = opened.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError, EOFError):
        return None
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    flat = _on_a_ground(image)
    if not is_photo and len(drawing := _saved(flat, "PNG")) <= _LARGEST_PNG:
        return drawing
    return _saved(flat, "JPEG")


def _on_a_ground(image: Image.Image) -> Image.Image:
    """A canvas is often exported as ink on nothing. Being new, the result inherits no metadata."""
    ink = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    is_light = (
        ink.sum[0] > _LIGHT_INK * ink.count[0] and ink.count[0] < image.width * image.height / 2
    )
    ground = Image.new("RGB", image.size, "black" if is_light else "white")
    ground.paste(image, mask=image)
    return ground


def _saved(image: Image.Image, kind: str) -> bytes:
    image.save(written := io.BytesIO(), kind, quality=90)
    return written.getvalue()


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


def ineligibility_with(
    images: Images, session: SessionEnded, said: Sequence[Turn], rules: Eligibility
) -> str | None:
    """A board counts as a message. Words are no measure of a student who draws."""
    if any(board.role == "student" for board in images.boards):
        said = [*said, *(Turn(role=board.role, text="") for board in images.boards)]
        rules = rules.model_copy(update={"min_student_words": 0})
    return ineligibility(session, said, rules)


def names_in(session: SessionEnded, said: Sequence[Turn]) -> list[str]:
    """Those that the session lists, and those that are given in the chat."""
    texts = pairwise(["", *(turn.text for turn in said)])
    return [*(session.names or ()), *(n for asked, text in texts for n in introduced(text, asked))]


def redactor_for(
    received: BoardsReceived, roster: Hashes, pseudonyms: Pseudonyms
) -> Callable[[str], str]:
    """A sheet may bear a name that nobody listed. One that the chat kept is a word problem's."""
    key = received.student_key
    hashes = {key: {*received.name_hashes, *roster.get(key, ())}}
    listed, harmless = on_roster(hashes, pseudonyms, key), words_in(received.request.turns)
    return lambda text: Redactor(guessed_names(text, harmless), listed)(text)


def words_in(turns: Sequence[Turn]) -> set[str]:
    said = (line for turn in turns for line in turn.lines())
    return {word.casefold() for line in said for word in _WORD.findall(line)}


def held_for_reading(
    request: GradingRequested,
    images: Images,
    names: Iterable[str],
    pseudonyms: Pseudonyms,
    typed_only: str | None,
) -> BoardsReceived:
    key = request.student_key
    hashes = sorted(pseudonyms.digest("name", key, word) for word in words_of(names))
    return BoardsReceived(
        student_key=key,
        request=request,
        images=images.count,
        name_hashes=tuple(hashes),
        otherwise_ineligible=typed_only,
    )


def rows_of(event: Event, boards: Sequence[Board]) -> list[dict[str, Any]]:
    if not isinstance(event, BoardsReceived):
        return []
    about = event.request.work.model_dump(include={"session_id", "revision", "accepted_at"})
    return [
        {**about, **vars(board), "number": number, "student_key": event.student_key}
        | {"status": "waiting"}
        for number, board in enumerate(boards)
    ]
