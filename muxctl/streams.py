"""Standard input and output. Any process that shares one can make it non-blocking for all."""

import os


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


def _wait_for(readable: list[int], writable: list[int]) -> None:
    from muxctl.ready import wait_until_ready

    wait_until_ready(readable, writable)
