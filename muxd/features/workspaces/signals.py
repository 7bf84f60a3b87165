"""Writes the last save when the server itself is told to end."""

import signal

import trio

from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.features.workspaces.saves import Saves

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGHUP)


class SaveOnSignal(Service):
    """An init system may signal the keeper and the server together, or the server first.

    Unless the keeper stops this server meanwhile, the signal is then a crash like any other.
    """

    def __init__(self, saves: Saves, tasks: Tasks) -> None:
        self._saves = saves
        self._tasks = tasks

    def start(self) -> None:
        self._tasks.start_vital("the watch for signals", self._watch)

    async def _watch(self) -> None:
        fatal = [each for each in _STOP_SIGNALS if signal.getsignal(each) != signal.SIG_IGN]
        for each in fatal:  # for when this task has ended, and the last save is being written
            signal.signal(each, lambda *_: None)
        with trio.open_signal_receiver(*fatal) as signals:
            number = await anext(signals)
            self._saves.look_at_programs()
            await self._saves.write_last()
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
