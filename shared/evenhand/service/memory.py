"""Keeping a long-running process's memory level, at little cost in CPU."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

RELEASE_SECONDS = 30
_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # at Python's 700, one batch of events sets off dozens
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_LARGE = 2**20  # bytes; above the buffer that asyncio takes for each read of a socket


@contextmanager
def tuned() -> Iterator[None]:
    """For a process that has finished starting.

    The garbage collector need not walk, again and again, what the imports left for good. And left
    to itself, glibc keeps for each thread as much as that thread has ever needed, up to 64 MB.
    """
    if glibc := _glibc():
        glibc.mallopt(_M_MMAP_THRESHOLD, _LARGE)
        glibc.mallopt(_M_TRIM_THRESHOLD, _LARGE)
    thresholds = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *thresholds[1:])
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


async def release() -> None:
    """Return to the system what is no longer used, even in the middle of a heap.

    With so few collections, Python's own full one would come after tens of thousands of sessions.
    """
    gc.collect()
    if glibc := _glibc():
        glibc.malloc_trim(0)


def _glibc() -> ctypes.CDLL | None:
    library = ctypes.CDLL(None) if sys.platform == "linux" else None
    return library if hasattr(library, "gnu_get_libc_version") else None
