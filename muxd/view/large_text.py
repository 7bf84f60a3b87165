"""Digits and a few signs, five cells high and wide, for the clock and the panes' numbers."""

from collections.abc import Iterator

# Each character's columns, with the gap after it.
WIDTH = 6
HEIGHT = 5
_CHARACTERS = "0123456789:APM "
_ROWS = (
    "#####     # ##### ##### #   # ##### ##### ##### ##### #####       ##### ##### #   #",
    "#   #     #     #     # #   # #     #         # #   # #   #   #   #   # #   # ## ##",
    "#   #     # ##### ##### ##### ##### #####     # ##### #####       ##### ##### # # #",
    "#   #     # #         #     #     # #   #     # #   #     #   #   #   # #     #   #",
    "#####     # ##### #####     # ##### #####     # ##### #####       #   # #     #   #",
)


def filled_cells(text: str) -> Iterator[tuple[int, int]]:
    for y, row in enumerate(_ROWS):
        starts = (_CHARACTERS.index(character) * WIDTH for character in text)
        line = "".join(row[start : start + WIDTH].ljust(WIDTH) for start in starts)
        yield from ((x, y) for x, cell in enumerate(line) if cell == "#")
