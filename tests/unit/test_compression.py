import gzip
import tracemalloc
import zlib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.bus.compression import UnreadableMessageError
from evenhand.bus.connection import BusMessage

seeded = settings(derandomize=True, deadline=None, max_examples=60)


def read(body, most, encoding="gzip"):
    return BusMessage("any", body, {"content-encoding": encoding}).content_within(most)


@seeded
@given(st.lists(st.binary(), min_size=1, max_size=4), st.sampled_from([1, 5000]))
def test_content_comes_back_whole_up_to_the_bound_and_not_a_byte_past_it(parts, times):
    whole = b"".join(part * times for part in parts)
    joined = b"".join(gzip.compress(part * times) for part in parts)
    for body, encoding in ((joined, " GZip"), (zlib.compress(whole), "deflate"), (whole, "")):
        assert read(body, len(whole), encoding) == whole
        if whole:
            with pytest.raises(UnreadableMessageError, match="is over"):
                read(body, len(whole) - 1, encoding)


@seeded
@given(st.binary(min_size=1), st.data())
def test_a_damaged_message_is_never_read_as_something_else(content, data):
    body = bytearray(gzip.compress(content, mtime=0))
    place = data.draw(st.integers(0, len(body) - 1))
    with pytest.raises(UnreadableMessageError, match="cut short"):
        read(bytes(body[:place]), 10**6)
    body[place] ^= data.draw(st.integers(1, 255))
    with suppress(UnreadableMessageError):
        assert read(bytes(body), 10**6) == content


def test_no_more_than_the_bound_is_inflated():
    body = gzip.compress(bytes(2**20)) * 500
    tracemalloc.start()
    with pytest.raises(UnreadableMessageError):
        read(body, 2**20)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < 8 * 2**20


def test_an_unknown_encoding_is_named():
    with pytest.raises(UnreadableMessageError, match="gzip or deflate"):
        read(b"{}", 10, "br")
