"""A popup: its pane, and how it looks."""

from typing import NamedTuple

from muxd.model import layout
from muxd.model.layout import Rect, Size
from muxd.pane.pane import Pane
from muxproto.commands.arguments import cells_of


class PopupShape(NamedTuple):
    """How a popup looks. Its `size`, such as 80%x20, includes its border."""

    size: str = "80%x80%"
    title: str = ""
    border: bool = True
    at: tuple[int, int] | None = None
    # Whether it stays open once its program has ended, or has ended with a failure.
    stays: bool = False
    stays_on_failure: bool = False
    closes_on_any_key: bool = False
    # Whether its program gets the prefix too, as a multiplexer inside it needs to.
    prefix_is_plain: bool = False
    # These stand in for the options `popup_border_lines`, `popup_style` and `popup_border_style`.
    lines: str = ""
    style: str = ""
    border_style: str = ""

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
