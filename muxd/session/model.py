"""The state of a server: sessions hold windows, windows hold panes, and clients look at them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from muxd.pane.pane import Pane
from muxd.screen.screen import Appearance
from muxd.session import layout
from muxd.session.layout import Divider, Node, Rect

Size = tuple[int, int]


class FocusHistory:
    """The panes that have had someone's focus. Every "current" and "last" is read from one."""

    def __init__(self) -> None:
        self.panes: list[Pane] = []

    def visit(self, pane: Pane) -> None:
        self.forget(pane)
        self.panes.append(pane)

    def forget(self, pane: Pane) -> None:
        if pane in self.panes:
            self.panes.remove(pane)

    def latest(self, wanted: Callable[[Pane], bool]) -> Pane | None:
        return next(filter(wanted, reversed(self.panes)), None)


@dataclass(eq=False)
class Window:
    """`size` leaves out the status row. With no `name`, it goes by that of its program.

    An `index` is used again when its window has gone; an `id` never is.
    """

    session: "Session"
    id: str
    index: int
    size: Size
    tree: Node
    members: dict[int, Pane]
    name: str | None = None
    pinned: Size | None = None
    zoomed: Pane | None = None
    preset: str | None = None
    # What has happened here since anyone looked.
    activity: bool = False
    bell: bool = False
    rects: dict[Pane, Rect] = field(default_factory=dict)
    dividers: list[Divider] = field(default_factory=list)

    def __contains__(self, pane: Pane) -> bool:
        return pane.number in self.members

    @property
    def panes(self) -> list[Pane]:
        return [self.members[number] for number in layout.leaves(self.tree)]

    @property
    def focus(self) -> Pane:
        """For scripts and newcomers: the pane that anyone focused last."""
        return self.session.focus_history.latest(self.__contains__) or self.panes[0]

    @property
    def label(self) -> str:
        return self.name or self.focus.program.name()

    def resize(self, size: Size) -> None:
        self.size = size
        rects, self.dividers = layout.arrange(self.tree, size)
        self.rects = {self.members[number]: rect for number, rect in rects.items()}
        for pane, rect in self.rects.items():
            pane.resize(*(size if pane is self.zoomed else (rect.cols, rect.rows)))


@dataclass(eq=False)
class Session:
    number: int
    name: str
    created: int
    windows: list[Window] = field(default_factory=list)
    clients: list["Client"] = field(default_factory=list)
    exit_status: int | None = None
    focus_history: FocusHistory = field(default_factory=FocusHistory)

    def __contains__(self, pane: Pane) -> bool:
        return any(pane in window for window in self.windows)

    @property
    def current(self) -> Window:
        pane = self.focus_history.latest(self.__contains__)
        return next((window for window in self.windows if pane and pane in window), self.windows[0])

    @property
    def is_simple(self) -> bool:
        """One window with one pane."""
        return len(self.windows) == 1 and len(self.windows[0].members) == 1

    def panes(self) -> Iterator[Pane]:
        for window in self.windows:
            yield from window.panes

    def active_client(self, window: Window | None = None) -> "Client | None":
        """The last to attach, type or resize, of all or of those who view a window."""
        return most_active([c for c in self.clients if window is None or window is c.window])


class Presence(Protocol):
    """The connection behind a client."""

    def refresh(self) -> None:
        """What the client should see may have changed."""

    def effect(self, sequence: bytes) -> None:
        """A bell, a clipboard write or the like, from a window that the client is not viewing."""

    def tell(self, message: str) -> None:
        """Show this for a moment."""

    def end(self, reason: str, message: str) -> None:
        """Detach now."""

    def finish(self, pane: Pane, message: str, status: int) -> None:
        """Show the last of this pane, and then detach."""


@dataclass(eq=False)
class Client:
    """A size of zero is unknown. `active_at` orders clients, and is not a time."""

    id: str
    window: Window
    pane: Pane
    presence: Presence
    size: Size = (0, 0)
    read_only: bool = False
    suspended: bool = False
    terminal: str = ""
    terminal_id: str = ""
    active_at: int = 0
    appearance: Appearance | None = None
    agent: bytes = b""
    focus_history: FocusHistory = field(default_factory=FocusHistory)

    @property
    def session(self) -> Session:
        return self.window.session

    def focus_in(self, window: Window) -> Pane:
        return self.focus_history.latest(window.__contains__) or window.focus


def most_active(clients: list[Client]) -> Client | None:
    typists = (client for client in clients if not client.read_only)
    return max(typists, key=lambda client: client.active_at, default=None)
