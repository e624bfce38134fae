"""From the bytes of a user's file to its text."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import chardet

from evenhand.errors import InputError

log = logging.getLogger(__name__)

# What Excel and text editors write. Each rarer code page would be mistaken for one of these.
_USUAL = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1250"),
    *("cp1251", "cp932", "gb18030", "cp949", "big5"),
)
_COLOUR = re.compile(r"\x1b(?:\[[\d;:]{0,40}[mK]|\(B)")
# Mac Roman's á, é, í and others, inside a word, where they make no sense in another code page.
_ONLY_ON_A_MAC = re.compile(rb"[a-z]{2}[\x87-\x8a\x8d-\x90]|[a-z]{2}\x92[ao]|[a-z]\x96[ao]\b")
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_stated: ContextVar[str | None] = ContextVar("encoding", default=None)


@contextmanager
def assuming(encoding: str | None) -> Iterator[None]:
    """Within the block, every file is taken to be in the encoding that the user stated."""
    token = _stated.set(encoding)
    try:
        yield
    finally:
        _stated.reset(token)


def decode(data: bytes) -> str:
    """The text without its BOM or a terminal's colours. Line ends are left as they are."""
    return without_colours(_decoded(data)).lstrip("\ufeff")


def without_colours(text: str) -> str:
    """Text that was saved from a terminal has codes for them, which hide how a line begins."""
    return _COLOUR.sub("", text)


def _decoded(data: bytes) -> str:
    if stated := _stated.get():
        try:
            return data.decode(stated)
        except (LookupError, UnicodeError) as error:
            raise InputError(f"--encoding {stated} does not fit: {error}.") from None
    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data) + 1, include_encodings=_USUAL
    )
    # Of equal guesses, the commoner code page.
    best = max(guesses, key=lambda g: (round(g["confidence"], 3), g["encoding"] == "Windows-1252"))
    found = best["encoding"] or "utf-8"
    if not (data.isascii() or found.lower().startswith("utf")):
        found = "Mac-Roman" if _is_mac_roman(data) else found
        log.warning("A file was read as %s. If letters look wrong, give --encoding.", found)
    return data.decode(found, "replace")


def _is_mac_roman(data: bytes) -> bool:
    """Going by a quarter of its accents. The library takes a short such file for Japanese."""
    return 4 * len(_ONLY_ON_A_MAC.findall(data)) > len(_NOT_ASCII.findall(data))
