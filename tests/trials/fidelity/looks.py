"""What a tmux shows, in a form in which two screens that look the same are equal."""

import re
import unicodedata
from itertools import zip_longest
from typing import NamedTuple

COLS, ROWS = 80, 24
_TOKEN = re.compile(r"\x1b\[([\d;:]*)m|\x1b\].*?\x1b\\|(.)", re.DOTALL)
# tmux keeps line drawing as letters between SO and SI; muxd paints the characters themselves.
_DRAWING = dict(
    zip("`abcdefghijklmnopqrstuvwxyz{|}~", "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·", strict=True)
)
_COLORS = {3: "fg", 4: "bg", 5: "underline colour"}
_FLAGS = {1: "bold", 2: "faint", 3: "italic", 5: "blink", 7: "inverse", 8: "hidden", 9: "strike"}
_BLANK = (" ", ())


class Look(NamedTuple):
    rows: list  # of lists of (character, style)
    cursor: tuple | None

    @property
    def lines(self):
        return ["".join(text for text, _ in row).rstrip() for row in self.rows]

    def differences(self, other):
        """For each of text, colours and cursor that differs, the first place where it does."""
        found = {}
        for y, (mine, theirs) in enumerate(zip(self.rows, other.rows, strict=True)):
            for x, (one, two) in enumerate(zip_longest(mine, theirs, fillvalue=_BLANK)):
                if one[0] != two[0] and "text" not in found:
                    found["text"] = f"row {y}: {self.lines[y]!r} became {other.lines[y]!r}"
                elif one[0] == two[0] and one != two:
                    found.setdefault("colours", f"row {y}, column {x}: {one} became {two}")
        if self.cursor != other.cursor:
            found["cursor"] = f"{self.cursor} became {other.cursor}"
        return found


def look_at(tmux):
    """The first ROWS rows, which leaves out a status line."""
    cursor = ("display-message", "-p", "#{cursor_x} #{cursor_y} #{cursor_flag}")
    place, *lines = tmux.run(*cursor, ";", "capture-pane", "-peN").split("\n")
    x, y, visible = map(int, place.split())
    # While a wrap is pending, tmux counts the cursor as past the column in which it is drawn.
    return Look(list(_rows(lines[:ROWS])), (min(x, COLS - 1), y) if visible else None)


def _rows(lines):
    pen, drawing = {}, False
    for line in lines:
        row = []
        for codes, text in (found.groups() for found in _TOKEN.finditer(line)):
            if codes is not None:
                _apply(codes, pen)
            elif text in ("\x0e", "\x0f"):
                drawing = text == "\x0e"
            elif text == "\t":
                row += [_cell(" ", pen)] * (8 - len(row) % 8)
            elif text and unicodedata.combining(text):
                row[-1] = (row[-1][0] + text, row[-1][1])
            elif text:
                row.append(_cell(_DRAWING.get(text, text) if drawing else text, pen))
                row += [("", ())] * (unicodedata.east_asian_width(text) in "WF")
        yield row + [_BLANK] * (COLS - len(row))


def _cell(text, pen):
    if text == " " and not pen.keys() & {"inverse", "underline", "strike"}:
        pen = {"bg": pen["bg"]} if "bg" in pen else {}
    return text, tuple(sorted(pen.items()))


def _apply(sequence, pen):
    codes = iter(sequence.split(";"))
    for code in codes:
        number, _, variant = code.partition(":")
        number = int(number or 0)
        tens, units = divmod(number, 10)
        if number == 0:
            pen.clear()
        elif number == 4:
            pen["underline"] = variant or "1"
        elif number in (38, 48, 58):
            count = 1 if next(codes) == "5" else 3
            pen[_COLORS[tens]] = tuple(int(next(codes)) for _ in range(count))
        elif number in (39, 49, 59):
            pen.pop(_COLORS[tens], None)
        elif tens in (3, 4):
            pen[_COLORS[tens]] = (units,)
        elif tens in (9, 10):
            pen[_COLORS[tens - 6]] = (units + 8,)
        else:
            pen[_FLAGS.get(number, code)] = True
