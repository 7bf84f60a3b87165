"""Measures how long any one task holds the server's loop."""

from time import perf_counter

import trio

from muxd.base.services import Service


class Stalls(Service, trio.abc.Instrument):
    """Remembers the longest step that any task has taken, for `status`.

    By the clock on the wall, so time in which the system ran something else counts too.
    """

    def __init__(self) -> None:
        self.longest = 0.0
        self.task = ""
        self._started = perf_counter()

    def start(self) -> None:
        self._started = perf_counter()
        trio.lowlevel.add_instrument(self)

    def before_task_step(self, task: trio.lowlevel.Task) -> None:
        self._started = perf_counter()

    def after_task_step(self, task: trio.lowlevel.Task) -> None:
        if (seconds := perf_counter() - self._started) > self.longest:
            self.longest = seconds
            self.task = task.name
