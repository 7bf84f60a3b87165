"""The root of the model: every session, and the making and ending of sessions and panes.

Each operation here, in viewing.py and in arranging.py leaves the model consistent and announces
what it did. Commands change sessions, windows and clients through these alone.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from muxd.config import Config
from muxd.events import EventStream
from muxd.pane.pane import Pane
from muxd.session import events, layout, rules
from muxd.session.closed import ClosedPanes
from muxd.session.events import Farewell
from muxd.session.model import Client, Session, Size, Window
from muxproto.errors import AlreadyExists
from muxproto.text import printable, quoted

MAX_EXITED = 64
MAX_STATUSES = 2 * 1024  # an exit can leave two: under the pane's id, and the session's name


class Registry:
    """Holds the sessions, and finds a pane by its id and a window by its pane."""

    def __init__(self, config: Config, stream: EventStream) -> None:
        self.config, self.events = config, stream
        self.sessions: dict[str, Session] = {}
        self.windows: dict[Pane, Window] = {}
        self.panes: dict[str, Pane] = {}
        self.paste_buffer = b""
        # Of the latest panes and sessions to exit, by id and by name.
        self.statuses: dict[str, int] = {}
        self.closed = ClosedPanes()
        self.last_activity = self.next_pane = self.next_window = self._last_number = 0
        # The panes that someone could type into, as their programs were last told.
        self._focused: set[Pane] = set()
        self._exited: list[Session] = []
        self._changed: dict[Session, None] = {}
        self._depth = 0

    @contextmanager
    def changing(self, *sessions: Session) -> Iterator[None]:
        """Surrounds an operation. At its end the rules are applied, and then its events go out.

        Blocks nest, so a command can make one change of several operations. It must not wait.
        """
        with self.events.held():
            self._changed |= dict.fromkeys(sessions)
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1
                if not self._depth:
                    self._reconcile()
        # A change of its own, so that subscribers have seen the session that the clients came to.
        while not self._depth and (seen := next((s for s in self._exited if s.clients), None)):
            self.remove(seen)

    def configure(self, config: Config) -> None:
        with self.changing(*self.sessions.values()):
            self.config = config
            for pane in self.panes.values():
                pane.screen.keep_history(config.history)
            self.events.announce(events.ConfigChanged())

    def tell(self, session: Session, text: str) -> None:
        self.events.announce(events.Notice(session, text))

    # Looking things up

    def running(self) -> list[Session]:
        return [s for _, s in sorted(self.sessions.items()) if s.exit_status is None]

    def clients(self) -> list[Client]:
        """Those that count as attached."""
        return [client for session in self.sessions.values() for client in session.clients]

    def all_clients(self) -> list[Client]:
        return [client for session in self.sessions.values() for client in session.all_clients]

    def window_of(self, pane_id: str) -> Window | None:
        return self.windows[self.panes[pane_id]] if pane_id in self.panes else None

    def departed(self, target: str) -> int | None:
        """The exit status of a pane or session that is no longer listed."""
        listed = target in self.panes or target in self.sessions
        return None if listed else self.statuses.get(target)

    def free_name(self) -> str:
        names = ("main", *map(str, range(1, len(self.sessions) + 1)))
        return next(name for name in names if name not in self.sessions)

    def check_name(self, name: str) -> None:
        if (taken := self.sessions.get(name)) and taken.exit_status is None:
            raise AlreadyExists(
                f"a session named {quoted(name)} exists: attach to it, or choose another name"
            )

    # Sessions

    def create(self, name: str, pane: Pane) -> Session:
        self._claim(name)
        self._last_number += 1
        session = Session(self._last_number, name, int(time.time()))
        with self.changing(session):
            self.sessions[name] = session
            self.statuses.pop(name, None)
            self.events.announce(events.SessionCreated(name))
            self.add_window(session, pane, pane.size)
            session.focus_history.visit(pane)
        return session

    def adopt(self, session: Session) -> None:
        """Take in an earlier server's session as it is. No program can tell, until the next change.

        So a new server can do this while the old one may still have to carry on.
        """
        self.sessions[session.name] = session
        self._last_number = max(self._last_number, session.number)
        for client in session.all_clients:
            self.last_activity = max(self.last_activity, client.active_at)
        if session.exit_status is not None:
            self._exited.append(session)
        for window in session.windows:
            for pane in window.panes:
                self.windows[pane], self.panes[pane.id] = window, pane
                self.events.announce(events.PaneListed(pane))
        self._focused = self._focused_panes()

    def rename(self, session: Session, name: str) -> None:
        if name != session.name:
            with self.changing(session):
                self._claim(name)
                del self.sessions[session.name]
                self.events.announce(events.SessionRenamed(name, session.name))
                session.name, self.sessions[name] = name, session

    def kill(self, session: Session) -> None:
        farewell = Farewell("killed", f"session {printable(session.name)} was killed", 1)
        with self.changing(session):
            for client in session.all_clients.copy():
                self.dismiss(client, farewell)
            self.remove(session)

    def remove(self, session: Session) -> None:
        """Take a session off the list. Clients that are left in it are shown how it exited."""
        status = session.exit_status or 0
        message = f"session {printable(session.name)} exited with status {status}"
        with self.changing(session):
            for client in session.all_clients.copy():
                self.dismiss(client, Farewell("exited", message, status, client.pane.id))
            del self.sessions[session.name]
            if session in self._exited:
                self._exited.remove(session)
            for pane in list(session.panes()):
                self._release(pane)
            for window in session.windows:
                window.members, window.rects, window.zoomed = {}, {}, None
            session.windows = []
            self.events.announce(events.SessionClosed(session.name))

    def dismiss(self, client: Client, farewell: Farewell | None) -> None:
        """End a client for good. With no farewell, it is forgotten and never told."""
        session = client.session
        if client in session.all_clients:
            with self.changing(session):
                session.all_clients.remove(client)
                if client.is_connected:
                    self.events.announce(events.ClientDetached(session.name, client.id))
                self.events.announce(events.ClientEnded(client, farewell))

    # Windows and panes

    def new_pane_number(self) -> int:
        self.next_pane += 1
        return self.next_pane - 1

    def add_window(self, session: Session, pane: Pane, size: Size) -> Window:
        taken = {window.index for window in session.windows}
        index = next(index for index in count() if index not in taken)
        self.next_window += 1
        window = Window(session, f"@{self.next_window - 1}", index, size, pane.number, {})
        with self.changing(session):
            session.windows = sorted([*session.windows, window], key=lambda window: window.index)
            self.place(pane, window)
        return window

    def place(self, pane: Pane, window: Window) -> None:
        """Make the pane a member of the window, within a change that also puts it in the tree."""
        where = (window.session.name, pane.id, window.index)
        with self.changing(window.session):
            if pane in self.windows:
                self.events.announce(events.PaneMoved(*where))
            else:
                self.events.announce(events.PaneListed(pane))
                self.events.announce(events.PaneCreated(*where))
            window.members[pane.number], window.zoomed = pane, None
            self.windows[pane], self.panes[pane.id] = window, pane

    def lift(self, pane: Pane) -> None:
        """Take the pane out of its window, within a change that also places or releases it."""
        window = self.windows[pane]
        with self.changing(window.session):
            del window.members[pane.number]
            window.zoomed, window.rects = None, {}
            if window.members:
                window.tree = layout.remove(window.tree, pane.number)
            else:
                window.session.windows.remove(window)

    def close(self, pane: Pane) -> None:
        """End a pane, and with the last one its window and its session."""
        session = self.windows[pane].session
        with self.changing(session):
            if session.is_simple:
                self.kill(session)
            else:
                self.lift(pane)
                self._release(pane)

    def pane_ended(self, pane: Pane) -> None:
        """The program has exited. With nobody there to see it, a session stays as a record."""
        session, status = self.windows[pane].session, pane.program.status
        with self.changing(session):
            self.events.announce(events.PaneExited(session.name, pane.id, status))
            names = [pane.id, session.name] if session.is_simple else [pane.id]
            self.statuses |= dict.fromkeys(names, status or 0)
            while len(self.statuses) > MAX_STATUSES:
                del self.statuses[next(iter(self.statuses))]
            if session.is_simple:
                session.exit_status = status
                self._exited.append(session)
            else:
                if status:
                    self.tell(session, _failure(pane))
                self.close(pane)
        if len(self._exited) > MAX_EXITED:
            self.remove(self._exited[0])

    def _reconcile(self) -> None:
        changed, self._changed = self._changed, {}
        for session in changed:
            rules.reconcile(session, self.config)
            self.events.announce(events.SessionChanged(session))
        # Each program that has gained its first viewer, or lost its last, may want to know.
        before, self._focused = self._focused, self._focused_panes()
        for pane in before ^ self._focused:
            pane.report_focus(pane in self._focused)

    def _focused_panes(self) -> set[Pane]:
        return {each.pane for each in self.clients() if not (each.read_only or each.suspended)}

    def _claim(self, name: str) -> None:
        self.check_name(name)
        if name in self.sessions:
            self.remove(self.sessions[name])

    def _release(self, pane: Pane) -> None:
        session = self.windows.pop(pane).session
        del self.panes[pane.id]
        for each in (session, *self.sessions.values()):
            each.focus_history.forget(pane)
        for client in self.all_clients():
            client.focus_history.forget(pane)
        self.events.announce(events.PaneClosed(session.name, pane.id))
        self.events.announce(events.PaneReleased(pane, *self.closed.keep(pane)))


def _failure(pane: Pane) -> str:
    """What to tell those who may never have seen the screen of a program that failed."""
    last_line = pane.screen.text(join=True).rstrip().rpartition("\n")[2].strip()
    reason = f" after {quoted(last_line)}" if last_line else ""
    return f"{pane.id} exited with status {pane.program.status}{reason}; see 'capture {pane.id}'"
