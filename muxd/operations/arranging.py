"""The model's operations on windows: their names and sizes, and where their panes are."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, TypeVar

from muxd.model import cells, layout, layout_strings
from muxd.model.events import WindowRenamed
from muxd.model.floating import Floating
from muxd.model.focus_history import FocusHistory
from muxd.model.layout import Divider, Node, Rect
from muxd.model.objects import Size, WindowLink
from muxd.model.presets import PRESETS, preset
from muxd.model.registry import Registry
from muxd.model.rules import size_for
from muxd.operations import closing, creating
from muxd.operations.ordering import end_if_empty, make_way
from muxd.pane.pane import Pane
from muxproto.commands.arguments import cells_of
from muxproto.wire.errors import LimitExceeded, NotFound, Refused

T = TypeVar("T")
_SHORT_NAMES = {"even": "even-horizontal", "main": "main-vertical"}
# Stands for a pane in a layout until the pane has its place. No real pane has this number.
_NEWCOMER = -1
_MAX_TITLE = 255


def step(items: Sequence[T], current: T, by: int) -> T:
    return items[(items.index(current) + by) % len(items)]


def peers(window: WindowLink, pane: Pane) -> list[Pane]:
    """The panes that it takes turns with: the tiled ones, or the floating ones that show."""
    if pane not in window.floats:
        return window.tiled
    return [each for each in shown_panes(window, pane) if each in window.floats]


def shown_panes(window: WindowLink, pane: Pane) -> list[Pane]:
    """This pane, and the others that are not hidden, in the order of their numbers."""
    return [each for each in window.panes if each is pane or window.shows(each)]


class Placement(NamedTuple):
    """Where a pane goes beside another. `size` is in cells or percent, and by default half."""

    across: bool = False
    before: bool = False
    # Along a whole side of the window, and not only of the other pane.
    full: bool = False
    size: str | None = None


def room_beside(registry: Registry, pane: Pane, placement: Placement) -> Size:
    """The size that a new neighbour of this pane would have. Refuses if there is none."""
    tree, size = _divided(registry, pane, _NEWCOMER, placement)
    return layout.arrange(tree, size)[0][_NEWCOMER].size


def put_beside(registry: Registry, new: Pane, pane: Pane, placement: Placement) -> None:
    window = registry.windows[pane]
    with registry.changing(window.session):
        order = window.tiled
        at = (
            len(order) * (not placement.before)
            if placement.full
            else _next_to(order, pane, placement)
        )
        _keep_order(registry, window, [*order[:at], new, *order[at:]])
        window.tree = _divided(registry, pane, new.number, placement, must_fit=False)[0]
        creating.place(registry, new, window)


def _next_to(order: list[Pane], pane: Pane, placement: Placement) -> int:
    return order.index(pane) + (not placement.before)


def _keep_order(registry: Registry, window: WindowLink, order: list[Pane]) -> None:
    """tmux numbers panes by how they came, and muxd by where they are."""
    window.pane_order = tuple(pane.number for pane in order) if registry.option("tmux") else ()


def _divided(
    registry: Registry, pane: Pane, new: int, placement: Placement, must_fit: bool = True
) -> tuple[Node, Size]:
    """The window's tree with a new leaf, and the size that the panes will share by then."""
    window = registry.windows[pane]
    if pane in window.floats:
        raise Refused(f"{pane.id} floats, and cannot be split: 'float-pane' tiles it")
    axis = 0 if placement.across else 1
    size = size_for(window, window.session.active_client(window), registry.config, simple=False)
    part = window.tree if placement.full else pane.number
    slot = (
        Rect(0, 0, *size) if placement.full else layout.arrange(window.tree, size)[0][pane.number]
    )
    room = slot.size
    title = axis and window.has_title_row(slot, size[1])
    if must_fit and room[axis] < layout.minimum(part)[axis] + 2 + title:
        raise Refused(f"no room to split {pane.id}: enlarge it, or open a window")
    wanted = cells_of(placement.size, room[axis]) if placement.size else None
    divided = None if placement.full else pane.number
    return cells.split(window.tree, size, divided, new, axis, placement.before, wanted), size


def open_window(
    registry: Registry,
    pane: Pane,
    beside: WindowLink,
    size: Size,
    name: str | None = None,
    index: int | None = None,
) -> None:
    """A new window for the pane, in the session of another, and pinned as that one is."""
    with registry.changing(beside.session):
        if index is not None:
            make_way(beside.session, index)
        window = creating.add_window(registry, beside.session, pane, size, index)
        window.name = name
        window.pinned = beside.pinned


def join(registry: Registry, moving: Pane, pane: Pane, placement: Placement) -> None:
    """A session whose last pane moves out ends, and its clients follow the pane."""
    if moving is pane:
        raise Refused(f"{pane.id} cannot be joined to itself: name another pane")
    room_beside(registry, pane, placement)
    source = registry.windows[moving].session
    with registry.changing(source):
        move_beside(registry, moving, pane, placement)
        end_if_empty(registry, source, moving)


