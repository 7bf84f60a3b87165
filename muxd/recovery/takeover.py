"""Settles which server goes on, if the keeper dies at the last moment of an upgrade.

The old server exits on the keeper's word, and the new one begins on another. Between the two, the
new one cannot know what the old one has heard. So the old one also tells it, through a pipe.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from muxd.process.keeper_link import KeeperLink
from muxd.recovery.inherited import InheritedState

TAKEOVER = "takeover"


@contextmanager
def offering_takeover(keeper: KeeperLink) -> Iterator[Callable[[], object]]:
    """For the old server, which calls what this gives and exits, or else leaves the block."""
    reader, writer = os.pipe()
    try:
        # With the socket, which would otherwise close with the old server.
        keeper.put(TAKEOVER, None, [fd for fd in (reader, keeper.listener) if fd is not None])
        yield lambda: os.write(writer, b"yours")
    finally:
        keeper.drop(TAKEOVER)
        os.close(reader)
        os.close(writer)


def await_turn(keeper: KeeperLink, inherited: InheritedState) -> None:
    """For any new server. Returns once it is the only one, or else raises EOFError."""
    reader, *listener = inherited.take_fds(TAKEOVER) or [os.open(os.devnull, os.O_RDONLY)]
    for fd in listener:
        keeper.keep_listener(fd)
        os.close(fd)
    with open(reader, "rb") as pipe:
        try:
            keeper.block_for("serve")
        except EOFError:
            # After a crash there is no other server, and this one holds every program.
            if not (pipe.read() if inherited.upgrading else inherited.entries):
                raise
