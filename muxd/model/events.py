"""What the model announces on the server's event stream. Each comes once the change is whole.

Those that `muxctl events` prints hold names and ids as they were at that moment, and
public_events.py gives each its public name. A `context` is not printed: it is the id of the
window that a hook runs in, for an event whose pane has gone by then.
"""

from typing import Any, NamedTuple

from muxd.model.closed import ClosedPane
from muxd.model.objects import Client, Session
from muxd.pane.pane import Pane


class SessionChanged(NamedTuple):
    """The session, its windows or its clients have changed. If it has no windows, it has gone."""

    session: Session


class ConfigChanged(NamedTuple):
    """The server, or some session, window or pane, has new settings.

    `changed` has the section and the name of each. With None, any may have changed.
    """

    changed: tuple[tuple[str, Any], ...] | None = None
    is_of_server: bool = True

    def touches(self, *options: str) -> bool:
        return self.changed is None or any(("options", each) in self.changed for each in options)


class SessionCreated(NamedTuple):
    """A new session. Its first pane is announced next."""

    session: str


class SessionRenamed(NamedTuple):
    """The session `old` is now called `session`."""

    session: str
    old: str


class SessionClosed(NamedTuple):
    """The session is no longer listed. The `context` is its id."""

    session: str
    context: str


class SessionKilled(NamedTuple):
    """The session with this number is being ended by a command or an option, not by an exit."""

    number: int


class WindowCreated(NamedTuple):
    """A new window has this index. Its first pane is announced next."""

    session: str
    window: int
    window_id: str


class WindowRenamed(NamedTuple):
    """The window has been given this name."""

    session: str
    window: int
    window_id: str
    name: str


class WindowMoved(NamedTuple):
    """The window has been moved to this session and index."""

    session: str
    window: int
    window_id: str


class WindowClosed(NamedTuple):
    """The window that had this index is no longer listed."""

    session: str
    window: int
    window_id: str


class WindowActive(NamedTuple):
    """The pane has printed, in a window that nobody has viewed since it was last quiet."""

    session: str
    pane: str
    window: int


class WindowSilent(NamedTuple):
    """The window has printed nothing for as long as its `monitor_silence` says."""

    session: str
    window: int
    window_id: str


class PaneCreated(NamedTuple):
    """A new pane is in the window with this index."""

    session: str
    pane: str
    window: int


class PaneMoved(NamedTuple):
    """A pane has moved to the window with this index."""

    session: str
    pane: str
    window: int


class PaneFocused(NamedTuple):
    """A client has come to a pane that had none."""

    session: str
    pane: str


class PaneUnfocused(NamedTuple):
    """The last client has left the pane."""

    pane: str


class PaneRespawned(NamedTuple):
    """The pane has a new program."""

    session: str
    pane: str


class ProgramEnded(NamedTuple):
    """The program has ended, and the model has yet to act on that. So its pane is still listed."""

    pane: Pane


class PaneExited(NamedTuple):
    """The program has ended, and all its output is on the screen."""

    session: str
    pane: str
    status: int | None
    context: str


class PaneClosed(NamedTuple):
    """The pane is no longer listed."""

    session: str
    pane: str
    context: str


class PaneListed(NamedTuple):
    """The model now holds this pane, which is new or comes from an earlier server."""

    pane: Pane


class PaneReleased(NamedTuple):
    """The model has let go of this pane, and so must everyone else.

    It keeps `remains` in its place, for which it may have `dropped` those of an older pane.
    """

    pane: Pane
    remains: ClosedPane
    dropped: ClosedPane | None


class ClientAttached(NamedTuple):
    """A client has attached, or is back after losing its connection."""

    session: str
    client: str


class ClientDetached(NamedTuple):
    """A client has left, or lost its connection."""

    session: str
    client: str


class ClientSwitched(NamedTuple):
    """A client has moved to this session."""

    session: str
    client: str


class ClientResized(NamedTuple):
    """A client's terminal has a new size."""

    session: str
    client: str


class Farewell(NamedTuple):
    """Why a client's attachment ends, and the `pane` whose last output it should see first."""

    reason: str
    message: str
    status: int
    pane: str = ""
    # Whether the client is to hang up its parent, and a program that it is to become.
    hang_up: bool = False
    then: tuple[bytes, ...] = ()


class ClientEnded(NamedTuple):
    """The model no longer holds the client. Without a farewell, it was simply forgotten."""

    client: Client
    farewell: Farewell | None


class Notice(NamedTuple):
    """A message that a session's clients should show for a moment, or for `milliseconds`."""

    session: Session
    text: str
    milliseconds: int | None = None
    rings: bool = False


class NotificationRaised(NamedTuple):
    """A notification is on its way. Unless a client is `attached`, it will wait for one."""

    session: str | None
    pane: str | None
    title: str
    body: str
    kind: str
    attached: bool
    away: bool


class UserLeft(NamedTuple):
    """No client of this server has had a key for a while, or now none of any other host either."""


class UserAway(NamedTuple):
    """The user has just come to count as away, with so many panes still `waiting` for them."""

    waiting: int
    body: str


class ProgramStarted(NamedTuple):
    """The pane has a new program, whose output has yet to be read. It may not be listed yet."""

    pane: Pane


class PaneFreed(NamedTuple):
    """The pane has been closed, and its entries dropped. It may never have been listed."""

    pane: Pane


class AwaitsEnter(NamedTuple):
    """The pane has begun, or has ceased, to show a command that Enter would run."""

    pane: Pane
    awaits: bool


class PaneModeChanged(NamedTuple):
    """Copy mode, or another mode, has been opened or closed over the pane."""

    pane: str


class CoverChanged(NamedTuple):
    """The mode over this pane may look different, to everyone who shares it."""

    pane: Pane


class ClipboardSet(NamedTuple):
    """A copy from this pane, or its program, has set the clipboard."""

    pane: str


class Alerted(NamedTuple):
    """A session is to be told of a window's "activity", "bell" or "silence". Both go by id."""

    kind: str
    session: str
    window: str


class ClientChanged(NamedTuple):
    """`how` is "active", "focus-in", "focus-out", "dark-theme" or "light-theme"."""

    client: str
    how: str