def move_beside(registry: Registry, moving: Pane, pane: Pane, placement: Placement) -> None:
    """Within one window, the new place is made before the old one is given up."""
    window = registry.windows[pane]
    with registry.changing(window.session):
        order = [each for each in window.tiled if each is not moving]
        order.insert(_next_to(order, pane, placement), moving)
        if moving in window and moving not in window.floats:
            tree = _divided(registry, pane, _NEWCOMER, placement, must_fit=False)[0]
            tree = cells.without(tree, window.size, moving.number)
            closing.lift(registry, moving)
            window.tree = layout.replaced(tree, {_NEWCOMER: moving.number})
            creating.place(registry, moving, window)
        else:
            closing.lift(registry, moving)
            put_beside(registry, moving, pane, placement)
        _keep_order(registry, window, order)


def break_out(registry: Registry, window: WindowLink, pane: Pane) -> None:
    if window.tiled == [pane]:
        raise Refused(f"{pane.id} has a window of its own already")
    with registry.changing(window.session):
        closing.lift(registry, pane)
        open_window(registry, pane, window, window.size)


def swap(registry: Registry, one: Pane, other: Pane) -> None:
    first, second = registry.windows[one], registry.windows[other]
    if one is other:
        return
    with registry.changing(first.session, second.session):
        del first.members[one.number], second.members[other.number]
        places = [
            (second, closing.end_floating(second, other)),
            (first, closing.end_floating(first, one)),
        ]
        mapping = {one.number: other.number, other.number: one.number}
        for window in {first.contents: first, second.contents: second}.values():
            window.tree = layout.replaced(window.tree, mapping)
            window.pane_order = tuple(mapping.get(each, each) for each in window.pane_order)
        for pane, (window, floating) in zip((one, other), places, strict=True):
            window.zoomed = None
            # A pane takes the other's place, but is neither hidden nor made to follow by that.
            creating.place(
                registry, pane, window, floating and Floating(floating.size, floating.at)
            )
        for window, gone, come in ((first, one, other), (second, other, one)):
            if first.contents is not second.contents:
                history = window.shared_history
                history.panes = [come if each is gone else each for each in history.panes]


def rotate(registry: Registry, window: WindowLink, by: int) -> None:
    """Move each pane so many places on in the layout."""
    numbers = [pane.number for pane in window.tiled]
    mapping = {each: step(numbers, each, -by) for each in numbers}
    window.pane_order = tuple(mapping[each] for each in window.pane_order if each in mapping)
    _reshape(registry, window, layout.replaced(window.tree, mapping))


def rename(registry: Registry, window: WindowLink, name: str | None) -> None:
    """With None, the window is named after its program again."""
    with registry.changing(window.session):
        window.name = name
        registry.events.announce(
            WindowRenamed(window.session.name, window.index, window.id, window.label)
        )


def name_new_window(registry: Registry, window: WindowLink, name: str) -> None:
    """For the change that made the window. Unlike `rename`, it announces no event."""
    with registry.changing(window.session):
        window.name = name


async def set_title(registry: Registry, pane: Pane, title: str) -> None:
    if len(title) > _MAX_TITLE:
        raise LimitExceeded(f"the title is too long: at most {_MAX_TITLE} characters")
    await pane.until_current()
    if pane.id not in registry.panes:
        raise NotFound(f"{pane.id} was closed meanwhile")
    with registry.changing(registry.session_of(pane)):
        pane.give_title(title)


def pin(registry: Registry, window: WindowLink, size: Size | None, unviewed: Size | None) -> None:
    """Fix the window's size, or with None let it follow its clients again.

    In a session that has none, a window that is set free takes the size `unviewed`, if given.
    """
    with registry.changing(window.session):
        window.pinned = size
        if unviewed and not size and not window.session.active_client():
            window.size = unviewed


def can_zoom(window: WindowLink, pane: Pane) -> bool:
    return window.shows(pane) and (window.is_split or pane in window.floats)


def toggle_zoom(registry: Registry, pane: Pane) -> None:
    window = registry.windows[pane]
    zoom(registry, window, None if window.zoomed is pane else pane)


def zoom(registry: Registry, window: WindowLink, pane: Pane | None) -> None:
    """With None, or a pane that cannot be zoomed, all the window's panes show again."""
    with registry.changing(window.session):
        window.zoomed = pane if pane and can_zoom(window, pane) else None


@contextmanager
def choosing_layout(registry: Registry, window: WindowLink) -> Iterator[None]:
    """If the block succeeds, the layout from before it is the one to go back to."""
    before = layout_strings.written(window.tree, window.size)
    with registry.changing(window.session):
        window.zoomed = None
        yield
        window.earlier_layout = before


def apply_preset(registry: Registry, window: WindowLink, name: str | None, by: int = 1) -> None:
    """With no name, the layout after the last one that was applied, or the one before."""
    numbers = [pane.number for pane in window.tiled]
    last = window.last_layout or ""
    following = step(PRESETS, last, by) if last in PRESETS else PRESETS[min(by, 0)]
    with registry.changing(window.session):
        _keep_order(registry, window, window.tiled)
        chosen = window.last_layout = _SHORT_NAMES.get(name, name) if name else following
        option = partial(registry.option, holder=window)
        _reshape(registry, window, preset(chosen, numbers, window.size, option))


