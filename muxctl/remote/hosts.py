"""The user's hosts, as one attached terminal follows them: a link to each, kept for good.

All that they say is merged here, on the user's machine. The server that the terminal is attached to
is told only how many panes need the user elsewhere.
"""

import time
from collections import deque
from collections.abc import Callable

from muxctl.attachment import TerminalAttachment
from muxctl.keyboard import Keyboard
from muxctl.link import NEVER, Link
from muxctl.remote import choices
from muxctl.remote.notifications import Notifications
from muxctl.remote.places import link_to
from muxctl.remote.sidebar import Sidebar
from muxctl.remote.watch import ClientRow, Watch
from muxctl.terminal import UserTerminal
from muxproto.files.hosts import Host
from muxproto.wire.messages import Message

# Starting an ssh takes milliseconds, so after this long the user's keys get a turn.
_TURN_SECONDS = 0.003
# Keys that are typed ahead wait no longer than this for the attached server's answer.
_BUSY_SECONDS = 2.0


class Hosts:
    """`own` watches the attached server, over the attachment's link.

    The owner waits for `reading`, `writing` and `due`, and then calls `turn`. Those are worked out
    only when something has happened, so that many hosts do not slow the typing.
    """

    def __init__(
        self,
        terminal: UserTerminal,
        keyboard: Keyboard,
        attachment: TerminalAttachment,
        places: list[str | Host],
    ) -> None:
        self._attachment = attachment
        self._keyboard = keyboard
        self._started_at = time.monotonic()
        self._notifications = Notifications(terminal)
        self.sidebar = Sidebar(terminal)
        self.on_change: Callable[[], None] | None = None
        self.own = self._watch(attachment.link)
        self.watches = [self.own]
        self._busy_until = 0.0
        self.reading: list[int] = []
        self.writing: list[int] = []
        self.use(places)

    @property
    def due(self) -> float:
        return min(self._due, self.own.due, self._notifications.due, self._busy_until or NEVER)

    @property
    def is_busy(self) -> bool:
        """Whether keys must wait, since they depend on an answer that is on its way."""
        return self._busy_until > 0

    @property
    def own_client(self) -> ClientRow:
        """As of the last look at the attached server."""
        clients = (each for each in self.own.clients if each.id == self._attachment.client)
        return next(clients, ClientRow(session=self._attachment.session))

    def use(self, places: list[str | Host]) -> None:
        """Follow these, in this order. The attached server is among them."""
        known = {each.link.place: each for each in self.watches}
        self.watches = [
            known.pop(each) if each in known else self._watch(link_to(each)) for each in places
        ]
        for watch in known.values():
            watch.link.close()
        self._follow(self.own)

    def hold_keys(self, is_held: bool) -> None:
        is_held &= self.own.link.lost_at is None
        self._busy_until = time.monotonic() + _BUSY_SECONDS if is_held else 0.0

    def list_opened(self, is_open: bool) -> None:
        for watch in self.watches:
            watch.is_listed = is_open
            if is_open:
                watch.look_soon(for_saved=True)
                watch.link.hurry()
        self.stir()

    def stir(self) -> None:
        """Somebody else has used one of the links."""
        self._due = 0.0

    def leave_for(self, watch: Watch) -> None:
        """The terminal has been detached, and is about to attach over this watch's link."""
        self.own.is_attached = False
        self.own.link.use_to_attach(False)
        if self.own.link.lost_at is None and not self.own.has_given_up:
            self.own.link.reopen()  # the last of the old attachment must not meet a new one
        watch.link.use_to_attach(True)
        self._follow(watch)

    def attached(self, attachment: TerminalAttachment) -> None:
        self._attachment = attachment
        self._changed()

    def turn(self, readable: list[int], received: list[Message]) -> None:
        """`received` is what has come over the attachment's link."""
        now = time.monotonic()
        self.own.ask_if_due()
        self.own.take(received)
        if now >= self._busy_until:
            self._busy_until = 0.0
        if now >= self._due or self.writing or not self._listening.isdisjoint(readable):
            self._turn_others(readable, now)

    def end_message(self) -> None:
        """A key is about to be taken, or the terminal to be lent."""
        self._notifications.end_message(self._attachment)

    def draw(self) -> None:
        attachment = self._attachment
        if attachment.session and attachment.elsewhere is None:
            self._changed()
        self._notifications.show(attachment, self._keyboard.bindings.notify_with)
        self.sidebar.draw(attachment.room)
        self._keyboard.claims = self.sidebar.holds if attachment.room else None

    def _watch(self, link: Link) -> Watch:
        return Watch(link, self._changed, self._notifications.add, self._idle_seconds)

    def _follow(self, own: Watch) -> None:
        self.own = own
        own.is_attached = True
        self._others = deque(each for each in self.watches if each is not own)
        self._listening: set[int] = set()
        self.reading = self.writing = []
        self.stir()

    def _turn_others(self, readable: list[int], now: float) -> None:
        ready, others = set(readable), self._others
        for _ in range(len(others)):
            others.rotate(-1)  # so that a host that never pauses cannot starve those after it
            watch, link = others[-1], others[-1].link
            if min(watch.due, link.due) <= now or not ready.isdisjoint(link.reading):
                watch.ask_if_due()
                watch.turn(readable)
            link.flush()
            if time.monotonic() > now + _TURN_SECONDS:
                break
        self.reading = [fd for each in others for fd in each.link.reading]
        self.writing = [fd for each in others for fd in each.link.writing]
        self._listening = set(self.reading)
        self._due = min((min(each.due, each.link.due) for each in others), default=NEVER)

    def _idle_seconds(self) -> float:
        return time.monotonic() - max(self._keyboard.typed_at, self._started_at)

    def _changed(self) -> None:
        others = [each for each in self.watches if each is not self.own]
        self._attachment.tell_of_elsewhere(len(choices.waiting(others)))
        self.sidebar.update(others)
        if self.on_change:
            self.on_change()
