"""Waits until a descriptor can be read or written."""

from __future__ import annotations

import select
import sys


def wait_until_ready(
    reading: list[int], writing: list[int], timeout: float | None = None
) -> list[int]:
    """Returns those of `reading` that have data or have ended."""
    if sys.platform != "linux":  # on macOS, poll does not work on terminals
        return select.select(reading, writing, [], timeout)[0]
    # Not select, which refuses descriptors from 1,024 on: muxctl may inherit all below that.
    poll = select.poll()
    for fd in {*reading, *writing}:
        wanted = select.POLLIN if fd in reading else 0
        poll.register(fd, wanted | select.POLLOUT if fd in writing else wanted)
    ready = poll.poll(None if timeout is None else timeout * 1000)
    return [fd for fd, events in ready if events & ~select.POLLOUT and fd in reading]
