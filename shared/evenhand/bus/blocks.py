"""Keeping a full stream from dropping its oldest message.

nats-server 2.9 admits a message if its headers and body fit under the stream's byte limit. It
then stores the subject and some framing as well, and if those take the stream past the limit it
deletes the oldest message, whatever the discard policy. When the limit and every stored message
are whole numbers of blocks, a message either fits whole or is refused.
"""

from collections.abc import Mapping

BLOCK = 256  # more than the framing and the longest subject together

_PADDING = "Evenhand-Padding"
_RECORD_FRAMING = 34
_HEADER_FRAMING = len("NATS/1.0\r\n\r\n")


def in_blocks(size: int) -> int:
    """Rounded up. A limit of -1, for none, stays as it is."""
    return size + -size % BLOCK if size > 0 else size


def padded(subject: str, headers: Mapping[str, str], body: bytes) -> dict[str, str]:
    """The headers, with one more that brings the stored message to a whole number of blocks."""
    whole = {**headers, _PADDING: "."}
    lines = len("".join([f"{name}: {value.strip()}\r\n" for name, value in whole.items()]).encode())
    size = _RECORD_FRAMING + len(subject) + _HEADER_FRAMING + lines + len(body)
    whole[_PADDING] += "." * (in_blocks(size) - size)
    return whole
