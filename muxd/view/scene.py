"""What muxd itself shows one client, over the panes. muxd.input sets it; the composer draws it."""

import math
import time
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from muxd.formats.styles import Range
from muxd.model.layout import Divider, Rect
from muxd.model.objects import Size
from muxd.pane.pane import Pane
from muxd.screen.style import Style
from muxd.view.frame import Picture

_NOTICE_SECONDS = 3.0


class Cover(Protocol):
    """Stands in for one pane's screen."""

    def picture(self, size: Size, selected: Style) -> Picture: ...

    def facts(self) -> dict[str, object]: ...


class Look(NamedTuple):
    """The styles that the options give to dialogs and popups."""

    message: Style
    selected: Style
    frame: Style


class Sheet(NamedTuple):
    """What a dialog shows. With no `rect`, it takes whole rows where the status line belongs.

    `preview` is where the screen of the dialog's previewed pane goes. `due` is the monotonic time
    at which it will look different, if nothing else happens.
    """

    picture: Picture
    rect: Rect | None = None
    preview: Rect | None = None
    due: float = math.inf


class Overlay(Protocol):
    """A dialog, as the composed view sees it."""

    def previewed(self) -> str:
        """The id of a pane whose screen it shows, or nothing."""

    def sheet(self, size: Size, look: Look) -> Sheet: ...


@dataclass
class Map:
    """Where things were last drawn, in the terminal's coordinates, for the mouse."""

    panes: dict[Pane, Rect] = field(default_factory=dict)
    dividers: list[tuple[Rect, Divider]] = field(default_factory=list)
    # The clickable parts of each row of the status line.
    status: dict[int, tuple[Range, ...]] = field(default_factory=dict)


@dataclass
class Scene:
    """What one client has open: a dialog, copy mode on some panes, and a notice.

    A notice is a message or the panes' numbers, and goes by itself. `map` is None unless the view
    is composed. `table` is the table of bindings that a command has chosen for the next key.
    """

    overlay: Overlay | None = None
    covers: dict[Pane, Cover] = field(default_factory=dict)
    prefix_pending: bool = False
    table: str = ""
    message: str = ""
    numbers: bool = False
    notice_until: float = math.inf
    overlay_due: float = math.inf
    map: Map | None = None

    @property
    def is_composed(self) -> bool:
        return self.map is not None

    def notify(
        self, message: str = "", numbers: bool = False, seconds: float = _NOTICE_SECONDS
    ) -> None:
        """With no arguments, take the notice down."""
        self.message = message
        self.numbers = numbers
        self.notice_until = time.monotonic() + seconds if message or numbers else math.inf

    def renew(self) -> None:
        """Give a notice that nobody could see its full time again."""
        if self.notice_until < math.inf:
            self.notify(self.message, self.numbers)

    def forget(self, pane: Pane) -> None:
        self.covers.pop(pane, None)
        if self.map:
            self.map.panes.pop(pane, None)

    def hides(self, pane: Pane) -> bool:
        return bool(self.overlay or self.message or self.numbers or pane in self.covers)
