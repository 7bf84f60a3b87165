"""What lies under the mouse, and what a binding's formats are told of it."""

from typing import NamedTuple

from muxd.formats.drawing import Range
from muxd.input.copying.facts import text_at
from muxd.input.copying.mode import CopyMode
from muxd.input.copying.text import Spot, Text
from muxd.input.mouse import Mouse
from muxd.model.layout import Divider
from muxd.pane.pane import Pane
from muxd.view.scene import Map

_STATUS_PLACES = {"left": "StatusLeft", "right": "StatusRight", "": "StatusDefault"}
_NO_RANGE = Range(0, 0, "", "")


class Hit(NamedTuple):
    """The name that bindings have for a place, and then the thing itself."""

    place: str
    pane: str = ""
    divider: Divider | None = None
    range: Range = _NO_RANGE


def hit_at(x: int, y: int, places: Map) -> Hit:
    if y in places.status:
        found = next((each for each in places.status[y] if each.start <= x < each.end), _NO_RANGE)
        return Hit(_STATUS_PLACES.get(found.kind, "Status"), range=found)
    top = next((pane for pane, rect in reversed(places.frames.items()) if rect.holds(x, y)), None)
    for pane, (rect, slider) in places.scrollbars.items():
        if rect.holds(x, y) and top in (None, pane):
            part = "Slider" if y in slider else "Up" if y < slider.start else "Down"
            return Hit(f"Scrollbar{part}", pane.id)
    if top:
        return Hit("Pane" if places.panes[top].holds(x, y) else "Border", top.id)
    for rect, divider in places.dividers:
        if rect.holds(x, y):
            return Hit("Border", divider=divider)
    under = (pane for pane, rect in places.panes.items() if rect.holds(x, y))
    return next((Hit("Pane", pane.id) for pane in under), Hit("Border"))


def dividers_meeting(x: int, y: int, hit: Hit, places: Map) -> list[Divider]:
    """The borders that run into the one that was hit, at that very cell."""
    if hit.divider is None:
        return []
    across = hit.divider.across
    beside = ((x - 1, y), (x + 1, y)) if across else ((x, y - 1), (x, y + 1))
    others = ((rect, each) for rect, each in places.dividers if each.across != across)
    return [each for rect, each in others if any(rect.holds(*cell) for cell in beside)]


def variables_for(
    event: Mouse, hit: Hit, places: Map, pane: Pane | None, mode: CopyMode | None, separators: str
) -> dict[str, str]:
    left, top = places.panes[pane][:2] if pane and hit.pane else (0, min(places.status, default=0))
    x, y = event.x - left, event.y - top
    variables = {"mouse_x": str(x), "mouse_y": str(y), "mouse_at": f"{event.x},{event.y}"}
    variables["mouse_pane"] = pane.id if pane else ""
    if hit.place.startswith("Status"):
        kind, argument = hit.range[2:]
        variables["mouse_status_line"] = str(y)
        variables["mouse_status_range"] = argument if kind == "user" else kind
    if event.is_press and hit.place == "Pane" and pane and not pane.screen.is_lent:
        text = mode.browser.text if mode else Text(pane.screen, separators)
        rows = mode.browser.view.rows if mode else text.rows[text.history :]
        if y < len(rows) and x < text.cols:
            found = text_at(text, Spot(rows[y], x), rows)
            variables |= {f"mouse_{name}": value for name, value in found.items()}
    return variables
