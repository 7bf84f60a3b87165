"""Notes what happens in windows that nobody is viewing, for the status line to show."""

import math
import time

import trio

from muxd.base.log import log
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.model.alerts import is_alerted
from muxd.model.events import (
    Alerted,
    ConfigChanged,
    Notice,
    PaneListed,
    WindowActive,
    WindowMoved,
    WindowSilent,
)
from muxd.model.objects import WindowLink
from muxd.model.registry import Registry
from muxd.pane.events import BellRang, HistoryTrimmed, ImageRefused
from muxd.pane.pane import Follower, Pane

# A window in view gets no flag, so only this limits the alerts for its activity.
_SECONDS_BETWEEN_ALERTS = 1.0


class Alerts(Service, Follower):
    """Sets each window's `activity`, `bell` and `silence`, and passes on what its panes report.

    A task times the silences. It sleeps until a window with `monitor_silence` could fall silent.
    """

    def __init__(self, registry: Registry, tasks: Tasks) -> None:
        self._registry = registry
        self._tasks = tasks
        # By id, the windows that are watched for silence: since when, or None once it is reported.
        self._quiet_since: dict[str, float | None] = {}
        self._alerted_at = -math.inf
        self._sleep = trio.CancelScope()
        registry.events.subscribe(PaneListed, self._pane_listed)
        registry.events.subscribe(BellRang, self._rang)
        registry.events.subscribe(HistoryTrimmed, lambda event: self._tell(*event))
        registry.events.subscribe(ImageRefused, self._image_refused)
        registry.events.subscribe(ConfigChanged, self._config_changed)
        registry.events.subscribe(WindowMoved, lambda _: self._sleep.cancel())

    def output_shown(self, pane: Pane) -> None:
        registry = self._registry
        window = registry.windows[pane]
        if window.id in self._quiet_since:
            if self._quiet_since[window.id] is None:
                self._sleep.cancel()
            self._quiet_since[window.id] = pane.output.printed_at
        for link in window.links:
            if link.activity or not registry.option("monitor_activity", link):
                continue
            if link.is_in_view:
                if pane.output.printed_at > self._alerted_at + _SECONDS_BETWEEN_ALERTS:
                    self._alerted_at = pane.output.printed_at
                    self._alert("activity", link)
            elif len(link.session.windows) > 1:
                with registry.changing(link.session):
                    link.activity = True
                    registry.events.announce(WindowActive(link.session.name, pane.id, link.index))
                    self._alert("activity", link)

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
                    self._alert("silence", window)
        return soonest

    def _alert(self, what: str, window: WindowLink) -> None:
        registry, session = self._registry, window.session
        if not is_alerted(registry, what, window):
            return
        registry.events.announce(Alerted(what, session.id, window.id))
        how, in_tmux = registry.option(f"visual_{what}", window), registry.option("tmux")
        text = f"{what} in window {window.index}"
        if in_tmux:
            is_current = window is session.current
            text = (f"{what} in current window" if is_current else text).capitalize()
        # A display passes a bell on by itself. Only tmux rings for the others unasked.
        rings = what != "bell" and (how == "both" or (how == "off" and in_tmux))
        if rings or how != "off":
            registry.events.announce(Notice(session, "" if how == "off" else text, rings=rings))

    def _pane_listed(self, event: PaneListed) -> None:
        event.pane.follow(self)
        if self._registry.option("monitor_silence", event.pane):
            self._sleep.cancel()

    def _config_changed(self, event: ConfigChanged) -> None:
        if event.touches("monitor_silence"):
            self._sleep.cancel()

    def _rang(self, event: BellRang) -> None:
        window = self._registry.window_of(event.pane)
        if window is None or not self._registry.option("monitor_bell", window):
            return
        for link in window.links:
            self._alert("bell", link)
        if not (window.bell or window.is_in_view):
            with self._registry.changing(window.session):
                for link in window.links:
                    link.bell = True

    def _image_refused(self, event: ImageRefused) -> None:
        self._tell(event.pane, f"an image in {event.pane} is not shown: {event.reason}")

    def _tell(self, pane: str, message: str) -> None:
        log(message)
        if window := self._registry.window_of(pane):
            self._registry.tell(window.session, message)