def apply_layout_string(registry: Registry, window: WindowLink, text: str) -> None:
    """A window that no client gives a size takes the layout's."""
    numbers = [pane.number for pane in window.tiled]
    tree, size = layout_strings.read(text, numbers)
    with registry.changing(window.session):
        _reshape(registry, window, tree)
        window.size = size
        window.last_layout = window.last_layout and window.last_layout.removesuffix("-mirrored")


def _reshape(registry: Registry, window: WindowLink, tree: Node) -> None:
    """Give the window another tree of the same panes."""
    with registry.changing(window.session):
        window.tree = tree
        window.zoomed = None


def move_divider(registry: Registry, window: WindowLink, divider: Divider, by: int) -> None:
    """Right or down, or the other way if `by` is negative."""
    with registry.changing(window.session):
        window.tree = cells.with_divider_moved(window.tree, window.size, divider, by)


def move_border(registry: Registry, window: WindowLink, pane: Pane, axis: int, by: int) -> None:
    """Move the pane's right or lower border, or else the opposite one."""
    if pane in window.floats:
        set_length(registry, window, pane, axis, window.slots[pane].size[axis] + by)
        return
    tree = cells.with_border_moved(window.tree, window.size, pane.number, axis, by)
    _reshape(registry, window, tree)


def set_length(registry: Registry, window: WindowLink, pane: Pane, axis: int, length: int) -> None:
    if floating := window.floats.get(pane):
        outer = floating.outer(window.size)
        size = list(outer.size)
        size[axis] = min(length + 2, window.size[axis])
        with registry.changing(window.session):
            window.floats[pane] = floating.placed(Rect(outer.x, outer.y, *size))
            window.zoomed = None if window.zoomed is pane else window.zoomed
        return
    length += axis == cells.DOWN and window.has_title_row(window.slots[pane], window.size[1])
    tree = cells.with_length(window.tree, window.size, pane.number, axis, length)
    _reshape(registry, window, tree)


def spread(registry: Registry, window: WindowLink, pane: Pane) -> None:
    _reshape(
        registry, window, cells.spread(window.tree, window.size, pane.number, window.title_row)
    )


def neighbour(
    window: WindowLink, pane: Pane, direction: str, history: FocusHistory, as_shown: bool = False
) -> Pane:
    """The pane on that side, wrapping round. Of several, the one that was visited last.

    With `as_shown`, a zoomed pane counts as filling its window.
    """
    if pane in window.floats:
        return _floating_neighbour(window, pane, direction)
    tiled = {each: slot for each, slot in window.slots.items() if each not in window.floats}
    zoomed = {window.zoomed: Rect(0, 0, *window.size)} if as_shown and window.zoomed else {}
    across, forwards = direction in ("left", "right"), direction in ("right", "down")
    spans = {other: _spans(rect, across) for other, rect in (tiled | zoomed).items()}
    start, end, first, last = spans[pane]
    around = max(span[1] for span in spans.values()) + 1 - min(spans.values())[0]
    found = [
        other
        for other, span in spans.items()
        if (span[0] - end if forwards else start - span[1]) % around == 1
        and span[2] < last
        and other not in zoomed
        and first < span[3]
    ]
    return history.latest(found.__contains__) or next(iter(found), pane)


def _floating_neighbour(window: WindowLink, pane: Pane, direction: str) -> Pane:
    """The nearest floating pane whose middle is on that side, or else the layout beneath."""
    across, sign = direction in ("left", "right"), 1 if direction in ("right", "down") else -1

    def distance(other: Pane) -> int:
        here, there = (sum(_spans(window.slots[each], across)[:2]) for each in (pane, other))
        return sign * (there - here)

    beyond = (each for each in window.floats if window.shows(each) and distance(each) > 0)
    return min(beyond, key=distance, default=window.tiled_focus)


def _spans(rect: Rect, across: bool) -> tuple[int, int, int, int]:
    """Its start and end along one axis, and then along the other."""
    horizontal, vertical = (rect.x, rect.x + rect.cols), (rect.y, rect.y + rect.rows)
    return (*horizontal, *vertical) if across else (*vertical, *horizontal)


def mark(registry: Registry, pane: Pane | None, seen_from: WindowLink | None = None) -> None:
    with registry.changing(*(client.session for client in registry.all_clients())):
        registry.marked = pane.id if pane else ""
        registry.marked_link = seen_from if pane else None


def fill_from_history(pane: Pane) -> None:
    """Drop the rows below the cursor, and bring as many down from the history."""
    cols, rows = pane.size
    y = pane.screen.cursor[1]
    if not pane.screen.alternate and y + 1 < rows:
        pane.inject(b"\x1b[%dH\x1b[J\x1b[%d;%dH" % (y + 2, y + 1, pane.screen.cursor[0] + 1))
        # A screen whose cursor is on its last row fills from the history as it grows.
        pane.resize(cols, y + 1)
        pane.resize(cols, rows)
