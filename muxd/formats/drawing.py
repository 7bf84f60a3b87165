"""Draws text that has `#[styles]` in it, and places its parts as `align` and `list` say."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from muxd.formats.inert import plain
from muxd.formats.styles import check_style, color_of, restyled, style_words
from muxd.screen.line import BLANK, Line, joined, line_of
from muxd.screen.style import DEFAULT, PLAIN, Style
from muxproto.wire.errors import UsageError

# A style, or ## for a literal #.
MARKUP = re.compile(r"##|#\[([^\]]*)\]")
# What Python makes of the bytes in a path that are not UTF-8.
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
# What `#[acs]` makes of letters: the VT100's characters for drawing lines.
_LINE_DRAWING = str.maketrans("jklmnqtuvwx~`a", "┘┐┌└┼─├┤┴┬│·◆▒")
_ALIGNMENTS = ("left", "centre", "right", "absolute-centre")
# Text is cut from these parts in turn until it fits, by where the list is. "after" follows that.
_CUT_FIRST: dict[str, list[tuple[str, ...]]] = {
    "": [("centre", "right", "left")],
    "left": [("centre", "list", "right", "after", "left")],
    "right": [("centre", "list", "right", "after", "left")],
    "centre": [("list", "after", "centre", "right", "left")],
    "absolute-centre": [("centre", "right", "left"), ("list", "after", "absolute-centre")],
}


class Range(NamedTuple):
    """Columns that `#[range=kind|argument]` has made clickable. The first to hold one counts."""

    start: int
    end: int
    kind: str
    argument: str


class Drawn(NamedTuple):
    """A line of styled text, and its clickable parts."""

    line: Line
    ranges: tuple[Range, ...] = ()


class _Parts:
    """Reads markup, and sorts its text into parts: one for each alignment, and the list's."""

    def __init__(self, text: str, base: Style) -> None:
        self.in_order: list[Line] = []
        self.pieces: dict[str, list[Line]] = defaultdict(list)
        self.widths: dict[str, int] = defaultdict(int)
        self.ranges: dict[str, list[Range]] = defaultdict(list)
        self.fill = DEFAULT
        self.list_align = ""
        # The columns of the list that must stay in view.
        self.focus: list[int] = []
        self._base = self._default = self._style = base
        self._part = "left"
        self._align = self._list = ""
        self._range: tuple[str, int, str] | None = None
        self._is_acs = self._is_literal = self._list_has_ended = False
        at = 0
        for found in MARKUP.finditer(text):
            self._add(text[at : found.start()] + ("#" if found[1] is None else ""))
            at = found.end()
            if found[1] is not None:
                self._read(found[1])
            if self._is_literal:
                break
        self._add(text[at:])
        self._mark_range("")

    def _add(self, text: str) -> None:
        if text:
            text = _NOT_UTF8.sub("\N{REPLACEMENT CHARACTER}", plain(text))
            line = line_of(text.translate(_LINE_DRAWING) if self._is_acs else text, self._style)
            self.in_order.append(line)
            self.pieces[self._part].append(line)
            self.widths[self._part] += len(line.cells)

    def _read(self, markup: str) -> None:
        before = self._style
        self._style = restyled(before, markup, self._default)
        range_text = self._range[2] if self._range else ""
        for name, value in _valid_words(markup):
            match name:
                case "range" | "norange":
                    range_text = value
                case "align" | "noalign":
                    self._align = value.lower() if value.lower() in _ALIGNMENTS else ""
                case "list" | "nolist":
                    self._list = value.lower()
                case "push-default":
                    self._default = before
                case "pop-default":
                    self._default = self._base
                case "set-default":
                    self._base = self._default = before
                case "fill":
                    self.fill = color_of(value)
                case "acs" | "noacs" | "none" | "default":
                    self._is_acs = name == "acs"
                case "ignore" | "noignore":
                    self._is_literal = name == "ignore"
        part = self._next_part()
        if part != self._part or range_text != (self._range[2] if self._range else ""):
            self._part = part
            self._mark_range(range_text)

    def _next_part(self) -> str:
        is_in_list = self._part == "list" or self._part.endswith("marker")
        if self._list == "focus":
            self.focus = self.focus or [self.widths["list"]] * is_in_list
            return self._part
        if self._list.endswith("marker"):
            return self._list if is_in_list and not self.widths[self._list] else self._part
        if len(self.focus) == 1:
            self.focus.append(self.widths["list"])
        if self._list:
            self.list_align = self.list_align if is_in_list else self._align
            return "list"
        self._list_has_ended |= is_in_list
        if self._list_has_ended and self.list_align in (self._align, self._align or "left"):
            return "after"
        return self._align or "left"

    def _mark_range(self, text: str) -> None:
        """Ends the open range, and opens this one. As in tmux, a range has one column to spare."""
        if self._range:
            part, start, opened = self._range
            if start < self.widths[part]:
                kind, _, argument = opened.partition("|")
                self.ranges[part].append(Range(start, self.widths[part] + 1, kind, argument))
        self._range = (self._part, self.widths[self._part], text) if text else None


