"""The events that `muxctl events` prints and that hooks are set on, under their public names."""

from functools import partial
from typing import Any, NamedTuple

from muxd.model import events as of_sessions
from muxd.model.registry import Registry
from muxd.pane import events as of_panes

# The public name of each. Its fields are its keys, and one about a pane also gets `session`.
PUBLIC_NAMES: dict[type[NamedTuple], str] = {
    of_sessions.SessionCreated: "session_created",
    of_sessions.SessionRenamed: "session_renamed",
    of_sessions.SessionClosed: "session_closed",
    of_sessions.WindowCreated: "window_created",
    of_sessions.WindowRenamed: "window_renamed",
    of_sessions.WindowMoved: "window_moved",
    of_sessions.WindowClosed: "window_closed",
    of_sessions.WindowActive: "activity",
    of_sessions.WindowSilent: "silence",
    of_sessions.PaneCreated: "pane_created",
    of_sessions.PaneFocused: "pane_focused",
    of_sessions.PaneRespawned: "pane_respawned",
    of_sessions.PaneMoved: "pane_moved",
    of_sessions.PaneExited: "pane_exited",
    of_sessions.PaneClosed: "pane_closed",
    of_sessions.ClientAttached: "client_attached",
    of_sessions.ClientDetached: "client_detached",
    of_sessions.ClientSwitched: "client_switched",
    of_panes.TitleChanged: "title",
    of_panes.BellRang: "bell",
    of_panes.PaneResized: "resize",
    of_panes.CommandStarted: "command_started",
    of_panes.CommandEnded: "command_ended",
    of_panes.StateChanged: "program_state",
    of_sessions.NotificationRaised: "notification",
    of_sessions.UserAway: "away",
}


class PublicEvent(NamedTuple):
    """An event as scripts and hooks know it. `context` is a window's id, or empty."""

    name: str
    fields: dict[str, Any]
    context: str


class PublicEvents:
    """Announces `PUBLIC_NAMES` events again as `PublicEvent`s. Features `publish` their own."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        for kind, name in PUBLIC_NAMES.items():
            registry.events.subscribe(kind, partial(self._heard, name))

    def publish(self, name: str, /, context: str = "", **fields: Any) -> None:
        registry = self._registry
        if registry.panes.get(fields.get("pane", "")) in registry.popups:
            return
        if "pane" in fields and "session" not in fields:
            window = registry.window_of(fields["pane"])
            fields = {"session": window.session.name if window else None} | fields
        registry.events.announce(PublicEvent(name, fields, context))

    def _heard(self, name: str, event: NamedTuple) -> None:
        self.publish(name, **event._asdict())
