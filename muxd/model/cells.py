"""Edits a layout, in whole cells and by tmux's rules.

Scripts that were written for tmux count on its rounding. Each function here measures a tree at a
size, changes the measurements, and gives back a tree whose weights are those measurements.
"""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import cycle, pairwise

from muxd.model import layout
from muxd.model.layout import Divider, Node, Size, Split

ACROSS = 0
DOWN = 1


@dataclass(eq=False)
class Cell:
    """A pane, or else children that lie along an `axis`. Its `size` is indexed by axis."""

    size: list[int]
    pane: int = -1
    axis: int = ACROSS
    children: list["Cell"] = field(default_factory=list)

    def node(self) -> Node:
        if len(self.children) < 2:
            return self.children[0].node() if self.children else self.pane
        spans = tuple(child.size[self.axis] + 1.0 for child in self.children)
        return Split(self.axis == ACROSS, tuple(child.node() for child in self.children), spans)

    def slack(self, axis: int) -> int:
        """How many cells it could give up."""
        if not self.children:
            return self.size[axis] - 1
        slacks = [child.slack(axis) for child in self.children]
        return sum(slacks) if axis == self.axis else min(slacks)

    def grow(self, axis: int, cells: int) -> None:
        """Children along the axis take turns to gain a cell, or to lose one."""
        self.size[axis] += cells
        if axis != self.axis or not self.children:
            for child in self.children:
                child.grow(axis, cells)
            return
        step = 1 if cells > 0 else -1
        turns = cycle(self.children)
        while cells:
            if (child := next(turns)).slack(axis) or step > 0:
                child.grow(axis, step)
                cells -= step

    def path_to(self, pane: int) -> list["Cell"]:
        """From this cell down to the pane's, or nothing if the pane is elsewhere."""
        if self.pane == pane:
            return [self]
        paths = filter(None, (child.path_to(pane) for child in self.children))
        return next(([self, *path] for path in paths), [])


def measured(node: Node, size: Size) -> Cell:
    rects = layout.arrange(node, size)[0]

    def cell_of(node: Node) -> Cell:
        if isinstance(node, int):
            return Cell(list(rects[node].size), node)
        return line(ACROSS if node.across else DOWN, list(map(cell_of, node.children)))

    return cell_of(node)


def line(axis: int, children: list[Cell]) -> Cell:
    """A parent that is just large enough for these."""
    if len(children) == 1:
        return children[0]
    size = children[0].size.copy()
    size[axis] = sum(child.size[axis] + 1 for child in children) - 1
    return Cell(size, axis=axis, children=children)


def resized(node: Node, old: Size, new: Size) -> Node:
    root = measured(node, old)
    for axis in (ACROSS, DOWN):
        root.grow(axis, max(new[axis] - root.size[axis], -root.slack(axis)))
    return root.node()


def without(node: Node, size: Size, pane: int) -> Node:
    """The sibling before the pane gets its room, or else the one after."""
    root = measured(node, size)
    *_, parent, cell = root.path_to(pane)
    at = parent.children.index(cell)
    parent.children[at - 1 if at else 1].grow(parent.axis, cell.size[parent.axis] + 1)
    del parent.children[at]
    return root.node()


def only(node: Node, size: Size, kept: Container[int]) -> Node:
    """Without the other panes. At least one must be kept."""
    for pane in layout.leaves(node):
        node = node if pane in kept else without(node, size, pane)
    return node


def split(
    node: Node, size: Size, pane: int | None, new: int, axis: int, before: bool, wanted: int | None
) -> Node:
    """Divides a pane, or with None the whole window. The new pane gets about `wanted` cells."""
    root = measured(node, size)
    *ancestors, cell = [root] if pane is None else root.path_to(pane)
    whole = cell.size[axis]
    if wanted is None:
        wanted = whole // 2 if before else (whole - 1) // 2
    elif before and wanted >= whole:
        wanted = 1  # tmux's subtraction wraps round
    wanted = max(min(wanted, cell.slack(axis) - 1), 1)
    newcomer = Cell(cell.size.copy(), new)
    newcomer.size[axis] = wanted
    _scale(cell, axis, max(whole - wanted - 1, whole - cell.slack(axis)))
    pair = [newcomer, cell] if before else [cell, newcomer]
    if ancestors:
        siblings, at = ancestors[-1].children, ancestors[-1].children.index(cell)
        siblings[at : at + 1] = pair if ancestors[-1].axis == axis else [line(axis, pair)]
        return root.node()
    if cell.children and cell.axis == axis:
        pair = [newcomer, *cell.children] if before else [*cell.children, newcomer]
    return line(axis, pair).node()


