"""Brings every session's notifications to the user's terminal, or queues them until one attaches.

They come from programs, from `notify`, and from panes that begin to need the user.
"""

import time
from collections import Counter, deque
from typing import NamedTuple

import trio

from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.model.events import NotificationRaised, SessionChanged
from muxd.model.objects import Client, most_active
from muxd.model.registry import Registry
from muxd.pane.events import Notified, StateChanged
from muxd.pane.pane import Pane
from muxd.pane.status import BLOCKED, ERROR, NEEDS_THE_USER, one_line
from muxd.recovery.store import StateStore
from muxd.view.notifying import drops_bursts

MAX_WAITING = 100
MOST_A_SECOND = 10
# A little over a second, so that a terminal that counts too has seen one pass.
_PAUSE_SECONDS = 1.1
_MUXD_SOURCE = "[muxd]"


class Notification(NamedTuple):
    """As it is shown: the title starts with its source. `pane` is an id, or empty."""

    kind: str
    pane: str
    title: str
    body: str


class _Saved(NamedTuple):
    """The notifications that wait for a client, and how many were dropped to make room."""

    waiting: list[Notification]
    dropped: int


class Notifier:
    """Sends each notification to the client that was used last, in whichever session that is.

    Past `MOST_A_SECOND`, delivery pauses for a second, and what has queued goes as one summary.
    For a terminal that shows only one a second, it pauses after each.
    """

    def __init__(
        self, registry: Registry, store: StateStore, attachments: Attachments, tasks: Tasks
    ) -> None:
        self._registry = registry
        self._attachments = attachments
        self._tasks = tasks
        self._entry = store.entry("notifications", _Saved)
        self._waiting, self._dropped = self._entry.load(_Saved([], 0))
        self._sent_at = deque([float("-inf")], maxlen=MOST_A_SECOND)
        self._is_paused = False
        # While paused: each pane's name, which is too slow to work out each time in a flood.
        self._sources: dict[str, str] = {}
        registry.events.subscribe(Notified, self._program_notified)
        registry.events.subscribe(StateChanged, self._state_changed)
        registry.events.subscribe(SessionChanged, self._session_changed)

    def notify(self, kind: str, pane: Pane | None, title: str, body: str) -> None:
        """`kind` is "program", "command" or a state, each of which has an option."""
        registry = self._registry
        if not registry.option(f"notify_{kind}", pane):
            return
        session = registry.session_of(pane).name if pane else None
        is_attached = self._recipient() is not None
        registry.events.announce(
            NotificationRaised(session, pane.id if pane else None, title, body, kind, is_attached)
        )
        title, body = (title, body) if body else ("", title)
        id = pane.id if pane else ""
        source = self._sources.get(id) or self._source(pane)
        self._waiting.append(Notification(kind, id, one_line(f"{source} {title}"), one_line(body)))
        if len(self._waiting) > MAX_WAITING:  # such a flood is saved only once a second
            self._sources[id] = source
            self._drop_one(id)
            self._pause()
        else:
            self._deliver()
            self._save()

    def _drop_one(self, newest_pane: str) -> None:
        """The oldest from the noisiest pane, so that one pane cannot crowd out the others."""
        panes = [each.pane for each in self._waiting]
        is_noisiest = panes.count(newest_pane) > MAX_WAITING // 2
        noisiest = newest_pane if is_noisiest else Counter(panes).most_common(1)[0][0]
        del self._waiting[panes.index(noisiest)]
        self._dropped += 1

    def _program_notified(self, event: Notified) -> None:
        self.notify("program", self._registry.panes[event.pane], event.title, event.body)

    def _state_changed(self, event: StateChanged) -> None:
        registry = self._registry
        state = event.program_state
        if state in NEEDS_THE_USER:
            pane = registry.panes[event.pane]
            if not registry.is_focused(pane) or registry.option("notify_in_focus", pane):
                self.notify(state, pane, state, event.program_message)

    def _session_changed(self, _: SessionChanged) -> None:
        """A client may have come."""
        if self._waiting and self._recipient():
            self._waiting = list(filter(self._is_still_true, self._waiting))
            self._deliver()
            if self._dropped:
                self._pause()
            self._save()

    def _is_still_true(self, notification: Notification) -> bool:
        """A question that has been answered meanwhile would be a false alarm."""
        pane = self._registry.panes.get(notification.pane)
        return notification.kind != BLOCKED or bool(pane and pane.status.state == BLOCKED)

    def _source(self, pane: Pane | None) -> str:
        if pane is None:
            return _MUXD_SOURCE
        if (window := self._registry.windows.get(pane)) is None:
            return f"[{self._registry.session_of(pane).name} popup]"
        return f"[{self._registry.target_of(pane)} {window.name or pane.command}]"

    def _recipient(self) -> Client | None:
        return most_active([each for each in self._attachments.displays() if not each.suspended])

    def _deliver(self) -> None:
        while self._waiting and not self._is_paused and (recipient := self._recipient()):
            now = time.monotonic()
            most = 1 if self._takes_one_a_second(recipient) else MOST_A_SECOND
            if len(self._sent_at) >= most and now - self._sent_at[-most] < _PAUSE_SECONDS:
                self._pause()
            else:
                self._sent_at.append(now)
                self._send(self._waiting.pop(0), recipient)

    def _takes_one_a_second(self, client: Client) -> bool:
        return drops_bursts(self._attachments.of(client).viewer.caller.env)

    def _pause(self) -> None:
        if not self._is_paused:
            self._is_paused = True
            self._tasks.start("a summary of notifications", self._summarise_soon)

    async def _summarise_soon(self) -> None:
        await trio.sleep(_PAUSE_SECONDS)
        self._is_paused = False
        self._sources.clear()
        if (count := len(self._waiting) + self._dropped) and (recipient := self._recipient()):
            title = f"{_MUXD_SOURCE} {count} more notification{'' if count == 1 else 's'}"
            summary = Notification("", "", title, _summary(self._waiting))
            self._send(self._waiting[0] if len(self._waiting) == count == 1 else summary, recipient)
            self._sent_at.append(time.monotonic())
            self._waiting.clear()
            self._dropped = 0
        self._save()

    def _send(self, notification: Notification, recipient: Client) -> None:
        """A program's notification also goes to whoever views its pane, as without muxd."""
        window = self._registry.window_of(notification.pane)
        viewers = window.viewers if window and notification.kind == "program" else []
        for client in {recipient, *viewers}:
            self._attachments.of(client).viewer.notify(notification.title, notification.body)

    def _save(self) -> None:
        self._entry.save(_Saved(list(self._waiting), self._dropped))


def _summary(notifications: list[Notification]) -> str:
    """As many as fit: the most urgent first, then those of the quietest panes, then the newest."""
    counts = Counter(each.pane for each in notifications)
    newest_first = notifications[::-1]
    ranked = sorted(newest_first, key=lambda each: (_urgency(each), counts[each.pane]))
    return one_line(" | ".join(f"{each.title} {each.body}" for each in ranked))


def _urgency(notification: Notification) -> int:
    return (BLOCKED, ERROR, notification.kind).index(notification.kind)
