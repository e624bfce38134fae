"""From the bytes of a user's file to its text."""

import codecs
import re
from contextlib import suppress

# The little-endian mark of UTF-32 starts with that of UTF-16, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SAMPLE = 200_000
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "gb18030", "cp949", "cp950"]
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{3,}")
# A Mac's á, ç, é, è, í, ü or ö inside a word, where Windows has a symbol or nothing at all.
_MAC_ACCENT = re.compile(rb"[a-z][\x87\x88\x8d\x8e\x8f\x90\x9f]")
# Central Europe's ł, ą, ż or ľ inside a word, where the West has ³, ¹, ¿ or ¾.
_CENTRAL_ACCENT = re.compile(rb"[a-z][\xb3\xb9\xbe\xbf][a-z\xf3]")
_WINDOWS = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte)
    for byte in range(0x80, 0x100)
}


def decode(data: bytes) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or a legacy code page, without its BOM.

    Line ends are left as they are. This never fails: a binary file comes out as nonsense.
    """
    if wide := _wide_encoding(data):
        return data.decode(wide, "replace").lstrip("\ufeff")
    data = data.removeprefix(codecs.BOM_UTF8)
    with suppress(UnicodeDecodeError):
        return data.decode().lstrip("\ufeff")
    if legacy := _legacy_encoding(data):
        return data.decode(legacy, "replace")
    # Line by line, since rows pasted together from two exports may be in two encodings.
    return "".join(map(_western_line, data.splitlines(keepends=True)))


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:4000]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 > 4 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _legacy_encoding(data: bytes) -> str | None:
    """The code page, unless it is Windows' Western one, which detectors often get wrong."""
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    beyond = len(_BEYOND_ASCII.findall(sample))
    if len(_CENTRAL_ACCENT.findall(sample)) > beyond / 10:
        return "cp1250"
    if sum(map(len, _FOREIGN_WORD.findall(sample))) > beyond / 2:
        from charset_normalizer import from_bytes

        guess = from_bytes(sample, cp_isolation=["utf_8", *_OTHER_SCRIPTS]).best()
        return guess.encoding if guess else None
    accents = len(_MAC_ACCENT.findall(sample))
    return "mac_roman" if accents > beyond / 5 else None


def _western_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("ascii", "surrogateescape").translate(_WINDOWS)
