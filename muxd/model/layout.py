"""The tree that divides a window among its panes, and the rectangles that it gives at a size.

cells.py edits a tree. A split keeps the lengths that its last edit left, and at any other size they
count as proportions. So a window that shrinks and grows back loses nothing.

Lengths are worked out as spans: a child's cells plus the border after it. The last child's
border falls just outside its parent, so the children's spans add up to the parent's span.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import accumulate
from typing import Any, NamedTuple

Size = tuple[int, int]  # columns, rows

# Keeps a border that belongs exactly on a cell from slipping to the next by rounding error.
_TOLERANCE = 1e-6


class Split(NamedTuple):
    """A rectangle that is shared among its children, in proportion to their weights."""

    across: bool  # side by side, rather than one above another
    children: tuple[Node, ...]
    weights: tuple[float, ...]


Node = int | Split  # a leaf is a pane's number


class Rect(NamedTuple):
    """A rectangle of cells, from its top left one."""

    x: int
    y: int
    cols: int
    rows: int

    @property
    def size(self) -> Size:
        return self.cols, self.rows

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.cols and 0 <= y - self.y < self.rows

    def shifted(self, x: int, y: int) -> Rect:
        return Rect(self.x + x, self.y + y, self.cols, self.rows)


class Divider(NamedTuple):
    """The border, one cell thick, after child `index` of the split at `path`."""

    path: tuple[int, ...]
    index: int  # type: ignore[assignment]  # hides tuple.index
    across: bool
    rect: Rect


def leaves(node: Node) -> list[int]:
    """The panes, left to right and top to bottom within each split."""
    if isinstance(node, int):
        return [node]
    return [leaf for child in node.children for leaf in leaves(child)]


def minimum(node: Node) -> Size:
    """The size at which no pane has a cell to spare."""
    if isinstance(node, int):
        return 1, 1
    cols, rows = zip(*map(minimum, node.children), strict=True)
    borders = len(node.children) - 1
    return (sum(cols) + borders, max(rows)) if node.across else (max(cols), sum(rows) + borders)


def arrange(node: Node, size: Size) -> tuple[dict[int, Rect], list[Divider]]:
    """Panes and borders that tile `size` exactly, or the minimum where that is larger."""
    panes: dict[int, Rect] = {}
    dividers: list[Divider] = []

    def place(node: Node, rect: Rect, path: tuple[int, ...]) -> None:
        if isinstance(node, int):
            panes[node] = rect
            return
        start = 0
        for index, span in enumerate(_spans(node, rect)):
            if index:
                border = _strip(rect, node.across, start - 1, 1)
                dividers.append(Divider(path, index - 1, node.across, border))
            place(node.children[index], _strip(rect, node.across, start, span - 1), (*path, index))
            start += span

    cols, rows = map(max, size, minimum(node))
    place(node, Rect(0, 0, cols, rows), ())
    return panes, dividers


def floating(size: Size, within: Size, at: tuple[int, int] | None) -> Rect:
    """A rectangle that is centred, or as near to `at` as it can be and still fit."""
    cols, rows = map(min, size, within)
    spare_cols, spare_rows = within[0] - cols, within[1] - rows
    x, y = at or (spare_cols // 2, spare_rows // 2)
    return Rect(min(x, spare_cols), min(y, spare_rows), cols, rows)


def replaced(node: Node, mapping: dict[int, int]) -> Node:
    """The same shape with other panes in it."""
    if isinstance(node, int):
        return mapping.get(node, node)
    return node._replace(children=tuple(replaced(child, mapping) for child in node.children))


def from_data(data: object) -> Node:
    """A tree from the nested lists that msgpack makes of one. Raises ValueError if malformed."""
    node = _node_from(data)
    panes = leaves(node)
    if len(set(panes)) != len(panes):
        raise ValueError("a pane appears twice in the layout")
    return node


def _node_from(data: Any) -> Node:
    match data:
        case int() if not isinstance(data, bool) and data >= 0:
            return data
        case [bool(across), [*children], [*weights]] if (
            len(children) == len(weights) > 1
            and all(isinstance(weight, int | float) and weight > 0 for weight in weights)
            and math.isfinite(sum(weights))
        ):
            return Split(across, tuple(map(_node_from, children)), tuple(map(float, weights)))
    raise ValueError(f"not a layout: {data!r:.80}")


def _strip(rect: Rect, across: bool, start: int, length: int) -> Rect:
    if across:
        return Rect(rect.x + start, rect.y, length, rect.rows)
    return Rect(rect.x, rect.y + start, rect.cols, length)


def _spans(node: Split, rect: Rect) -> list[int]:
    """Rounds the borders' positions, not the lengths, so one border's move disturbs no other."""
    total = (rect.cols if node.across else rect.rows) + 1
    least = [minimum(child)[0 if node.across else 1] + 1 for child in node.children]
    whole, reserved = sum(node.weights), sum(least)
    spans, start = [], 0
    for weight_so_far, needed in zip(accumulate(node.weights), least, strict=True):
        reserved -= needed
        ideal = math.ceil(weight_so_far / whole * total - _TOLERANCE)
        end = min(max(ideal, start + needed), total - reserved)
        spans.append(end - start)
        start = end
    return spans


def extent(rects: Iterable[Rect]) -> Size:
    """The size that holds them all."""
    rights, bottoms = zip(*((x + cols, y + rows) for x, y, cols, rows in rects), strict=True)
    return max(rights), max(bottoms)


def overlap(one: Rect, other: Rect) -> bool:
    across = one.x < other.x + other.cols and other.x < one.x + one.cols
    return across and one.y < other.y + other.rows and other.y < one.y + one.rows
