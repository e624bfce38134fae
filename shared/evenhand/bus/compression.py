"""Inflating a message within a bound: the broker's megabyte can hold a gigabyte."""

import zlib
from collections.abc import Iterator

from evenhand.errors import InputError

LARGEST_CONTENT = 64 * 2**20
"""Bytes. A session at ingest's limits, with its draft, is under half of it."""
COMPRESSED = ("gzip", "x-gzip", "deflate")
"""The values of Content-Encoding that an `Inflater` reads."""

_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_PIECE = 4096  # each member that ends copies what is left of its piece


class UnreadableMessageError(InputError, zlib.error):
    """No retry can read it, so a consumer makes it a dead letter at once."""


class Inflater:
    """Inflates a body as it arrives. `what` names the body in errors.

    It makes at most one byte more than `most`, by which the caller knows that there is too much.
    """

    def __init__(self, what: str, most: int) -> None:
        self._what, self._room = what, most + 1
        self._member = zlib.decompressobj(_GZIP_OR_ZLIB)

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        for start in range(0, len(chunk), _PIECE):
            left = chunk[start : start + _PIECE]
            while left and self._room:
                if self._member.eof:  # gzip files may be joined end to end
                    self._member = zlib.decompressobj(_GZIP_OR_ZLIB)
                try:
                    piece = self._member.decompress(left, self._room)
                except zlib.error:
                    said = f"The {self._what} is not valid gzip or deflate."
                    raise UnreadableMessageError(said) from None
                self._room -= len(piece)
                yield piece
                left = self._member.unused_data

    def finish(self) -> None:
        if not self._member.eof:
            raise UnreadableMessageError(f"The compressed {self._what} was cut short.")


def inflated(body: bytes, encoding: str, most: int) -> bytes:
    """A message's content, if that is no more than `most` bytes."""
    too_large = UnreadableMessageError(f"The message is over {most} bytes.")
    if (encoding := encoding.strip().lower()) in ("", "identity"):
        if len(body) > most:
            raise too_large
        return body
    if encoding not in COMPRESSED:
        raise UnreadableMessageError("The message's Content-Encoding should be gzip or deflate.")
    content, inflater = bytearray(), Inflater("message", most)
    for piece in inflater.feed(body):
        content += piece
    if len(content) > most:
        raise too_large
    inflater.finish()
    return bytes(content)
