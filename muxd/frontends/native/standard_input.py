"""Gives a program the standard input of the muxctl that asked for it."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress

import trio

from muxd.operations.call import Call


class Feed:
    """`fd` is for the program to read. `began` and `ended` tell how far a copy to it has got."""

    def __init__(self, fd: int) -> None:
        self.fd = fd
        self.began = trio.Event()
        self.ended = trio.Event()


@asynccontextmanager
async def standard_input(call: Call) -> AsyncIterator[Feed]:
    """On this machine it is the caller's own descriptor, so the program takes only what it reads.

    From another, it is a pipe that is filled for as long as the block runs.
    """
    passed = call.transport.take_descriptor() if call.transport else None
    if passed is not None:
        with open(passed, "rb", buffering=0):
            feed = Feed(passed)
            feed.began.set()
            feed.ended.set()
            yield feed
        return
    reading, writing = os.pipe()
    with open(reading, "rb", buffering=0), closing(trio.lowlevel.FdStream(writing)) as pipe:
        failure = None
        async with trio.open_nursery() as nursery:
            nursery.start_soon(_copy, call, pipe, feed := Feed(reading))
            try:
                yield feed
            except Exception as error:  # or the nursery would wrap it in a group
                failure = error
            nursery.cancel_scope.cancel()
        if failure:
            raise failure


async def _copy(call: Call, pipe: trio.lowlevel.FdStream, feed: Feed) -> None:
    with suppress(trio.BrokenResourceError):
        while data := await call.read_input():
            feed.began.set()
            await pipe.send_all(data)
    pipe.close()
    feed.began.set()
    feed.ended.set()
