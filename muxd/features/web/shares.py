"""The links by which guests reach one session each, and the connections that came by them."""

import hashlib
import hmac
import math
import secrets
import time
from collections import Counter
from functools import partial
from typing import Any, NamedTuple

import trio

from muxd.base.log import log
from muxd.base.services import Service
from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.clients.guests import Guest, GuestCheck, refuse
from muxd.clients.transport import Transport
from muxd.model.events import Farewell, SessionChanged, SessionClosed, SessionRenamed
from muxd.model.grants import Grant
from muxd.model.objects import Session
from muxd.pane.pane import Pane
from muxd.recovery.store import StateStore
from muxd.view.format_context import World
from muxproto.commands.rights import LOOK, TYPE, WATCH
from muxproto.text import printable, quoted
from muxproto.wire.errors import LimitExceeded, Refused

MAX_SHARES = 64
MAX_CONNECTIONS = 32
_MAX_NAME = 100
# A guest who comes back within this time has only lost the link, and is not announced again.
_RETURN_SECONDS = 60
_ANNOUNCED_MILLISECONDS = 4000
# The clock of a sleep stops while the machine is suspended. So while guests are here, the time of
# day is looked at this often.
_CHECK_SECONDS = 1.0


class Share(NamedTuple):
    """One link. `session` is an id, and `shown_in` the id of the pane where it was printed."""

    id: str
    digest: bytes
    session: str
    write: bool
    created: float
    expires: float
    shown_in: str = ""


class SessionShared(NamedTuple):
    """An event: a link to this session has been made."""

    session: Session


class _Visit(NamedTuple):
    """One connection. A guest may have several, which have the same `who`."""

    share: str
    name: str
    tab: str
    since: float

    @property
    def who(self) -> tuple[str, str, str]:
        return self.share, self.name, self.tab


