"""Reads kitty's Unicode placeholders: characters that each stand for one cell of an image.

A placeholder's colour is the image's id, and that of its underline is the placement's. Its three
combining marks are the row, the column, and the id's highest byte. Marks that are left out follow
from the cell before.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from muxd.screen.line import Line
from muxd.screen.placed_image import PLACEHOLDER, Ids, PlacedImage, ScaledImage
from muxd.screen.style import DEFAULT, RGB, Style

# The marks that stand for 0, 1, 2 and so on, as the specification lists them.
_MARK_RANGES = """
    305 30D-30E 310 312 33D-33F 346 34A-34C 350-352 357 35B 363-36F 483-487 592-595 597-599
    59C-5A1 5A8-5A9 5AB-5AC 5AF 5C4 610-617 657-65B 65D-65E 6D6-6DC 6DF-6E2 6E4 6E7-6E8 6EB-6EC
    730 732-733 735-736 73A 73D 73F-741 743 745 747 749-74A 7EB-7F1 7F3 816-819 81B-823 825-827
    829-82D 951 953-954 F82-F83 F86-F87 135D-135F 17DD 193A 1A17 1A75-1A7C 1B6B 1B6D-1B73
    1CD0-1CD2 1CDA-1CDB 1CE0 1DC0-1DC1 1DC3-1DC9 1DCB-1DCC 1DD1-1DE6 1DFE 20D0-20D1 20D4-20D7
    20DB-20DC 20E1 20E7 20E9 20F0 2CEF-2CF1 2DE0-2DFF A66F A67C-A67D A6F0-A6F1 A8E0-A8F1 AAB0
    AAB2-AAB3 AAB7-AAB8 AABE-AABF AAC1 FE20-FE26 10A0F 10A38 1D185-1D189 1D1AA-1D1AD 1D242-1D244
"""
MARKS = "".join(
    chr(code)
    for first, _, last in (each.partition("-") for each in _MARK_RANGES.split())
    for code in range(int(first, 16), int(last or first, 16) + 1)
)
_NUMBERS = {mark: number for number, mark in enumerate(MARKS)}
_PLACEHOLDERS = re.compile(PLACEHOLDER)
_WITH_MARKS = re.compile(f"{PLACEHOLDER}[{MARKS}]*")


class _Run(NamedTuple):
    """Cells of one row of an image, whose first column would be at `x`."""

    ids: Ids
    row: int
    x: int
    cells: int


def resolved(
    lines: list[Line], virtual: Mapping[Ids, ScaledImage]
) -> tuple[list[Line], list[PlacedImage]]:
    """The lines with blanks for their placeholders, and the images that those stand for."""
    known = {(ids[0], 0): scaled for ids, scaled in virtual.items()} | {**virtual}
    found: dict[tuple[ScaledImage, int, int], list[int]] = {}
    blanked = lines.copy()
    for y, line in enumerate(lines):
        if PLACEHOLDER in line.cells:
            blanked[y], runs = _read(line)
            for ids, row, x, cells in runs:
                if (scaled := known.get(ids)) and row < scaled.rows:
                    rows = found.setdefault((scaled, x, y - row), [0] * scaled.rows)
                    rows[row] |= cells & (1 << scaled.cols) - 1
    return blanked, [PlacedImage(*place, tuple(rows)) for place, rows in found.items()]


def with_blanks(output: bytes) -> bytes:
    """Painted rows with a blank for each placeholder, which a terminal would show as a box."""
    return _WITH_MARKS.sub(" ", output.decode()).encode()


@lru_cache(maxsize=256)
def _read(line: Line) -> tuple[Line, tuple[_Run, ...]]:
    marks = dict(line.combining)
    runs: dict[tuple[Ids, int, int], int] = {}
    expected: tuple[object, ...] = ()
    implied = [0, 0, 0]
    for start, end, style in line.spans():
        colors = _id_of(style.fg), _id_of(style.underline_color)
        for x in (found.start() for found in _PLACEHOLDERS.finditer(line.cells, start, end)):
            given = [_NUMBERS[mark] for mark in marks.pop(x, "")[:3] if mark in _NUMBERS]
            follows = expected == (x, colors) and given == implied[: len(given)]
            row, column, high = implied if follows else [*given, 0, 0, 0][:3]
            key = ((colors[0] | high << 24, colors[1]), row, x - column)
            runs[key] = runs.get(key, 0) | 1 << column
            expected = (x + 1, colors)
            implied = [row, column + 1, high]
    cells = line.cells.replace(PLACEHOLDER, " ")
    styles = tuple(
        (end, style if cells[start:end].strip(" ") else _of_blanks(style, line.cells[start]))
        for start, end, style in line.spans()
    )
    blanked = line._replace(cells=cells, runs=styles, combining=tuple(marks.items()))
    return blanked, tuple(_Run(*key, cells) for key, cells in runs.items())


def _of_blanks(style: Style, first: str) -> Style:
    """The colours that were ids are dropped, so that a new id is no change to the text."""
    return Style(bg=style.bg) if first == PLACEHOLDER else style


def _id_of(color: int) -> int:
    return 0 if color == DEFAULT else color & ~RGB
