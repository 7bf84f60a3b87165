"""The keeper's event loop: descriptors, timers and signals, each with a callback."""

import os
import selectors
import signal
import time
from collections.abc import Callable

from muxd.base.log import log_failure

Callback = Callable[[], None]
# A callback that fails may leave its descriptor ready, and be called again at once.
_REST_AFTER_FAILURE = 0.05


class Loop:
    """Calls back when a descriptor is ready, a timer is due or a signal has come."""

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        self._timers: dict[Callback, float] = {}
        self._signals: dict[int, Callback] = {}
        self._wakeup, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        self.watch(self._wakeup, self._take_signals)

    def watch(self, fd: int, callback: Callback, *, writable: bool = False) -> None:
        self.unwatch(fd)
        events = selectors.EVENT_READ | selectors.EVENT_WRITE * writable
        self._selector.register(fd, events, callback)

    def unwatch(self, fd: int) -> None:
        if fd in self._selector.get_map():
            self._selector.unregister(fd)

    def on_exit(self, exit_watch: int, callback: Callback) -> None:
        """Call once, when a descriptor from `watch_exit` is readable, and close that."""

        def ended() -> None:
            self.unwatch(exit_watch)
            os.close(exit_watch)
            callback()

        self.watch(exit_watch, ended)

    def after(self, seconds: float, callback: Callback) -> None:
        """Call once, later. This replaces an earlier timer with the same callback."""
        self._timers[callback] = time.monotonic() + seconds

    def cancel(self, callback: Callback) -> None:
        self._timers.pop(callback, None)

    def on_signal(self, number: int, callback: Callback) -> None:
        self._signals[number] = callback
        signal.signal(number, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])

    def turn(self) -> None:
        timeout = min(self._timers.values()) - time.monotonic() if self._timers else None
        for key, _ in self._selector.select(timeout):
            # An earlier callback of this turn may have closed the descriptor.
            current = self._selector.get_map().get(key.fd)
            if current and current.data == key.data:
                _call(key.data)
        for callback in list(self._timers):
            if self._timers.get(callback, float("inf")) <= time.monotonic():
                del self._timers[callback]
                _call(callback)

    def _take_signals(self) -> None:
        for number in dict.fromkeys(os.read(self._wakeup, 4096)):
            _call(self._signals[number])


def _call(callback: Callback) -> None:
    """The keeper's end would be every program's, so no failure gets past this."""
    try:
        callback()
    except Exception as error:
        log_failure("a step of the keeper", error)
        time.sleep(_REST_AFTER_FAILURE)
