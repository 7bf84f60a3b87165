"""Accepts connections, and turns them away politely when descriptors run out."""

import errno
import os
import socket
from collections.abc import Callable

import trio

from muxproto.wire.errors import LimitExceeded
from muxproto.wire.messages import Failure, encode

_FULL = "the server is out of file descriptors: close some clients or panes, or raise ulimit -Hn"


async def accept_forever(fd: int, accepted: Callable[[socket.socket], None]) -> None:
    """Takes over the listening descriptor."""
    spare = os.dup(0)
    try:
        with socket.socket(fileno=fd) as listener:
            listener.setblocking(False)
            while True:
                await trio.lowlevel.wait_readable(listener)
                try:
                    accepted(listener.accept()[0])
                except OSError as error:
                    if error.errno == errno.EMFILE:
                        # Left waiting, the connection would keep the listener readable.
                        os.close(spare)
                        _refuse(listener)
                        spare = os.dup(0)
                    elif error.errno in (errno.ENFILE, errno.ENOMEM, errno.ENOBUFS):
                        await trio.sleep(0.1)
    finally:
        os.close(spare)


def _refuse(listener: socket.socket) -> None:
    try:
        with listener.accept()[0] as refused:
            refused.send(
                encode(Failure(code=LimitExceeded.code, message=_FULL)), socket.MSG_DONTWAIT
            )
    except OSError:
        pass
