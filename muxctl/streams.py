"""Waits for descriptors, reads standard input, and writes to standard error."""

import os
import select
import sys

from muxproto.launcher import write
from muxproto.text import printable


def wait_until_ready(
    reading: list[int], writing: list[int], timeout: float | None = None, sink: int | None = None
) -> list[int]:
    """Returns those of `reading` that have data or have ended.

    Raises BrokenPipeError if, meanwhile, the reader of the descriptor `sink` goes away.
    """
    if sys.platform != "linux" and sink is None:  # on macOS, poll does not work on terminals
        return select.select(reading, writing, [], timeout)[0]
    # Not select, which refuses descriptors from 1,024 on: muxctl may inherit all below that.
    poll = select.poll()
    for fd in {*reading, *writing}:
        wanted = select.POLLIN if fd in reading else 0
        poll.register(fd, wanted | select.POLLOUT if fd in writing else wanted)
    if sink is not None:
        poll.register(sink, select.POLLHUP)  # macOS reports a hang-up only if asked to
    ready = poll.poll(None if timeout is None else timeout * 1000)
    if sink is not None and dict(ready).get(sink, 0) & (select.POLLERR | select.POLLHUP):
        raise BrokenPipeError
    return [fd for fd, events in ready if events & ~select.POLLOUT and fd in reading]


def read(most: int, fd: int = 0) -> bytes:
    """Blocks, even if another process that shares `fd` has made it non-blocking."""
    while True:
        try:
            return os.read(fd, most)
        except BlockingIOError:
            wait_until_ready([fd], [])


def complain(text: str, start: str = "muxctl: ") -> None:
    """A line on standard error, if that is still there: a terminal may have been closed."""
    try:
        write(f"{start}{printable(text)}".rstrip().encode() + b"\n", 2)
    except OSError:
        pass
