"""The named layouts, arranged as tmux arranges them."""

import math
from collections.abc import Callable
from typing import Any

from muxd.model.cells import ACROSS, DOWN, Cell, even_lengths, line
from muxd.model.layout import Node, Size
from muxproto.commands.arguments import EXTENT, cells_of

PRESETS = (
    *("even-horizontal", "even-vertical", "main-horizontal", "main-horizontal-mirrored"),
    *("main-vertical", "main-vertical-mirrored", "tiled"),
)


def preset(name: str, leaves: list[int], size: Size, option: Callable[[str], Any]) -> Node:
    """In whole cells, with the sizes that the window's options ask for."""
    if len(leaves) == 1:
        return leaves[0]
    if name == "tiled":
        return _tiles(leaves, size, option("tiled_layout_max_columns") or len(leaves))
    axis = ACROSS if "horizontal" in name else DOWN
    if name.startswith("even"):
        return _even(axis, leaves, size).node()
    side, room = ("height", size[1] - 1) if axis == ACROSS else ("width", size[0] - 1)
    main, other = (
        cells_of(extent, room) if EXTENT.good(extent := option(f"{kind}_pane_{side}")) else 0
        for kind in ("main", "other")
    )
    main = max(min(main or room, room - 1), room - other if other else 1, 1)
    parts = []
    for panes, length in ((leaves[:1], main), (leaves[1:], max(room - main, 1))):
        parts.append(_even(axis, panes, (size[0], length) if axis == ACROSS else (length, size[1])))
    return line(1 - axis, parts[::-1] if name.endswith("mirrored") else parts).node()


def _even(axis: int, leaves: list[int], size: Size) -> Cell:
    lengths = even_lengths(size[axis], len(leaves))
    sizes = ([each, size[1]] if axis == ACROSS else [size[0], each] for each in lengths)
    return line(axis, list(map(Cell, sizes, leaves)))


def _tiles(leaves: list[int], size: Size, most_columns: int) -> Node:
    """The last of a row, and the last row, get what is left over."""
    columns = min(math.ceil(len(leaves) / math.ceil(math.sqrt(len(leaves)))), most_columns)
    rows = [leaves[start : start + columns] for start in range(0, len(leaves), columns)]

    def lengths(whole: int, places: int, used: int) -> list[int]:
        each = max((whole + 1) // places - 1, 1)
        return [*[each] * (used - 1), max(whole - (each + 1) * (used - 1), 1)]

    lines = []
    for row, height in zip(rows, lengths(size[1], len(rows), len(rows)), strict=True):
        sizes = ([width, height] for width in lengths(size[0], columns, len(row)))
        lines.append(line(ACROSS, list(map(Cell, sizes, row))))
    return line(DOWN, lines).node()
