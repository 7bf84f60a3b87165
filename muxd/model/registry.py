"""The root of the model: every session, and the rules that hold at the end of each change.

The changes themselves are in muxd/operations/. Each is made inside `Registry.changing`.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from typing import Any
from weakref import WeakValueDictionary

from muxd.base.events import EventStream
from muxd.base.kept import Kept
from muxd.model import events, rules
from muxd.model.buffers import Buffers
from muxd.model.closed import ClosedPanes
from muxd.model.events import Farewell
from muxd.model.following import Followers
from muxd.model.groups import Groups
from muxd.model.key_times import KeyTimes
from muxd.model.objects import Client, Session, Window, WindowLink
from muxd.pane.pane import Pane
from muxd.pane.program import in_words, known
from muxd.settings import DEFAULTS, Config, Options, beneath_changes, size_of
from muxproto.text import printable, quoted
from muxproto.wire.errors import AlreadyExists


class Registry:
    """Holds the sessions, and finds a pane by its id and a window by its pane.

    `panes` includes those of popups, which have no window. For a linked window, `windows` has the
    oldest link. `config` is the settings in force, and `tmux_defaults` are for when `tmux` is on.
    """

    next_pane: Kept[int] = 0
    next_window: Kept[int] = 0
    next_session: Kept[int] = 0
    # The id of the pane that the user has marked, if any.
    marked: Kept[str] = ""

    def __init__(
        self,
        from_file: Config,
        stream: EventStream,
        changes: Config | None = None,
        tmux_defaults: Callable[[], Config] = lambda: DEFAULTS,
    ) -> None:
        self.events = stream
        self._tmux_defaults = tmux_defaults
        self.use_settings(from_file, changes or Config())
        self.sessions: dict[str, Session] = {}
        self.windows: dict[Pane, WindowLink] = {}
        self.panes: dict[str, Pane] = {}
        self.popups: dict[Pane, Client] = {}
        self.clients_by_id: dict[str, Client] = {}
        self.windows_by_id: WeakValueDictionary[str, Window] = WeakValueDictionary()
        self.buffers = Buffers(stream)
        self._groups = Groups()
        self._followers = Followers()
        self.marked_link: WindowLink | None = None
        # These go up with every change, and every change of a setting, for whoever keeps a result.
        self.revision = self.settings_revision = 0
        # The exit statuses of the latest panes and sessions to exit, by id and by name.
        self.statuses: dict[str, int] = {}
        self.closed = ClosedPanes()
        self.last_activity = 0
        self.keys = KeyTimes()
        # The panes that someone could type into, as their programs were last told.
        self._focused: set[Pane] = set()
        # The sessions whose last program has exited, and which stay until someone has seen that.
        self.exited: list[Session] = []
        self._changed: dict[Session, None] = {}
        self._depth = 0
        self.relinked = False

    @contextmanager
    def changing(self, *sessions: Session) -> Iterator[None]:
        """Surrounds an operation. At its end the rules are applied, and then its events go out.

        Blocks nest, so a command can make one change of several operations. It must not wait.
        """
        with self.events.deferred():
            self._changed |= dict.fromkeys(sessions)
            self._depth += 1
            try:
                yield
            finally:
                try:
                    if self._depth == 1:
                        self._follow_links()
                finally:  # or after one failure, no later change would ever end
                    self._depth -= 1
                if not self._depth:
                    self._reconcile()
        # A change of its own, so that subscribers have seen the session that the clients came to.
        while not self._depth and (seen := next(filter(self._need_not_stay, self.exited), None)):
            self.remove(seen)

    def use_settings(self, from_file: Config, changes: Config) -> None:
        """`changes` are those that commands have made since the file was read."""
        self.from_file = from_file
        self.changes = changes
        self.beneath_changes = beneath_changes(from_file, changes, self._tmux_defaults)
        self.config = self.beneath_changes.beneath(changes)
        self.size_of_changes = sum(size_of(name, value) for _, name, value in changes.settings())

    def tell(self, session: Session, text: str, milliseconds: int | None = None) -> None:
        self.events.announce(events.Notice(session, text, milliseconds))

    # Looking things up

    def running(self) -> list[Session]:
        return [s for _, s in sorted(self.sessions.items()) if s.exit_status is None]

    def clients(self) -> list[Client]:
        """The clients that count as attached."""
        return [client for client in self.clients_by_id.values() if client.is_attached]

    def all_clients(self) -> list[Client]:
        return list(self.clients_by_id.values())

    def client_by_id(self, id: str) -> Client | None:
        return self.clients_by_id.get(id)

    def session_by_id(self, id: str) -> Session | None:
        return next((session for session in self.sessions.values() if session.id == id), None)

    def group_of(self, session: Session) -> list[Session]:
        """Its members, oldest first. A session that is in no group gives none."""
        members = (each for each in self.sessions.values() if each.is_grouped_with(session))
        return sorted(members, key=lambda each: each.number)

    def scopes(self, holder: Session | WindowLink | Pane | None) -> tuple[Options, ...]:
        """Where something's options are looked for, from its own outwards."""
        if isinstance(holder, Pane):
            window = self.windows.get(holder)
            return holder.options, *(window.scopes if window else ())
        if isinstance(holder, WindowLink):
            return holder.scopes
        return (holder.options,) if holder else ()

    def option(self, name: str, holder: Session | WindowLink | Pane | None = None) -> Any:
        return self.config.option(name, *self.scopes(holder))

    def session_of(self, pane: Pane) -> Session:
        return (self.popups.get(pane) or self.windows[pane]).session

    def window_seen_from(self, session: Session | None, pane: Pane) -> WindowLink:
        """The pane's window as that session lists it, if it does."""
        home = self.windows[pane]
        links = home.links
        if session and len(links) > 1 and (own := session.window_of(pane)):
            return own
        return links[0] if links else home

    def window_by_id(self, id: str) -> WindowLink | None:
        window = self.windows_by_id.get(id)
        return window.links[0] if window and window.links else None

    def window_of(self, pane_id: str) -> WindowLink | None:
        return self.windows.get(self.panes[pane_id]) if pane_id in self.panes else None

    def pane_index(self, window: WindowLink, pane: Pane) -> int:
        """The number that the user sees, through this link to the pane's window."""
        return window.panes.index(pane) + int(self.option("pane_base_index", window))

    def target_of(self, pane: Pane) -> str:
        """The pane as SESSION:WINDOW.PANE."""
        window = self.windows[pane]
        return f"{window.session.name}:{window.index}.{self.pane_index(window, pane)}"

    def is_focused(self, pane: Pane) -> bool:
        """Whether some client could type into it just now."""
        return pane in self._focused

    def departed(self, target: str) -> int | None:
        """The exit status of a pane or session that is no longer listed."""
        listed = target in self.panes or target in self.sessions
        return None if listed else self.statuses.get(target)

    def free_name(self) -> str:
        names = chain(["main"], map(str, count(1)))
        return next(name for name in names if name not in self.sessions)

    def check_name(self, name: str) -> None:
        if (taken := self.sessions.get(name)) and taken.exit_status is None:
            raise AlreadyExists(
                f"a session named {quoted(name)} exists: attach to it, or choose another name"
            )

    # Sessions

    def adopt(self, session: Session) -> None:
        """Take in an earlier server's session as it is. No program can tell, until the next change.

        So a new server can do this while the old one may still have to carry on.
        """
        self.sessions[session.name] = session
        self.next_session = max(self.next_session, session.number)
        for client in session.all_clients:
            self.clients_by_id[client.id] = client
            self.last_activity = max(self.last_activity, client.active_at)
            if client.popup:
                pane = client.popup.pane
                self.popups[pane] = client
                self.panes[pane.id] = pane
        if session.exit_status is not None:
            self.exited.append(session)
        for window in session.windows:
            self.windows_by_id[window.id] = window.contents
            for pane in window.panes if window is window.links[0] else ():
                self.windows[pane] = window
                self.panes[pane.id] = pane
                self.events.announce(events.PaneListed(pane))
        if session.group:
            self._groups.agree(self.sessions.values())
        self._focused = self._focused_panes()

    def remove(self, session: Session) -> None:
        """Take a session off the list. Clients that are left in it are shown how it exited."""
        status = session.exit_status or 0
        client_status = 1 if known(status) is None else status
        message = f"session {printable(session.name)} exited with {in_words(status)}"
        message = "exited" if self.option("tmux") and not status else message
        with self.changing(session):
            self.shelter_clients(session)
            for client in session.all_clients.copy():
                self.dismiss(client, Farewell("exited", message, client_status, client.pane.id))
            del self.sessions[session.name]
            if session in self.exited:
                self.exited.remove(session)
            windows = session.windows.copy()
            for window in windows:
                self._changed |= dict.fromkeys(link.session for link in window.links)
                session.unlist(window)
                if not window.links:
                    for pane in window.panes:
                        self.release(pane)
                    window.members = {}
                    window.floats = {}
                    window.slots = window.rects = {}
                    window.zoomed = None
                    window.shared_history.panes.clear()
            session.focus_history.panes.clear()
            for window in windows:
                self.events.announce(events.WindowClosed(session.name, window.index, window.id))
            self.events.announce(events.SessionClosed(session.name, session.id))

    def move_client(self, client: Client, window: WindowLink) -> None:
        """Within a change to both sessions, put the client in that of this window."""
        before = client.session
        session = window.session
        client.window = window
        if before is not session:
            before.all_clients.remove(client)
            session.all_clients.append(client)
            client.last_session = before.id
            session.used_at = time.time()
            session.attached_at = int(session.used_at)
            self.events.announce(events.ClientSwitched(session.name, client.id))

    def shelter_clients(self, session: Session) -> None:
        """Move an ending session's clients to another, if `detach_on_destroy` says so."""
        if not session.all_clients:
            return
        others = [each for each in self.running() if each is not session and each.windows]
        usual = rules.refuge(session, others, self.option("detach_on_destroy", session))
        latest = rules.refuge(session, others, "off")
        for client in session.all_clients.copy():
            refuge = usual or (latest if client.outlives_session else None)
            if refuge and client.grant.covers(refuge.name):
                with self.changing(refuge):
                    self.move_client(client, refuge.current)

    def _need_not_stay(self, exited: Session) -> bool:
        return bool(exited.clients) or not self.option("keep_exited", exited)

    def dismiss(self, client: Client, farewell: Farewell | None) -> None:
        """End a client for good. With no farewell, it is forgotten and never told."""
        session = client.session
        if client in session.all_clients:
            with self.changing(session):
                if client.popup:
                    self.release(client.popup.pane)
                session.all_clients.remove(client)
                del self.clients_by_id[client.id]
                if client.is_attached:
                    self.events.announce(events.ClientDetached(session.name, client.id))
                self.events.announce(events.ClientEnded(client, farewell))

    # Windows and panes

    def new_pane_number(self) -> int:
        self.next_pane += 1
        return self.next_pane - 1

    def free_index(self, session: Session) -> int:
        taken = {window.index for window in session.windows}
        first: int = self.option("base_index", session)
        return next(index for index in count(first) if index not in taken)

    def carry(self, pane: Pane, source: Window, window: WindowLink) -> None:
        """Within a change, move a floating pane to another window."""
        self._changed |= dict.fromkeys(link.session for link in (window, *source.links))
        window.floats[pane] = source.floats.pop(pane)
        window.members[pane.number] = source.members.pop(pane.number)
        source.focus_history.forget(pane)
        source.slots = source.rects = {}
        source.zoomed = None if source.zoomed is pane else source.zoomed
        self.windows[pane] = window
        self.events.announce(events.PaneMoved(window.session.name, pane.id, window.index))

    def marked_window(self) -> WindowLink | None:
        """Of a linked window's links, only the one through which the pane was marked counts."""
        return self.marked_link or self.window_of(self.marked)

    def unmark(self) -> None:
        self.marked = ""
        self.marked_link = None

    def sessions_of_only(self, pane: Pane) -> list[Session]:
        """The sessions that have no other pane than this."""
        contents = self.windows[pane].contents
        if len(contents.members) != 1:
            return []
        sessions = dict.fromkeys(link.session for link in contents.links)
        return [each for each in sessions if all(w.contents is contents for w in each.windows)]

    def _follow_links(self) -> None:
        """A change reaches every session that shares a window, and ends any that it has emptied."""
        is_grouped = any(session.group for session in self._changed)
        copies = self._groups.agree(self.sessions.values()) if is_grouped else []
        self._changed |= dict.fromkeys(copies)
        self._bring_floats_along()
        if copies or self.relinked:
            self.relinked = False
            self._changed |= dict.fromkeys(self.sessions.values())
            listed = {pane for session in self.sessions.values() for pane in session.panes()}
            for pane in [each for each in self.windows if each not in listed]:
                self.release(pane)
        for session in list(self._changed):
            if not session.windows and self.sessions.get(session.name) is session:
                self.remove(session)
        for window in [window for session in self._changed for window in session.windows]:
            links = window.links
            self._changed |= dict.fromkeys(link.session for link in links)
            self.windows |= dict.fromkeys(window.members.values(), links[0])
        # A pane that was marked through a link is marked for no longer than that lasts, as in tmux.
        if (link := self.marked_link) and (marked := self.panes.get(self.marked)):
            is_listed = link in link.links and link.session not in copies
            if not (is_listed and marked in link):
                self.unmark()

    def _bring_floats_along(self) -> None:
        for pane, source, destination in self._followers.moves(list(self._changed)):
            if destination:
                self.carry(pane, source, destination)
            elif pane in self.windows:
                self.release(pane)

    def _reconcile(self) -> None:
        changed = self._changed
        self._changed = {}
        self.revision += 1
        rules.reconcile(list(changed), self.config)
        for session in changed:
            self.events.announce(events.SessionChanged(session))
        # Each program that has gained its first viewer, or lost its last, may want to know.
        before = self._focused
        self._focused = self._focused_panes()
        for pane in before ^ self._focused:
            if self.option("focus_events"):
                pane.report_focus(pane in self._focused)
            if pane in self._focused:
                self.events.announce(events.PaneFocused(self.session_of(pane).name, pane.id))
            elif pane in self.windows:
                self.events.announce(events.PaneUnfocused(pane.id))

    def _focused_panes(self) -> set[Pane]:
        return {each.pane for each in self.clients() if each.may_type and not each.suspended}

    def release(self, pane: Pane) -> None:
        session = self.session_of(pane)
        del self.panes[pane.id]
        if window := self.windows.pop(pane, None):
            self.events.announce(events.PaneClosed(session.name, pane.id, window.id))
        else:
            self.popups.pop(pane).popup = None
        if self.marked == pane.id:
            self.unmark()
        for each in (session, *self.sessions.values()):
            each.focus_history.forget(pane)
        for client in self.all_clients():
            client.focus_history.forget(pane)
        self.events.announce(events.PaneReleased(pane, *self.closed.keep(pane, session.name)))
