"""How a pane floats above a layout. A popup is the modal case, which only one client sees."""

from typing import NamedTuple

from muxd.model import layout
from muxd.model.layout import Rect, Size
from muxd.pane.pane import Pane
from muxproto.commands.arguments import MAX_SIZE, cells_of

# A frame on both sides of one cell.
LEAST_FRAMED = 3


class Floating(NamedTuple):
    """A floating pane's place and frame. Its `size`, such as 80%x20, includes the frame.

    With no corner to be `at`, it is centred. One that `follows` moves to the window that the
    user goes to, in the `session` of this number.
    """

    size: str = "80%x80%"
    at: tuple[int, int] | None = None
    is_hidden: bool = False
    follows: bool = False
    session: int = 0
    border: bool = True
    # For a popup, which has no options of its own: its title, and what stands in for the options
    # `popup_border_lines`, `popup_style` and `popup_border_style`.
    title: str = ""
    lines: str = ""
    style: str = ""
    border_style: str = ""

    def outer(self, within: Size) -> Rect:
        cols, rows = map(cells_of, self.size.split("x"), within)
        least = LEAST_FRAMED if self.border else 1
        return layout.floating((max(cols, least), max(rows, least)), within, self.at)

    def inner(self, within: Size) -> Rect:
        x, y, cols, rows = outer = self.outer(within)
        return Rect(x + 1, y + 1, max(cols - 2, 1), max(rows - 2, 1)) if self.border else outer

    def placed(self, outer: Rect) -> "Floating":
        """With its frame there, and its size in cells from now on."""
        cols, rows = (min(max(side, 1), MAX_SIZE) for side in outer.size)
        return self.moved(outer.x, outer.y)._replace(size=f"{cols}x{rows}")

    def moved(self, x: int, y: int) -> "Floating":
        x, y = (min(max(each, 0), MAX_SIZE - 1) for each in (x, y))
        return self._replace(at=(x, y))


class Modality(NamedTuple):
    """Which keys a popup takes, and when it closes."""

    # Whether it stays open once its program has ended, or has ended with a failure.
    stays: bool = False
    stays_on_failure: bool = False
    closes_on_any_key: bool = False
    # Whether its program gets the prefix too, as a multiplexer inside it needs to.
    prefix_is_plain: bool = False


class Popup(NamedTuple):
    """A pane that floats over one client's whole terminal, and takes all its keys."""

    pane: Pane
    floating: Floating
    modality: Modality = Modality()
