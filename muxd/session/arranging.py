"""Changes to where panes are. Callers settle the session afterwards, unless one here does."""

from collections.abc import Sequence
from typing import TypeVar

from muxd.pane.pane import Pane
from muxd.session import layout
from muxd.session.layout import Rect
from muxd.session.model import FocusHistory, Size, Window
from muxd.session.presets import PRESETS, preset
from muxd.session.registry import Registry
from muxproto.errors import Refused

T = TypeVar("T")
_SHORT_NAMES = {"even": "even-horizontal", "main": "main-vertical"}
_NEWCOMER = -1


def step(items: Sequence[T], current: T, by: int) -> T:
    return items[(items.index(current) + by) % len(items)]


def room_beside(registry: Registry, pane: Pane, across: bool) -> Size:
    """The size that a new neighbour of this pane would have. Refuses if there is none."""
    window = registry.windows[pane]
    size = registry.size_for(window, window.session.active_client(window), simple=False)
    own = layout.arrange(window.tree, size)[0][pane.number]
    if (own.cols if across else own.rows) < 3:
        raise Refused(f"no room to split {pane.id}: enlarge it, or open a window")
    tree = layout.split(window.tree, pane.number, _NEWCOMER, across)
    rect = layout.arrange(tree, size)[0][_NEWCOMER]
    return rect.cols, rect.rows


def put_beside(registry: Registry, new: Pane, pane: Pane, across: bool) -> None:
    window = registry.windows[pane]
    window.tree = layout.split(window.tree, pane.number, new.number, across)
    registry.place(new, window)


def join(registry: Registry, moving: Pane, pane: Pane, across: bool) -> None:
    """A session whose last pane moves out ends, and its clients follow the pane."""
    if moving is pane:
        raise Refused(f"{pane.id} cannot be joined to itself: name another pane")
    room_beside(registry, pane, across)
    source = registry.windows[moving].session
    registry.lift(moving)
    put_beside(registry, moving, pane, across)
    if source.windows:
        registry.settle(source)
        return
    followers, source.clients = source.clients, []
    registry.remove(source)
    for client in followers:
        client.window, client.pane = registry.windows[moving], moving
        client.session.clients.append(client)


def break_out(registry: Registry, pane: Pane) -> None:
    window = registry.windows[pane]
    if len(window.members) == 1:
        raise Refused(f"{pane.id} has a window of its own already")
    registry.lift(pane)
    registry.add_window(window.session, pane, window.size).pinned = window.pinned


def swap(registry: Registry, one: Pane, other: Pane) -> None:
    first, second = registry.windows[one], registry.windows[other]
    if one is other:
        return
    del first.members[one.number], second.members[other.number]
    for window in {first, second}:
        mapping = {one.number: other.number, other.number: one.number}
        window.tree = layout.replaced(window.tree, mapping)
    registry.place(one, second)
    registry.place(other, first)
    for session in {first.session, second.session}:
        registry.settle(session)


def apply_preset(window: Window, name: str | None) -> None:
    following = step(PRESETS, window.preset, 1) if window.preset else PRESETS[0]
    window.preset = _SHORT_NAMES.get(name, name) if name else following
    window.tree, window.zoomed = preset(window.preset, layout.leaves(window.tree)), None


def move_border(window: Window, pane: Pane, across: bool, cells: int, grow: bool = False) -> None:
    """Its right or lower border, or else the opposite one. With `grow`, outwards."""
    rects, dividers = layout.arrange(window.tree, window.size)
    start, end, side, _ = _spans(rects[pane.number], across)
    for edge, outwards in ((end, 1), (start - 1, -1)):
        for divider in dividers:
            at, _, first, last = _spans(divider.rect, across)
            if divider.across == across and at == edge and first <= side < last:
                by = cells * outwards if grow else cells
                window.tree = layout.moved(window.tree, window.size, divider, by)
                window.zoomed = None
                return


def neighbour(window: Window, pane: Pane, direction: str, history: FocusHistory) -> Pane:
    """The pane on that side, wrapping round. Of several, the one that was visited last."""
    across, forwards = direction in ("left", "right"), direction in ("right", "down")
    spans = {other: _spans(rect, across) for other, rect in window.rects.items()}
    start, end, first, last = spans[pane]
    around = max(span[1] for span in spans.values()) + 1
    found = [
        other
        for other, span in spans.items()
        if (span[0] - end if forwards else start - span[1]) % around == 1
        and span[2] < last
        and first < span[3]
    ]
    return history.latest(found.__contains__) or next(iter(found), pane)


def _spans(rect: Rect, across: bool) -> tuple[int, int, int, int]:
    """Its start and end along one axis, and then along the other."""
    horizontal, vertical = (rect.x, rect.x + rect.cols), (rect.y, rect.y + rect.rows)
    return (*horizontal, *vertical) if across else (*vertical, *horizontal)