class Shares(Service):
    """A link belongs to its session, whatever that is called, and ends with it."""

    def __init__(
        self,
        world: World,
        attachments: Attachments,
        guests: GuestCheck,
        store: StateStore,
        tasks: Tasks,
    ) -> None:
        self._world = world
        self._registry = registry = world.registry
        self._attachments = attachments
        self._tasks = tasks
        self._entry = store.entry("shares", list[Share])
        self.all = self._entry.load([])
        self._visits: dict[Transport, _Visit] = {}
        # When each guest was last here.
        self._left_at: dict[tuple[str, str, str], float] = {}
        self._sleep = trio.CancelScope()
        guests.admit = self._admit
        registry.events.subscribe(SessionClosed, self._session_closed)
        registry.events.subscribe(SessionRenamed, self._session_renamed)
        registry.events.subscribe(SessionChanged, self._session_changed)

    def start(self) -> None:
        self._tasks.start_vital("the expiry of guests' links", self._expire)

    def add(self, session: Session, write: bool, seconds: float, pane: Pane | None) -> str:
        """Returns the token, which is kept nowhere. The link is to be printed in `pane`."""
        if len(self.all) >= MAX_SHARES:
            raise LimitExceeded(f"there can be {MAX_SHARES} links: end one with 'unshare'")
        token, now = secrets.token_urlsafe(24), time.time()
        shown_in = pane.id if pane else ""
        id = secrets.token_hex(3)
        new = Share(id, _digest(token), session.id, write, now, now + seconds, shown_in)
        self._check_who_can_read(new)
        self.all.append(new)
        self._changed()
        self._registry.events.announce(SessionShared(session))
        return token

    def end(self, ended: list[Share]) -> None:
        self.all = [each for each in self.all if each not in ended]
        ids = {each.id for each in ended}
        for transport in [each for each, visit in self._visits.items() if visit.share in ids]:
            if attachment := self._attachments.on(transport):
                self._registry.dismiss(attachment.client, None)
            _cut(transport)
        writable = {each.session for each in self.all if each.write}
        for client in self._registry.all_clients():
            is_absent_guest = client.grant.is_scoped and not client.is_connected
            if is_absent_guest and client.takes_rows and client.session.id not in writable:
                self._registry.dismiss(client, None)  # its place would be kept for a day
        self._changed()

    def row(self, share: Share) -> dict[str, Any]:
        """A guest may have several connections, and is listed once."""
        session = self._registry.session_by_id(share.session)
        visits = (each for each in reversed(self._visits.values()) if each.share == share.id)
        first = {visit.who: visit for visit in visits if visit.name}
        return {
            "id": share.id,
            "session": session.name if session else None,
            "write": share.write,
            "created": int(share.created),
            "expires": int(share.expires),
            "guests": [{"name": each.name, "since": int(each.since)} for each in first.values()],
        }

    def _check_who_can_read(self, new: Share) -> None:
        """A guest can read a pane's history, and so outstay their own link by another there."""
        for other in self.all:
            if self._is_in(new.shown_in, other.session):
                raise Refused(
                    f"the guests of link {other.id} could read the new link in this pane: make it "
                    "in another session or at muxd's prompt, or end that one with 'unshare'"
                )
            if self._is_in(other.shown_in, new.session):
                raise Refused(
                    f"a guest could read link {other.id} in {other.shown_in}, where it was "
                    f"printed: close that pane, or run 'unshare {other.id}'"
                )

    def _is_in(self, pane_id: str, session_id: str) -> bool:
        pane, session = self._registry.panes.get(pane_id), self._registry.session_by_id(session_id)
        return bool(pane and session and pane in session)

    def _admit(self, guest: Guest, transport: Transport) -> Grant:
        digest, now = _digest(guest.token), time.time()
        share = next((each for each in self.all if hmac.compare_digest(each.digest, digest)), None)
        session = self._registry.session_by_id(share.session) if share else None
        if share is None or session is None or now >= share.expires:
            refuse()
        if sum(visit.share == share.id for visit in self._visits.values()) >= MAX_CONNECTIONS:
            raise LimitExceeded(f"this link has {MAX_CONNECTIONS} connections already")
        name = printable(guest.name[:_MAX_NAME])
        visit = _Visit(share.id, name, guest.tab[:_MAX_NAME], now)
        is_new = name and now > self._left_at.get(visit.who, 0) + _RETURN_SECONDS
        if is_new and not any(each.who == visit.who for each in self._visits.values()):
            news = f"{'can type in' if share.write else 'is watching'} {quoted(session.name)}"
            log(f"a guest of link {share.id} {news}: {name}")
            self._registry.tell(session, f"a guest {news}: {name}", _ANNOUNCED_MILLISECONDS)
        self._visits[transport] = visit
        transport.on_close = partial(self._left, transport)
        self._count_guests()
        return Grant((LOOK, TYPE) if share.write else (WATCH,), (session.name,))

    def _left(self, transport: Transport) -> None:
        visit = self._visits.pop(transport)
        now = time.time()
        recent = {who: at for who, at in self._left_at.items() if at > now - _RETURN_SECONDS}
        self._left_at = recent | {visit.who: now}
        self._count_guests()

    def _changed(self) -> None:
        self._entry.save(self.all)
        self._count_guests()

    def _count_guests(self) -> None:
        registry, sessions = self._registry, {each.id: each.session for each in self.all}
        here = {visit.who for visit in self._visits.values() if visit.name}
        before = self._world.guests
        self._world.guests = dict(Counter(sessions[id] for id, *_ in here if id in sessions))
        self._sleep.cancel()  # how soon to look for an expired link depends on who is here
        concerned = map(registry.session_by_id, {*before, *sessions.values()})
        with registry.changing(*filter(None, concerned)):
            pass  # announcing a change updates their status lines, and the owner's first page

    async def _expire(self) -> None:
        while True:
            if expired := [each for each in self.all if each.expires <= time.time()]:
                self.end(expired)
            left = min((each.expires - time.time() for each in self.all), default=math.inf)
            with trio.CancelScope() as self._sleep:
                await trio.sleep(max(min(left, _CHECK_SECONDS if self._visits else left), 0))

    def _session_closed(self, event: SessionClosed) -> None:
        if ended := [each for each in self.all if each.session == event.context]:
            self.end(ended)

    def _session_renamed(self, event: SessionRenamed) -> None:
        """Another session may take the old name. So guests connect again, and get the new one."""
        for client in self._registry.all_clients():
            if client.takes_rows and client.grant.sessions == (event.old,):
                client.grant = client.grant._replace(sessions=(event.session,))
        for transport in list(self._visits):
            if transport.grant.sessions == (event.old,):
                _cut(transport)

    def _session_changed(self, event: SessionChanged) -> None:
        """The owner's commands can move any client, even a guest's to another session."""
        session = event.session
        for client in [each for each in session.all_clients if not each.grant.covers(session.name)]:
            farewell = Farewell("detached", "moved out of the shared session", 0)
            self._registry.dismiss(client, farewell)


def _cut(transport: Transport) -> None:
    """Requests that have arrived and are yet to be read get no rights either."""
    transport.grant = Grant()
    transport.hang_up()


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
