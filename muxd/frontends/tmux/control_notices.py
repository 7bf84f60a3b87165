"""Turns the model's events into the lines that tmux sends a control client."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from muxd.formats.inert import plain
from muxd.frontends.tmux.context import CommandContext
from muxd.model import differences as changes
from muxd.model import events
from muxd.model.buffers import BufferAdded, BufferRemoved
from muxd.model.objects import Client
from muxd.model.targets import in_window
from muxd.pane.events import LookedAt

_LAYOUT = (
    "%layout-change #{window_id} #{window_layout} #{window_visible_layout} #{window_raw_flags}"
)


class Notices:
    """Listens for one client, which hears of other sessions' windows as unlinked ones."""

    def __init__(
        self, context: CommandContext, client: Client, send: Callable[[str], None]
    ) -> None:
        self._context = context
        self._registry = context.registry
        self._client = client
        self._send = send
        # A client that has left is no longer there to be asked for its name.
        self._names = {each.id: each.name for each in self._registry.all_clients()}
        # By id, the name that each window was last said to have.
        self._window_names: dict[str, str] = {}

    @contextmanager
    def listening(self) -> Iterator[None]:
        send = self._send
        subscribed = self._registry.events.subscribed
        with ExitStack() as stack:
            for subscription in (
                subscribed(events.SessionCreated, lambda _: send("%sessions-changed")),
                subscribed(events.SessionClosed, lambda _: send("%sessions-changed")),
                subscribed(events.SessionRenamed, self._session_renamed),
                subscribed(events.WindowRenamed, lambda e: self._renamed(e.window_id, e.name)),
                subscribed(LookedAt, self._looked_at),
                subscribed(events.PaneModeChanged, lambda e: send(f"%pane-mode-changed {e.pane}")),
                subscribed(events.ClientAttached, self._client_moved),
                subscribed(events.ClientSwitched, self._client_moved),
                subscribed(events.ClientDetached, self._client_detached),
                subscribed(changes.WindowLinked, lambda e: self._window("add", e.window)),
                subscribed(changes.WindowUnlinked, lambda e: self._window("close", e.window)),
                subscribed(
                    changes.WindowSelected,
                    lambda e: send(f"%session-window-changed {e.session} {e.window}"),
                ),
                subscribed(
                    changes.PaneSelected,
                    lambda e: send(f"%window-pane-changed {e.window} {e.pane}"),
                ),
                subscribed(changes.LayoutChanged, self._layout_changed),
                subscribed(BufferAdded, lambda e: send(f"%paste-buffer-changed {e.buffer.name}")),
                subscribed(BufferRemoved, lambda e: send(f"%paste-buffer-deleted {e.buffer.name}")),
            ):
                stack.enter_context(subscription)
            yield

    def _session_renamed(self, event: events.SessionRenamed) -> None:
        if session := self._registry.sessions.get(event.session):
            self._send(f"%session-renamed {session.id} {session.name}")

    def _renamed(self, window_id: str, name: str) -> None:
        self._window_names[window_id] = name
        self._window("renamed", window_id, f" {name}")

    def _looked_at(self, event: LookedAt) -> None:
        """A window that has no name goes by its program, which may be another by now."""
        if (window := self._registry.window_of(event.pane)) and window.name is None:
            name = self._context.name_of(window)
            if name != self._window_names.get(window.id, window.focus.started_as):
                self._renamed(window.id, name)

    def _window(self, what: str, window_id: str, rest: str = "") -> None:
        if what == "close":
            self._window_names.pop(window_id, None)
        is_listed = any(each.id == window_id for each in self._client.session.windows)
        self._send(f"%{'' if is_listed else 'unlinked-'}window-{what} {window_id}{rest}")

    def _layout_changed(self, event: changes.LayoutChanged) -> None:
        listed = (each for each in self._client.session.windows if each.id == event.window)
        if window := next(listed, None):
            self._send(plain(self._context.expand(_LAYOUT, in_window(window))))

    def _client_moved(self, event: events.ClientAttached | events.ClientSwitched) -> None:
        if (client := self._registry.client_by_id(event.client)) and client.is_connected:
            self._names[client.id] = client.name
            own = client is self._client
            what = "%session-changed" if own else f"%client-session-changed {client.name}"
            self._send(f"{what} {client.session.id} {client.session.name}")

    def _client_detached(self, event: events.ClientDetached) -> None:
        if event.client != self._client.id:
            self._send(f"%client-detached {self._names.pop(event.client, '')}")
