"""What muxd itself shows one client, over the panes. muxd.input sets it; the composer draws it."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

from muxd.formats.drawing import Range
from muxd.model.layout import Divider, Rect, Size
from muxd.model.objects import Client
from muxd.pane.pane import Pane
from muxd.screen.line import Line
from muxd.screen.style import Style
from muxd.settings import PREFIX_TABLE, Config
from muxd.view.frame import Picture

_MESSAGE_SECONDS = 3.0


class Look(Protocol):
    """What a dialog or a mode is given to draw itself with, for one frame of one client."""

    @property
    def client(self) -> Client: ...

    @property
    def scene(self) -> "Scene": ...

    @property
    def status_rows(self) -> int: ...

    @property
    def config(self) -> Config: ...

    def option(self, name: str) -> Any: ...

    def color(self, option: str) -> int: ...

    def style(self, option: str, colors: str = "") -> Style:
        """As in tmux, a style that is given as `colors` replaces the option's two, and no more."""

    def expand(self, text: str, extra: Mapping[str, str] | None = None) -> str:
        """A format that fails expands to its error message."""

    def changes_at(self, when: float) -> None:
        """Ask for another frame at this monotonic time."""

    def screen_of(self, pane_id: str) -> Picture:
        """An empty one for a pane that has gone, or whose screen another thread is using."""


class Cover(Protocol):
    """A mode, such as copy mode, that stands in for one pane's screen. `name` is tmux's for it."""

    name: str

    def picture(self, size: Size, look: Look) -> Picture: ...

    def fact(self, name: str) -> object:
        """The value of a variable that is about the mode."""

    def key_line(self, config: Config, cols: int) -> str:
        """What its main keys do, for the status line."""

    def previewed(self) -> Iterable[str]:
        """The ids of the panes whose screens it shows."""

    def closed(self) -> None: ...


class Covers(dict[Pane, Cover]):
    """The mode that shows over each pane. Closing one brings back any that it was opened over.

    `searches` has the last thing that was looked for in each pane, and how.
    """

    def __init__(self, on_change: Callable[[Pane], None] = lambda _: None) -> None:
        super().__init__()
        self._on_change = on_change
        self._beneath: dict[Pane, list[Cover]] = {}
        self.searches: WeakKeyDictionary[Pane, tuple[str, str]] = WeakKeyDictionary()

    def depth(self, pane: Pane) -> int:
        return (pane in self) + len(self._beneath.get(pane, ()))

    def open(self, pane: Pane, cover: Cover) -> None:
        """It replaces one of its own kind."""
        if (top := self.get(pane)) is not cover:
            under = (*self._beneath.get(pane, ()), *([top] if top else []))
            self._beneath[pane] = [each for each in under if each.name != cover.name]
            self[pane] = cover
            self._on_change(pane)

    def close(self, pane: Pane, every: bool = False) -> None:
        while cover := self.pop(pane, None):
            if beneath := self._beneath.get(pane):
                self[pane] = beneath.pop()
            cover.closed()
            self._on_change(pane)
            if not every:
                break

    def forget(self, pane: Pane) -> None:
        self.pop(pane, None)
        self._beneath.pop(pane, None)


class Sheet(NamedTuple):
    """Something that a dialog shows. With no `rect`, it takes whole rows where messages go."""

    picture: Picture
    rect: Rect | None = None


class Panel(Protocol):
    """Something of muxd's own that lies over or beside the panes."""

    def sheets(self, size: Size, look: Look) -> list[Sheet]: ...


class Overlay(Panel, Protocol):
    """A dialog, as the composed view sees it. One that `follows_mouse` hears of every move."""

    follows_mouse: bool
    is_modal: bool

    def previewed(self) -> Iterable[str]:
        """The ids of the panes whose screens it shows."""

    def closed(self) -> None: ...


class StatusMessage(NamedTuple):
    """Text with styles. Unless it `wraps`, it has one row. No key ends one that `stays`."""

    markup: str
    wraps: bool = True
    stays: bool = False


class Scrollbar(NamedTuple):
    """Where a scrollbar is, and which of the terminal's rows its slider covers."""

    rect: Rect
    slider: range


@dataclass
class Map:
    """Where things were last drawn, in the terminal's coordinates, for the mouse."""

    panes: dict[Pane, Rect] = field(default_factory=dict)
    # The outer edges of those that float, from the lowest up.
    frames: dict[Pane, Rect] = field(default_factory=dict)
    titles: dict[Pane, Rect] = field(default_factory=dict)
    dividers: list[tuple[Rect, Divider]] = field(default_factory=list)
    scrollbars: dict[Pane, Scrollbar] = field(default_factory=dict)
    sidebar: Rect = Rect(0, 0, 0, 0)  # noqa: RUF009  # a tuple, which nobody can change
    # The clickable parts of each row of the status line.
    status: dict[int, tuple[Range, ...]] = field(default_factory=dict)


@dataclass
class Scene:
    """What one client has open: a dialog, modes over some panes, and a message.

    `map` is None unless the view is composed. `due` is the monotonic time at which what is open
    will look different. `table` is the table of bindings that has been chosen for the next key.
    """

    overlay: Overlay | None = None
    covers: Covers = field(default_factory=Covers)
    sidebar: Panel | None = None
    # How many panes need the user on other hosts, if the client follows any. It draws those
    # hosts itself, on the `spare` rows of the sidebar, which the frame fills with that line.
    elsewhere: int | None = None
    spare: tuple[range, Line] | None = None
    # What the keys of the awaited table do, once the user has paused.
    hints: Panel | None = None
    prefix_pending: bool = False
    table: str = ""
    # The table whose repeating keys need no prefix just now.
    repeating: str = ""
    message: StatusMessage | None = None
    message_until: float = math.inf
    due: float = math.inf
    map: Map | None = None
    # The status line as it was last drawn, for a list of clients to show.
    status_rows: list[Line] = field(default_factory=list)
    # What the mouse is dragging, if a command has said: "selection", "border" or "slider".
    drag: str = ""
    # The top left cell of what shows of a window that is too large. In the window with the id
    # `panned`, the user has put it there, and it does not follow the cursor.
    viewport: tuple[int, int] = (0, 0)
    panned: str = ""
    # How many colours the terminal is taken to have, or 0 if the client has no terminal to draw
    # on, and how many bytes it has been sent.
    colors: int = 0
    written: Callable[[], int] = int

    @property
    def is_composed(self) -> bool:
        return self.map is not None

    @property
    def awaited_table(self) -> str:
        return PREFIX_TABLE if self.prefix_pending else self.table

    @property
    def shown_hints(self) -> Panel | None:
        return self.hints if self.hints and self.awaited_table else None

    def show(self, overlay: Overlay | None) -> None:
        """In place of the dialog that is open, if any."""
        before = self.overlay
        self.overlay = overlay
        if before and before is not overlay:
            before.closed()

    def notify(
        self, message: StatusMessage | None = None, seconds: float = _MESSAGE_SECONDS
    ) -> None:
        """With no arguments, take the message down."""
        self.message = message
        self.message_until = time.monotonic() + seconds if message else math.inf

    def renew(self) -> None:
        """Give a message that nobody could see its full time again."""
        if self.message_until < math.inf:
            self.notify(self.message)

    def forget(self, pane: Pane) -> None:
        self.covers.forget(pane)
        if self.map:
            for places in (self.map.panes, self.map.frames, self.map.titles, self.map.scrollbars):
                places.pop(pane, None)

    def hides(self, pane: Pane) -> bool:
        return bool(self.overlay or self.message or pane in self.covers)
