"""Brings every session's notifications to the user's terminal, or queues them until one attaches.

They come from programs, from `notify`, and from panes that begin to need the user.
"""

import time
from collections import Counter, deque
from functools import partial
from typing import NamedTuple

import trio

from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.features.attention.feeds import MAX_WAITING, Feed, Feeds, Notification, without
from muxd.features.attention.presence import Presence
from muxd.model.events import NotificationRaised, SessionChanged, UserAway, UserLeft
from muxd.model.grants import without_guests
from muxd.model.objects import Client, most_active
from muxd.model.registry import Registry
from muxd.pane.events import Notified, StateChanged
from muxd.pane.pane import Pane
from muxd.pane.status import BLOCKED, ERROR, one_line
from muxd.recovery.store import StateStore
from muxproto.commands.table.common import NEEDS_THE_USER
from muxproto.ui.notifying import MOST_A_SECOND, PAUSE_SECONDS, drops_bursts

_MUXD_SOURCE = "[muxd]"


class _Saved(NamedTuple):
    """The notifications that wait for a client, and how many were dropped to make room."""

    waiting: list[Notification]
    dropped: int


class _Unanswered(NamedTuple):
    """The ids of the panes of which the user is yet to be told, once they are away."""

    withheld: list[str]
    told_at_the_desk: list[str]


