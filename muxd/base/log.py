"""Log lines on standard error. If nobody reads it, lines are dropped and nothing blocks."""

import os
import select
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from muxproto.files.reading import open_private
from muxproto.text import printable

MAX_FILE = 1 << 20


def _write_if_ready(line: bytes) -> None:
    with suppress(OSError):
        if select.select([], [2], [], 0)[1]:
            os.write(2, line[: select.PIPE_BUF])


# The server, which may have threads, puts a queue in place of this.
write: Callable[[bytes], None] = _write_if_ready
# Set when standard error is a file of muxd's own, which it must keep small.
own_file: str | None = None


def log(text: str) -> None:
    if own_file:
        _rotate(own_file)
    write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} muxd: {printable(text)}\n".encode())


def log_failure(what: str, error: BaseException) -> None:
    log(f"{what} failed:")
    for line in "".join(traceback.format_exception(error)).splitlines():
        log(line)


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """Logs a failure of the block, which then ends nothing else."""
    try:
        yield
    except Exception as error:
        log_failure(what, error)


def _rotate(path: str) -> None:
    # Copied and truncated rather than renamed, since two processes hold it open.
    with suppress(OSError):
        if os.fstat(2).st_size > MAX_FILE:
            with open(f"{path}.1", "wb", opener=open_private) as older:
                older.write(os.pread(2, 2 * MAX_FILE, 0))
            os.ftruncate(2, 0)
