"""Notes what happens in windows that nobody is viewing, for the status line to show."""

import math
import time

import trio

from muxd.base.log import log
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.model.events import (
    ConfigChanged,
    Notice,
    PaneListed,
    WindowActive,
    WindowMoved,
    WindowSilent,
)
from muxd.model.objects import WindowLink
from muxd.model.registry import Registry
from muxd.pane.events import BellRang, HistoryTrimmed
from muxd.pane.pane import Follower, Pane


class Alerts(Service, Follower):
    """Sets each window's `activity`, `bell` and `silence`, and passes on what its panes report.

    A task times the silences. It sleeps until a window with `monitor_silence` could fall silent.
    """

    def __init__(self, registry: Registry, tasks: Tasks) -> None:
        self._registry = registry
        self._tasks = tasks
        # By id, the windows that are watched for silence: since when, or None once it is reported.
        self._quiet_since: dict[str, float | None] = {}
        self._sleep = trio.CancelScope()
        registry.events.subscribe(PaneListed, self._pane_listed)
        registry.events.subscribe(BellRang, self._rang)
        registry.events.subscribe(HistoryTrimmed, self._trimmed)
        registry.events.subscribe(ConfigChanged, self._config_changed)
        registry.events.subscribe(WindowMoved, lambda _: self._sleep.cancel())

    def output_shown(self, pane: Pane) -> None:
        registry = self._registry
        window = registry.windows[pane]
        if window.id in self._quiet_since:
            if self._quiet_since[window.id] is None:
                self._sleep.cancel()
            self._quiet_since[window.id] = pane.printed_at
        for link in window.links:
            if link.activity or len(link.session.windows) == 1 or link.is_in_view:
                continue
            if registry.option("monitor_activity", link):
                with registry.changing(link.session):
                    link.activity = True
                    registry.events.announce(WindowActive(link.session.name, pane.id, link.index))
                    self._tell("activity", link)

    def start(self) -> None:
        self._tasks.start_vital("the watch for silence", self._run)

    async def _run(self) -> None:
        while True:
            with trio.CancelScope() as self._sleep:
                await trio.sleep(self._report_silences())

    def _report_silences(self) -> float:
        """Returns the seconds until the next window could count as silent."""
        registry = self._registry
        now = time.monotonic()
        soonest = math.inf
        before = self._quiet_since
        self._quiet_since = {}
        for window in dict.fromkeys(registry.windows.values()):
            if not (seconds := registry.option("monitor_silence", window)):
                continue
            since = self._quiet_since[window.id] = before.get(window.id, now)
            if since is not None and now < since + seconds:
                soonest = min(soonest, since + seconds - now)
            elif since is not None:
                self._quiet_since[window.id] = None
                with registry.changing(window.session):
                    window.silence = True
                    event = WindowSilent(window.session.name, window.index, window.id)
                    registry.events.announce(event)
                    self._tell("silence", window)
        return soonest

    def _tell(self, what: str, window: WindowLink) -> None:
        if (how := self._registry.option(f"visual_{what}", window)) != "off":
            text = f"{what} in window {window.index}"
            self._registry.events.announce(Notice(window.session, text, rings=how == "both"))

    def _pane_listed(self, event: PaneListed) -> None:
        event.pane.follow(self)
        if self._registry.option("monitor_silence", event.pane):
            self._sleep.cancel()

    def _config_changed(self, event: ConfigChanged) -> None:
        if event.touches("monitor_silence"):
            self._sleep.cancel()

    def _rang(self, event: BellRang) -> None:
        window = self._registry.window_of(event.pane)
        if window is None or window.bell or window.is_in_view:
            return
        if self._registry.option("monitor_bell", window):
            with self._registry.changing(window.session):
                for link in window.links:
                    link.bell = True

    def _trimmed(self, event: HistoryTrimmed) -> None:
        log(event.message)
        if window := self._registry.window_of(event.pane):
            self._registry.tell(window.session, event.message)