@lru_cache(maxsize=1024)
def _valid_words(markup: str) -> list[tuple[str, str]]:
    try:
        check_style(markup)
    except UsageError:
        return []
    return list(style_words(markup))


@lru_cache(maxsize=1024)
def drawn(text: str, base: Style = PLAIN) -> Line:
    """An expanded format as a line, unaligned. `#[default]` goes back to the `base` style."""
    return joined(_Parts(text, base).in_order)


def drawn_width(text: str) -> int:
    return len(drawn(text).cells)


@lru_cache(maxsize=256)  # each is a whole line, of some 3 KB
def drawn_over(under: Line, text: str, base: Style, cols: int, indent: int = 0) -> Drawn:
    """An expanded format, aligned within `cols` columns of a line that shows where it has none."""
    parts = _Parts(text, base)
    line, ranges = under, []
    if parts.fill != DEFAULT:
        line = line.overlaid(indent, BLANK.padded(cols, Style(bg=parts.fill)))
    for part, x, start, width in _placed(parts, cols):
        if width > 0 and x >= 0:
            line = line.overlaid(indent + x, joined(parts.pieces[part]).cut(start, start + width))
            for each in parts.ranges[part]:
                left, right = max(each.start - start, 0), min(each.end - start, width)
                ranges += [each._replace(start=x + left, end=x + right)] * (left < right)
    return Drawn(line, tuple(ranges))


def without_styles(text: str) -> str:
    """An expanded format as plain text, for a place that has one style."""
    return plain(MARKUP.sub(lambda found: "#" if found[1] is None else "", text))


def _fitted(whole: dict[str, int], cols: int, list_align: str) -> dict[str, int]:
    widths = whole.copy()
    for order in _CUT_FIRST[list_align]:
        excess = sum(widths[part] for part in order) - cols
        for part in order:
            cut = min(max(excess, 0), widths[part])
            widths[part] -= cut
            excess -= cut
    return widths


def _placed(parts: _Parts, cols: int) -> list[tuple[str, int, int, int]]:
    """From the bottom up: each part, its column, the first of its own that shows, and how many."""
    whole, align = parts.widths, parts.list_align
    widths = _fitted(whole, cols, align)
    if align != "absolute-centre" and not (align and widths["list"]):
        align = ""
        widths = _fitted(whole, cols, "") | {"list": 0, "after": 0}
    left, centre, right, listed, after = (
        widths[part] for part in ("left", "centre", "right", "list", "after")
    )
    absolute = min(widths["absolute-centre"], cols)
    beside = listed + after
    free_from = left + (beside if align == "left" else 0)
    free_to = cols - right - (beside if align == "right" else 0)
    middle = (free_from + free_to) // 2
    columns = {"left": 0, "right": free_to, "centre": middle - centre // 2}
    starts = {"right": whole["right"] - right, "centre": whole["centre"] // 2 - centre // 2}
    absolute_at = (cols - absolute) // 2
    list_at = left
    if align == "right":
        list_at = cols - beside
        starts |= {"right": 0, "after": whole["after"] - after}
    elif align == "centre":
        list_at = middle - listed // 2
        columns["centre"], starts["centre"] = list_at - centre, 0
    elif align == "absolute-centre":
        absolute_at = (cols - listed - absolute) // 2
        list_at = absolute_at + absolute
        columns["centre"], starts["centre"] = middle - centre, 0
    columns["after"] = list_at + listed
    placed = [(part, x, starts.get(part, 0), widths[part]) for part, x in columns.items()]
    return [*placed, *_list(parts, list_at, listed), ("absolute-centre", absolute_at, 0, absolute)]


def _list(parts: _Parts, x: int, width: int) -> list[tuple[str, int, int, int]]:
    """A list that is too long keeps its focus in the middle, and has a marker where it is cut."""
    whole = parts.widths["list"]
    if width >= whole:
        return [("list", x, 0, width)]
    usual = whole // 2 if "centre" in parts.list_align else 0
    focus = sum(parts.focus) // 2 if len(parts.focus) == 2 else usual
    start = min(max(focus - width // 2, 0), whole - width)
    placed = []
    if start and width > (marker := parts.widths["left-marker"]):
        placed.append(("left-marker", x, 0, marker))
        x, start, width = x + marker, start + marker, width - marker
    if start + width < whole and width > (marker := parts.widths["right-marker"]):
        width -= marker
        placed.append(("right-marker", x + width, 0, marker))
    return [*placed, ("list", x, start, width)]
