"""The state of a server: sessions hold windows, windows hold panes, and clients look at them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from muxd.pane.pane import Pane
from muxd.screen.screen import Appearance
from muxd.session import layout
from muxd.session.layout import Divider, Node, Rect
from muxd.settings import Environment, Options
from muxproto.arguments import MAX_SIZE, cells_of

Size = tuple[int, int]


def clamped(cols: int, rows: int, least: int = 0) -> Size:
    """A size that came from outside, brought within what a screen can have."""
    return min(max(cols, least), MAX_SIZE), min(max(rows, least), MAX_SIZE)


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
    """Panes that are shown together. `tree` divides the window's `size` among them.

    The size leaves out the status row. With no `name`, a window goes by that of its program.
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
    silence: bool = False
    options: Options = field(default_factory=dict)
    # "top" or "bottom" if that row is kept for the titles of the panes along it, and else "off".
    title_row: str = "off"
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
        return self.name or self.focus.command

    @property
    def scopes(self) -> tuple[Options, ...]:
        """Where its options are looked for, before the server's."""
        return self.options, self.session.options

    @property
    def area(self) -> Rect:
        """What the panes and the borders between them fill."""
        cols, rows = self.size
        if self.title_row == "off" or rows == 1:
            return Rect(0, 0, cols, rows)
        return Rect(0, int(self.title_row == "top"), cols, rows - 1)

    @property
    def is_in_view(self) -> bool:
        return any(client.window is self for client in self.session.clients)

    def resize(self, size: Size) -> None:
        self.size = size
        area = self.area
        rects, dividers = layout.arrange(self.tree, area.size)
        self.dividers = [each._replace(rect=each.rect.shifted(0, area.y)) for each in dividers]
        self.rects = {self.members[leaf]: rect.shifted(0, area.y) for leaf, rect in rects.items()}
        for pane, rect in self.rects.items():
            pane.resize(*(area if pane is self.zoomed else rect).size)


@dataclass(eq=False)
class Session:
    """A named list of windows, and the clients that are in it, connected or not."""

    number: int
    name: str
    created: int
    windows: list[Window] = field(default_factory=list)
    all_clients: list["Client"] = field(default_factory=list)
    exit_status: int | None = None
    focus_history: FocusHistory = field(default_factory=FocusHistory)
    options: Options = field(default_factory=dict)
    environment: Environment = field(default_factory=dict)
    # Where its first pane was started.
    directory: bytes = b""

    def __contains__(self, pane: Pane) -> bool:
        return any(pane in window for window in self.windows)

    @property
    def id(self) -> str:
        return f"${self.number - 1}"

    @property
    def clients(self) -> list["Client"]:
        """Those that count as attached."""
        return [client for client in self.all_clients if client.is_connected]

    @property
    def current(self) -> Window:
        return self.window_of(self.focus_history.latest(self.__contains__)) or self.windows[0]

    @property
    def is_simple(self) -> bool:
        """One window with one pane."""
        return len(self.windows) == 1 and len(self.windows[0].members) == 1

    def window_of(self, pane: Pane | None) -> Window | None:
        return next((window for window in self.windows if pane and pane in window), None)

    def panes(self) -> Iterator[Pane]:
        for window in self.windows:
            yield from window.panes

    def active_client(self, window: Window | None = None) -> "Client | None":
        """The last to attach, type or resize, of all or of those who view a window."""
        return most_active([c for c in self.clients if window is None or window is c.window])


class PopupShape(NamedTuple):
    """How a popup looks. Its `size`, such as 80%x20, includes its border."""

    size: str = "80%x80%"
    title: str = ""
    border: bool = True
    at: tuple[int, int] | None = None
    # Whether it stays open once its program has ended.
    stays: bool = False

    def outer(self, terminal: Size) -> Rect:
        cols, rows = map(cells_of, self.size.split("x"), terminal)
        least = 3 if self.border else 1
        return layout.floating((max(cols, least), max(rows, least)), terminal, self.at)

    def inner(self, terminal: Size) -> Rect:
        x, y, cols, rows = outer = self.outer(terminal)
        return Rect(x + 1, y + 1, max(cols - 2, 1), max(rows - 2, 1)) if self.border else outer


class Popup(NamedTuple):
    """A pane that is in no window, and floats over one client's view."""

    pane: Pane
    shape: PopupShape


@dataclass(eq=False)
class Client:
    """A user's place in a session: the window and pane in view, and what their terminal is like.

    It outlives its connection. `disconnected_at` is the Unix time at which it lost that, while it
    has none. A size of zero is unknown. `active_at` puts clients in order, and is not a time.
    """

    id: str
    window: Window
    pane: Pane
    size: Size = (0, 0)
    read_only: bool = False
    suspended: bool = False
    terminal: str = ""
    terminal_id: str = ""
    active_at: int = 0
    appearance: Appearance | None = None
    agent: bytes = b""
    disconnected_at: float | None = None
    focus_history: FocusHistory = field(default_factory=FocusHistory)
    popup: Popup | None = None

    @property
    def keyboard_pane(self) -> Pane:
        """The pane that its keys go to."""
        return self.popup.pane if self.popup else self.pane

    @property
    def screen_size(self) -> Size:
        """That of its terminal, or of its window while that is unknown."""
        return self.size if all(self.size) else self.window.size

    @property
    def session(self) -> Session:
        return self.window.session

    @property
    def is_connected(self) -> bool:
        return self.disconnected_at is None

    def focus_in(self, window: Window) -> Pane:
        return self.focus_history.latest(window.__contains__) or window.focus


def most_active(clients: list[Client]) -> Client | None:
    typists = (client for client in clients if not client.read_only)
    return max(typists, key=lambda client: client.active_at, default=None)
