"""zstd, failing as all else does when memory is short. Any thread may call these."""

from collections.abc import Iterator
from contextlib import contextmanager

import zstandard

MAGIC = zstandard.FRAME_HEADER


def compress(data: bytes, level: int = 3) -> bytes:
    with _as_memory_error():
        # The library's result keeps as much memory as the data took, and a copy does not.
        return bytes(memoryview(zstandard.compress(data, level)))


def decompress(data: bytes) -> bytes:
    with _as_memory_error():
        return zstandard.decompress(data)


@contextmanager
def _as_memory_error() -> Iterator[None]:
    try:
        yield
    except zstandard.ZstdError as error:
        if "Allocation error" in str(error):
            raise MemoryError from error
        raise