def with_border_moved(node: Node, size: Size, pane: int, axis: int, cells: int) -> Node:
    """Moves the border after the pane, or for the last pane the one before, pushing others on."""
    root = measured(node, size)
    if found := _in_line(root, pane, axis):
        siblings, at = found[0], min(found[1], len(found[0]) - 2)
        moved = _move_border(siblings, at, axis, cells)
        if cells > moved >= 0:  # as in tmux, the pane then grows the other way
            _take(siblings[at], siblings[:at][::-1], axis, cells - moved)
    return root.node()


def with_divider_moved(node: Node, size: Size, divider: Divider, cells: int) -> Node:
    """A border that is gone, as when a pane exits in the middle of a drag, moves nothing."""
    parent = root = measured(node, size)
    for index in divider.path:
        if index >= len(parent.children):
            return node
        parent = parent.children[index]
    axis = ACROSS if divider.across else DOWN
    siblings = parent.children
    is_there = parent.axis == axis and divider.index + 1 < len(siblings)
    return root.node() if is_there and _move_border(siblings, divider.index, axis, cells) else node


def _move_border(siblings: list[Cell], at: int, axis: int, cells: int) -> int:
    """Moves the border after the sibling `at`, pushing others on. Returns how far it went."""
    if cells > 0:
        return _take(siblings[at], siblings[at + 1 :], axis, cells)
    return -_take(siblings[at + 1], siblings[at::-1], axis, -cells)


def _take(taker: Cell, givers: list[Cell], axis: int, wanted: int) -> int:
    taken = 0
    for giver in givers:
        taken += (given := min(giver.slack(axis), wanted - taken))
        giver.grow(axis, -given)
        taker.grow(axis, given)
    return taken


def with_length(node: Node, size: Size, pane: int, axis: int, length: int) -> Node:
    if not (found := _in_line(measured(node, size), pane, axis)):
        return node
    siblings, at = found
    change = length - siblings[at].size[axis]
    return with_border_moved(node, size, pane, axis, -change if at == len(siblings) - 1 else change)


def spread(node: Node, size: Size, pane: int, title_row: str = "off") -> Node:
    """Evens out the narrowest line around the pane that is not even already."""
    root = measured(node, size)
    edge = 0 if title_row == "top" else -1
    for parent in root.path_to(pane)[-2::-1]:
        axis, children = parent.axis, parent.children
        has_title = axis == DOWN and title_row != "off" and parent in _along_edge(root, edge)
        lengths = even_lengths(parent.size[axis] - has_title, len(children))
        lengths[edge] += has_title
        changes = [length - each.size[axis] for length, each in zip(lengths, children, strict=True)]
        pairs = list(zip(children, changes, strict=True))
        if any(changes) and all(-change <= child.slack(axis) for child, change in pairs):
            for child, change in pairs:
                child.grow(axis, change)
            break
    return root.node()


def _along_edge(cell: Cell, edge: int) -> list[Cell]:
    """The cells that touch this one's top, or with an `edge` of -1 its bottom."""
    touching = cell.children if cell.axis == ACROSS else [cell.children[edge]]
    return [cell, *(each for child in touching for each in _along_edge(child, edge))]


def even_lengths(whole: int, count: int) -> list[int]:
    """The first ones get what is left over."""
    each, spare = divmod(max(whole - (count - 1), count), count)
    return [each + (at < spare) for at in range(count)]


def _in_line(root: Cell, pane: int, axis: int) -> tuple[list[Cell], int] | None:
    """The nearest siblings along the axis of which one holds the pane, and which one."""
    for child, parent in pairwise(reversed(root.path_to(pane))):
        if parent.axis == axis:
            return parent.children, parent.children.index(child)
    return None


def _scale(cell: Cell, axis: int, length: int) -> None:
    """Shrinks a cell, and its children in proportion. The last child gets what is left."""
    before = cell.size[axis]
    left = cell.size[axis] = length
    least = [child.size[axis] - child.slack(axis) for child in cell.children]
    for at, child in enumerate(cell.children):
        share = length
        if cell.axis == axis:
            most = left - sum(each + 1 for each in least[at + 1 :])
            is_last = child is cell.children[-1]
            share = (
                left if is_last else min(max(child.size[axis] * length // before, least[at]), most)
            )
            left -= share + 1
        _scale(child, axis, share)