class Notifier(Service):
    """Sends each notification to the client that was used last, in whichever session that is.

    Past `MOST_A_SECOND`, delivery pauses for a second, and what has queued goes as one summary.
    For a terminal that shows only one a second, it pauses after each. One that was sent over a
    link waits again if the link ends before the terminal has taken it. `news` is set and replaced
    whenever a feed may have gained one.
    """

    def __init__(
        self,
        registry: Registry,
        store: StateStore,
        attachments: Attachments,
        tasks: Tasks,
        presence: Presence,
    ) -> None:
        self._registry = registry
        self._attachments = attachments
        self._tasks = tasks
        self._presence = presence
        self._entry = store.entry("notifications", _Saved)
        self._waiting, self._dropped = self._entry.load(_Saved([], 0))
        self._on_their_way: list[Notification] = []
        self._feeds = Feeds()
        self.news = trio.Event()
        self._sent_at = deque([float("-inf")], maxlen=MOST_A_SECOND)
        self._is_paused = False
        # While paused: each pane's name, which is too slow to work out each time in a flood.
        self._sources: dict[str, str] = {}
        # The ids of panes that need the user: those that kept quiet because they had the focus,
        # and those of which no hook has been told while the user was away.
        self._unanswered = store.entry("unanswered panes", _Unanswered)
        self._last_unanswered = self._unanswered.load(_Unanswered([], []))
        self._withheld, self._told_at_the_desk = map(set, self._last_unanswered)
        registry.events.subscribe(Notified, self._program_notified)
        registry.events.subscribe(StateChanged, self._state_changed)
        registry.events.subscribe(SessionChanged, self._session_changed)
        registry.events.subscribe(UserLeft, self._user_left)

    def start(self) -> None:
        """The user may have left while the server was being replaced."""
        if (self._withheld or self._told_at_the_desk) and not self._presence.is_here:
            self._tasks.start("what the user has missed", self._catch_up)

    async def _catch_up(self) -> None:
        self._user_left(UserLeft())

    def notify(self, kind: str, pane: Pane | None, title: str, body: str) -> None:
        """`kind` is "program", "command" or a state, each of which has an option."""
        registry = self._registry
        if not registry.option(f"notify_{kind}", pane):
            return
        session = registry.session_of(pane).name if pane else None
        recipient, is_away, id = self._recipient(), self._presence.is_away, pane.id if pane else ""
        registry.events.announce(
            NotificationRaised(session, id or None, title, body, kind, bool(recipient), is_away)
        )
        if kind in NEEDS_THE_USER and not is_away:
            self._told_at_the_desk.add(id)
        title, body = (title, body) if body else ("", title)
        source = self._sources.get(id) or self._source(pane)
        notification = Notification(kind, id, one_line(f"{source} {title}"), one_line(body))
        self._waiting.append(notification)
        self._feed(notification, recipient)
        if len(self._waiting) > MAX_WAITING:  # such a flood is saved only once a second
            self._sources[id] = source
            self._drop_one(id)
            self._pause()
        else:
            self._deliver()
            self._save()

    def feed_for(self, machine: str, receipt: str) -> Feed:
        """What has reached the user there need not wait for a client here."""
        feed = self._feeds.of(machine, self._waiting)
        if arrived := feed.confirm(receipt):
            self._waiting = without(self._waiting, arrived)
            self._save()
        feed.queue = list(filter(self._is_still_true, feed.queue))
        return feed

    def _feed(self, notification: Notification, recipient: Client | None) -> None:
        self._feeds.add(notification, but_for=_machine_of(recipient) if recipient else None)
        self._wake_feeds()

    def _wake_feeds(self) -> None:
        self.news.set()
        self.news = trio.Event()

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
        registry, state = self._registry, event.program_state
        self._withheld.discard(event.pane)
        self._told_at_the_desk.discard(event.pane)
        if state in NEEDS_THE_USER:
            pane = registry.panes[event.pane]
            is_watched = registry.is_focused(pane) and self._presence.is_here
            if is_watched and not registry.option("notify_in_focus", pane):
                self._withheld.add(pane.id)
            else:
                self.notify(state, pane, state, event.program_message)
        self._save_unanswered()

    def _user_left(self, _: UserLeft) -> None:
        """What began to need the user in their last minutes at the desk may not have been seen."""
        for pane in self._still_in_need(self._withheld):
            self.notify(pane.status.state, pane, pane.status.state, pane.status.message)
        if self._presence.is_away:
            panes = self._still_in_need(self._told_at_the_desk)
            lines = (
                f"{self._source(p)} {p.status.state} {p.status.message}".strip() for p in panes
            )
            self._registry.events.announce(UserAway(len(panes), one_line(" | ".join(lines))))
        self._save_unanswered()

    def _save_unanswered(self) -> None:
        """Every command at a shell changes its pane's state, and few of those change this."""
        now = _Unanswered(sorted(self._withheld), sorted(self._told_at_the_desk))
        if now != self._last_unanswered:
            self._last_unanswered = now
            self._unanswered.save(now)

    def _still_in_need(self, ids: set[str]) -> list[Pane]:
        """The most urgent first. It empties the set."""
        panes = list(filter(None, map(self._registry.panes.get, ids)))
        ids.clear()
        return sorted(panes, key=lambda pane: pane.status.rank)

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
        clients = without_guests(self._attachments.displays())
        return most_active([each for each in clients if not each.suspended])

    def _deliver(self) -> None:
        while self._waiting and not self._is_paused and (recipient := self._recipient()):
            now = time.monotonic()
            most = 1 if self._takes_one_a_second(recipient) else MOST_A_SECOND
            if len(self._sent_at) >= most and now - self._sent_at[-most] < PAUSE_SECONDS:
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
        await trio.sleep(PAUSE_SECONDS)
        self._is_paused = False
        self._sources.clear()
        if (count := len(self._waiting) + self._dropped) and (recipient := self._recipient()):
            title = f"{_MUXD_SOURCE} {count} more notification{'' if count == 1 else 's'}"
            summary = Notification("", "", title, _summary(self._waiting))
            self._feeds.remove(_machine_of(recipient), self._waiting)
            self._send(self._waiting[0] if len(self._waiting) == count == 1 else summary, recipient)
            self._sent_at.append(time.monotonic())
            self._waiting.clear()
            self._dropped = 0
        self._save()

    def _send(self, notification: Notification, recipient: Client) -> None:
        """A program's notification also goes to whoever views its pane, as without muxd."""
        window = self._registry.window_of(notification.pane)
        viewers = window.viewers if window and notification.kind == "program" else []
        self._feeds.remove(_machine_of(recipient), [notification])
        for client in {recipient, *viewers}:
            viewer = self._attachments.of(client).viewer
            viewer.notify(notification.title, notification.body)
            display = viewer.display
            if client is recipient and display and not display.terminal.is_local():
                self._on_their_way.append(notification)
                display.effects.await_receipt(partial(self._settled, notification, client))

    def _settled(self, notification: Notification, client: Client, has_arrived: bool) -> None:
        self._on_their_way = without(self._on_their_way, [notification])
        if not has_arrived:
            self._waiting.append(notification)
            self._feeds.add_for(_machine_of(client), notification)
            self._tasks.start("a notification whose link has ended", self._send_again)
        self._save()

    async def _send_again(self) -> None:
        self._wake_feeds()
        self._waiting = list(filter(self._is_still_true, self._waiting))
        self._deliver()
        self._save()

    def _save(self) -> None:
        self._entry.save(_Saved(self._on_their_way + self._waiting, self._dropped))


def _machine_of(client: Client) -> str:
    return client.terminal_id.rsplit(":", 2)[0]


def _summary(notifications: list[Notification]) -> str:
    """As many as fit: the most urgent first, then those of the quietest panes, then the newest."""
    counts = Counter(each.pane for each in notifications)
    newest_first = notifications[::-1]
    ranked = sorted(newest_first, key=lambda each: (_urgency(each), counts[each.pane]))
    return one_line(" | ".join(f"{each.title} {each.body}" for each in ranked))


def _urgency(notification: Notification) -> int:
    return (BLOCKED, ERROR, notification.kind).index(notification.kind)
