"""Layouts as tmux writes them, such as `8205,80x24,0,0{40x24,0,0,0,39x24,41,0,1}`."""

import re
from collections.abc import Iterator

from muxd.model import cells, layout
from muxd.model.cells import ACROSS, DOWN, Cell
from muxd.model.layout import Node, Size
from muxproto.commands.arguments import MAX_SIZE
from muxproto.wire.errors import UsageError

_MAX_LENGTH = 8192
_MAX_DEPTH = 64
_CELL = re.compile(r"([0-9]{1,5})x([0-9]{1,5}),[0-9]+,[0-9]+(?:,[0-9]++(?!x))?")
_BRACKETS = (("{", "}"), ("[", "]"))  # by axis
_INVALID = "invalid layout"


def written(node: Node, size: Size) -> str:
    body = _text(cells.measured(node, size), [0, 0])
    return f"{checksum(body):04x},{body}"


def read(text: str, panes: list[int]) -> tuple[Node, Size]:
    """A tree of these panes, and the size of its area. Spare cells are dropped from the end."""
    given, _, body = text.partition(",")
    if len(text) > _MAX_LENGTH or given.lower() != f"{checksum(body):04x}":
        raise UsageError(_INVALID)
    root, end = _cell_at(body, 0, 0)
    if end != len(body):
        raise UsageError(_INVALID)
    if (count := len(leaves := list(_leaves(root)))) < len(panes):
        raise UsageError(f"have {len(panes)} panes but need {count}")
    if root.children:  # some versions of tmux wrote a wrong size for the whole
        root = cells.line(root.axis, root.children)
    if not _adds_up(root) or max(root.size) > MAX_SIZE:
        raise UsageError("size mismatch after applying layout")
    for number, leaf in enumerate(leaves):
        leaf.pane = number
    node, area = root.node(), (root.size[0], root.size[1])
    for spare in reversed(range(len(panes), count)):
        node = cells.without(node, area, spare)
    return layout.replaced(node, dict(enumerate(panes))), area


def checksum(text: str) -> int:
    total = 0
    for character in text:
        total = ((total >> 1 | (total & 1) << 15) + ord(character)) & 0xFFFF
    return total


def _text(cell: Cell, corner: list[int]) -> str:
    head = f"{cell.size[0]}x{cell.size[1]},{corner[0]},{corner[1]}"
    if not cell.children:
        return f"{head},{cell.pane}"
    parts, corner = [], corner.copy()
    for child in cell.children:
        parts.append(_text(child, corner))
        corner[cell.axis] += child.size[cell.axis] + 1
    opening, closing = _BRACKETS[cell.axis]
    return f"{head}{opening}{','.join(parts)}{closing}"


def _cell_at(text: str, at: int, depth: int) -> tuple[Cell, int]:
    if depth > _MAX_DEPTH or (found := _CELL.match(text, at)) is None:
        raise UsageError(_INVALID)
    cell, at = Cell([int(found[1]), int(found[2])]), found.end()
    if not text.startswith(("{", "["), at):
        return cell, at
    cell.axis = ACROSS if text[at] == "{" else DOWN
    while not cell.children or text.startswith(",", at):
        child, at = _cell_at(text, at + 1, depth + 1)
        cell.children.append(child)
    if not text.startswith(_BRACKETS[cell.axis][1], at):
        raise UsageError(_INVALID)
    return cell, at + 1


def _leaves(cell: Cell) -> Iterator[Cell]:
    if not cell.children:
        yield cell
    for child in cell.children:
        yield from _leaves(child)


def _adds_up(cell: Cell) -> bool:
    if not cell.children:
        return min(cell.size) > 0
    breadth = cell.size[1 - cell.axis]
    return cells.line(cell.axis, cell.children).size == cell.size and all(
        child.size[1 - cell.axis] == breadth and _adds_up(child) for child in cell.children
    )
