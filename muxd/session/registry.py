"""All sessions and clients, and the rules that hold between them."""

import time
from collections.abc import Callable
from itertools import count
from typing import Any

from muxd.config import Config
from muxd.log import log
from muxd.pane.pane import Pane, Watcher
from muxd.pane.pieces import Kind, Piece
from muxd.session import layout
from muxd.session.closed import ClosedPanes
from muxd.session.events import Events
from muxd.session.model import Client, Session, Size, Window
from muxproto.errors import AlreadyExists
from muxproto.text import printable, quoted

DEFAULT_SIZE = (80, 24)
MAX_EXITED = 64
MAX_STATUSES = 2 * 1024  # an exit can leave two: under the pane's id, and the session's name


class Registry(Watcher):
    """Whoever changes a session calls `settle`. `release` is told of each pane that leaves."""

    def __init__(self, config: Config, release: Callable[[Pane], None]) -> None:
        self.config = config
        self.sessions: dict[str, Session] = {}
        self.windows: dict[Pane, Window] = {}
        self.panes: dict[str, Pane] = {}
        self.observers: list[Callable[[Session], None]] = []
        self.paste_buffer = b""
        self.events = Events()
        # Of the latest panes and sessions to exit, by id and by name.
        self.statuses: dict[str, int] = {}
        self.closed = ClosedPanes()
        # The panes that someone could type into, as their programs were last told.
        self._focused: set[Pane] = set()
        self._release = release
        self._exited: list[Session] = []
        self._last_number = self._last_activity = self.next_window = 0

    def announce(self, event: str, pane: Pane, **fields: Any) -> None:
        session = self.windows[pane].session.name if pane in self.windows else None
        self.events.add(event, session=session, pane=pane.id, **fields)

    def departed(self, target: str) -> int | None:
        """The exit status of a pane or session that is no longer listed."""
        listed = target in self.panes or target in self.sessions
        return None if listed else self.statuses.get(target)

    # Sessions

    def free_name(self) -> str:
        names = ("main", *map(str, range(1, len(self.sessions) + 1)))
        return next(name for name in names if name not in self.sessions)

    def check_name(self, name: str) -> None:
        if (taken := self.sessions.get(name)) and taken.exit_status is None:
            raise AlreadyExists(
                f"a session named {quoted(name)} exists: attach to it, or choose another name"
            )

    def running(self) -> list[Session]:
        return [s for _, s in sorted(self.sessions.items()) if s.exit_status is None]

    def create(self, name: str, pane: Pane) -> Session:
        self._claim(name)
        self._last_number += 1
        session = self.sessions[name] = Session(self._last_number, name, int(time.time()))
        self.statuses.pop(name, None)
        self.events.add("session_created", session=name)
        self.add_window(session, pane, pane.size)
        session.focus_history.visit(pane)
        self.settle(session)
        return session

    def adopt(self, session: Session) -> None:
        """An earlier server's, whole."""
        self.sessions[session.name] = session
        self._last_number = max(self._last_number, session.number)
        self._last_activity = max([self._last_activity, *(c.active_at for c in session.clients)])
        self._exited += [session] * (session.exit_status is not None)
        for window in session.windows:
            for pane in window.panes:
                self.windows[pane], self.panes[pane.id] = window, pane
                pane.watchers.append(self)
        self._focused = self._focused_panes()

    def rename(self, session: Session, name: str) -> None:
        if name != session.name:
            self._claim(name)
            del self.sessions[session.name]
            self.events.add("session_renamed", session=name, old=session.name)
            session.name, self.sessions[name] = name, session
            self.settle(session)

    def kill(self, session: Session) -> None:
        for client in session.clients.copy():
            client.presence.end("killed", f"session {printable(session.name)} was killed")
        self.remove(session)

    def remove(self, session: Session) -> None:
        del self.sessions[session.name]
        if session in self._exited:
            self._exited.remove(session)
        for pane in session.panes():
            self._forget(pane)
        session.windows = []
        self.events.add("session_closed", session=session.name)
        self.settle(session)

    # Windows and panes

    def add_window(self, session: Session, pane: Pane, size: Size) -> Window:
        taken = {window.index for window in session.windows}
        index = next(index for index in count() if index not in taken)
        self.next_window += 1
        window = Window(session, f"@{self.next_window - 1}", index, size, pane.number, {})
        session.windows = sorted([*session.windows, window], key=lambda window: window.index)
        self.place(pane, window)
        return window

    def place(self, pane: Pane, window: Window) -> None:
        """Make the pane a member of the window, whose tree the caller sees to."""
        is_new = pane not in self.windows
        window.members[pane.number], window.zoomed = pane, None
        self.windows[pane], self.panes[pane.id] = window, pane
        if is_new:
            pane.watchers.append(self)
        self.announce("pane_created" if is_new else "pane_moved", pane, window=window.index)

    def lift(self, pane: Pane) -> None:
        """Take the pane out of its window. A window goes with its last pane."""
        window = self.windows[pane]
        del window.members[pane.number]
        window.zoomed = None
        if window.members:
            window.tree = layout.remove(window.tree, pane.number)
        else:
            window.session.windows.remove(window)

    def close(self, pane: Pane) -> None:
        """End a pane, and with the last one its session."""
        session = self.windows[pane].session
        if session.is_simple:
            self.kill(session)
            return
        self.lift(pane)
        self._forget(pane)
        self.settle(session)

    def pane_ended(self, pane: Pane) -> None:
        """The program has exited. With nobody there to see it, a session stays as a record."""
        session = self.windows[pane].session
        self.announce("pane_exited", pane, status=pane.program.status)
        names = [pane.id, session.name] if session.is_simple else [pane.id]
        self.statuses |= dict.fromkeys(names, pane.program.status or 0)
        while len(self.statuses) > MAX_STATUSES:
            del self.statuses[next(iter(self.statuses))]
        if not session.is_simple:
            if pane.program.status:
                self.tell(session, _failure(pane))
            self.close(pane)
            return
        session.exit_status = pane.program.status
        self._exited.append(session)
        self.settle(session)
        if len(self._exited) > MAX_EXITED:
            self.remove(self._exited[0])

    def pane_output(self, pane: Pane) -> None:
        window = self.windows[pane]
        if not window.activity and len(window.session.windows) > 1 and self._unwatched(window):
            window.activity = True
            self._refresh(window.session)

    def pane_titled(self, pane: Pane) -> None:
        self.announce("title", pane, title=pane.screen.title)

    def pane_resized(self, pane: Pane) -> None:
        self.announce("resize", pane, cols=pane.size[0], rows=pane.size[1])

    def pane_trimmed(self, pane: Pane, message: str) -> None:
        log(message)
        self.tell(self.windows[pane].session, message)

    def pane_bell(self, pane: Pane) -> None:
        self.announce("bell", pane)
        window = self.windows[pane]
        window.bell = self._unwatched(window)
        for client in window.session.clients:
            if client.window is not window:
                client.presence.effect(b"\a")

    def pane_noticed(self, pane: Pane, piece: Piece) -> None:
        window = self.windows[pane]
        unseen = piece.kind is Kind.EFFECT and not piece.setting and self._unwatched(window)
        if unseen and (active := window.session.active_client()):
            active.presence.effect(piece.data)

    # Clients

    def clients(self) -> list[Client]:
        return [client for session in self.sessions.values() for client in session.clients]

    def tell(self, session: Session, message: str) -> None:
        for client in session.clients:
            client.presence.tell(message)

    def join(self, client: Client, active: bool = True) -> None:
        if client not in client.session.clients:
            client.session.clients.append(client)
            client.focus_history.visit(client.pane)
            self.events.add("client_attached", session=client.session.name, client=client.id)
        if active:
            self.activate(client)
        self.settle(client.session)

    def leave(self, client: Client) -> None:
        if client in client.session.clients:
            client.session.clients.remove(client)
            self.events.add("client_detached", session=client.session.name, client=client.id)
            self.settle(client.session)

    def activate(self, client: Client) -> None:
        """The client has attached, typed or resized."""
        if client.read_only or 0 < client.active_at == self._last_activity:
            return
        self._last_activity += 1
        client.active_at = self._last_activity
        client.session.focus_history.visit(client.pane)
        self.settle(client.session)

    def focus(self, client: Client | None, pane: Pane) -> None:
        """Move a client, to another session if need be. With none, move where the next starts."""
        window = self.windows[pane]
        if client is None or not client.read_only:
            if window.zoomed is not pane and (client is None or client.pane is window.zoomed):
                window.zoomed = None
            window.session.focus_history.visit(pane)
        if client:
            before = client.session
            client.window, client.pane = window, pane
            client.focus_history.visit(pane)
            if before is not window.session:
                before.clients.remove(client)
                window.session.clients.append(client)
                self.events.add("client_switched", session=window.session.name, client=client.id)
                self.settle(before)
        self.settle(window.session)

    # The rules

    def has_status(self, simple: bool) -> bool:
        return {"on": True, "off": False}.get(self.config.status, not simple)

    def size_for(self, window: Window, viewer: Client | None, simple: bool) -> Size:
        if window.pinned or viewer is None or not all(viewer.size):
            return window.pinned or window.size
        return self.area(viewer.size, simple)

    def area(self, terminal: Size, simple: bool) -> Size:
        return terminal[0], max(terminal[1] - self.has_status(simple), 1)

    def settle(self, session: Session) -> None:
        """Give each client a pane and each window its size, and tell everyone concerned."""
        for client in session.clients:
            self._keep_in_sight(client)
            client.window.activity = client.window.bell = False
        self._report_focus()
        for window in session.windows:
            window.resize(self.size_for(window, session.active_client(window), session.is_simple))
        if (active := session.active_client()) and active.appearance:
            for pane in session.panes():
                pane.screen.look_like(active.appearance)
        self._refresh(session)
        if session.exit_status is not None and session.clients:
            self._show_exit(session, session.exit_status)
        for observer in self.observers:
            observer(session)

    def _focused_panes(self) -> set[Pane]:
        return {each.pane for each in self.clients() if not (each.read_only or each.suspended)}

    def _report_focus(self) -> None:
        """Tell each program that has gained its first viewer or lost its last."""
        before, self._focused = self._focused, self._focused_panes()
        for pane in before ^ self._focused:
            pane.report_focus(pane in self._focused)

    def _keep_in_sight(self, client: Client) -> None:
        session = client.session
        if client.pane not in client.window:
            if not client.window.members:
                back = client.focus_history.latest(session.__contains__)
                client.window = self.windows[back] if back else session.current
            client.pane = client.focus_in(client.window)
            client.focus_history.visit(client.pane)

    def _unwatched(self, window: Window) -> bool:
        return all(client.window is not window for client in window.session.clients)

    def _refresh(self, session: Session) -> None:
        for client in session.clients:
            client.presence.refresh()

    def _show_exit(self, session: Session, status: int) -> None:
        message = f"session {printable(session.name)} exited with status {status}"
        witnesses, session.clients = session.clients, []
        for client in witnesses:
            self.events.add("client_detached", session=session.name, client=client.id)
            client.presence.finish(client.pane, message, status)
        self.remove(session)

    def _claim(self, name: str) -> None:
        self.check_name(name)
        if name in self.sessions:
            self.remove(self.sessions[name])

    def _forget(self, pane: Pane) -> None:
        self.announce("pane_closed", pane)
        self.closed.keep(pane)
        del self.windows[pane], self.panes[pane.id]
        pane.watchers.remove(self)
        for session in self.sessions.values():
            for trail in (
                session.focus_history,
                *(client.focus_history for client in session.clients),
            ):
                trail.forget(pane)
        self._release(pane)


def _failure(pane: Pane) -> str:
    """What to tell those who may never have seen the screen of a program that failed."""
    last_line = pane.screen.text(join=True).rstrip().rpartition("\n")[2].strip()
    reason = f" after {quoted(last_line)}" if last_line else ""
    return f"{pane.id} exited with status {pane.program.status}{reason}; see 'capture {pane.id}'"
