"""Runs a long job without holding the server's loop."""

import time

import trio

from muxd.pane.worker_thread import borrow, in_thread
from muxd.screen.steps import Steps, T

_SLICE_SECONDS = 0.001


async def run_in_slices(steps: Steps[T]) -> T:
    """Other tasks run after each millisecond of steps, and a long call goes to a thread."""
    deadline = time.monotonic() + _SLICE_SECONDS
    while True:
        try:
            call = next(steps)
        except StopIteration as done:
            return done.value  # type: ignore[no-any-return]
        if call and call.borrows:
            await borrow(call.borrows, call.work)
        elif call:
            await in_thread(call.work)
        elif time.monotonic() < deadline:
            continue
        await trio.lowlevel.checkpoint()
        deadline = time.monotonic() + _SLICE_SECONDS
