"""What muxd itself shows one client, over the panes. muxd.keys sets it; the composer draws it."""

import math
import time
from dataclasses import dataclass, field
from typing import Protocol

from muxd.pane.pane import Pane
from muxd.session.layout import Divider, Rect
from muxd.session.model import Size, Window
from muxd.view.frame import Picture

_NOTICE_SECONDS = 3.0


class Cover(Protocol):
    """Stands in for one pane's screen."""

    def picture(self, size: Size) -> Picture: ...


class Overlay(Protocol):
    """A dialog, as the composed view sees it."""

    def picture(self, size: Size) -> Picture:
        """As many rows as it needs, for the bottom of the terminal."""


@dataclass
class Map:
    """Where things were last drawn, in the terminal's coordinates, for the mouse."""

    panes: dict[Pane, Rect] = field(default_factory=dict)
    dividers: list[tuple[Rect, Divider]] = field(default_factory=list)
    tabs: list[tuple[Rect, Window]] = field(default_factory=list)


@dataclass
class Scene:
    """What one client has open: a dialog, copy mode on some panes, and a notice.

    A notice is a message or the panes' numbers, and goes by itself. `map` is None unless the view
    is composed.
    """

    overlay: Overlay | None = None
    covers: dict[Pane, Cover] = field(default_factory=dict)
    prefix_pending: bool = False
    message: str = ""
    numbers: bool = False
    notice_until: float = math.inf
    map: Map | None = None

    @property
    def is_composed(self) -> bool:
        return self.map is not None

    def notify(self, message: str = "", numbers: bool = False) -> None:
        """With no arguments, take the notice down."""
        self.message, self.numbers = message, numbers
        seconds = _NOTICE_SECONDS if message or numbers else math.inf
        self.notice_until = time.monotonic() + seconds

    def insist(self, message: str) -> None:
        """Show a message until it is taken down."""
        self.message, self.numbers, self.notice_until = message, False, math.inf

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
