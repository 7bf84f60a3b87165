"""Standard input and output. Any process that shares one can make it non-blocking for all."""

import os

from muxproto.text import printable


def read(most: int) -> bytes:
    while True:
        try:
            return os.read(0, most)
        except BlockingIOError:
            _wait_for([0], [])


def write(data: bytes, fd: int = 1) -> None:
    while data:
        try:
            data = data[os.write(fd, data) :]
        except BlockingIOError:
            _wait_for([], [fd])


def complain(text: str, start: str = "muxctl: ") -> None:
    """A line on standard error, if that is still there: a terminal may have been closed."""
    try:
        write(f"{start}{printable(text)}".rstrip().encode() + b"\n", 2)
    except OSError:
        pass


def _wait_for(readable: list[int], writable: list[int]) -> None:
    from muxctl.ready import wait_until_ready

    wait_until_ready(readable, writable)
