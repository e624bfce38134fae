"""Inflating a message within a bound: the broker's megabyte can hold a gigabyte."""

import zlib

from evenhand.errors import InputError

LARGEST_CONTENT = 64 * 2**20
"""Bytes. A session at ingest's limits, with its draft, is under half of it."""

_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_PIECE = 4096  # each member that ends copies what is left of its piece


class UnreadableMessageError(InputError, zlib.error):
    """No retry can read it, so a consumer makes it a dead letter at once."""


def inflated(body: bytes, encoding: str, most: int) -> bytes:
    """No more than `most` bytes are ever made."""
    too_large = UnreadableMessageError(f"The message is over {most} bytes.")
    if (encoding := encoding.strip().lower()) in ("", "identity"):
        if len(body) > most:
            raise too_large
        return body
    if encoding not in ("gzip", "x-gzip", "deflate"):
        raise UnreadableMessageError("The message's Content-Encoding should be gzip or deflate.")
    content, inflater = bytearray(), zlib.decompressobj(_GZIP_OR_ZLIB)
    for start in range(0, len(body), _PIECE):
        left = body[start : start + _PIECE]
        while left:
            if inflater.eof:  # gzip files may be joined end to end
                inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                content += inflater.decompress(left, most + 1 - len(content))
            except zlib.error:
                raise UnreadableMessageError("The message is not valid gzip or deflate.") from None
            if len(content) > most:
                raise too_large
            left = inflater.unused_data
    if not inflater.eof:
        raise UnreadableMessageError("The compressed message was cut short.")
    return bytes(content)
