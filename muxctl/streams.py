"""Standard input and error. Any process that shares one can make it non-blocking for all."""

import os

from muxctl.ready import wait_until_ready
from muxproto.launcher import write
from muxproto.text import printable


def read(most: int, fd: int = 0) -> bytes:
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
