"""Copy mode's highlights and overlays."""

from collections.abc import Iterable

from muxd.input.copying.selection import Region
from muxd.input.copying.text import Text
from muxd.screen.line import Line, line_of
from muxd.screen.style import BOLD, Style

# Black on yellow, cyan and magenta, as in tmux.
SELECTED = NOTICE = Style(fg=0, bg=3)
MATCH = Style(fg=0, bg=6)
CURRENT_MATCH = Style(fg=0, bg=5)
LABEL = Style(fg=0, bg=3, flags=BOLD)


def highlighted(text: Text, rows: range, regions: Iterable[tuple[Region, Style]]) -> list[Line]:
    """Later regions cover earlier ones."""
    covers: dict[int, list[Style | None]] = {}
    for region, style in regions:
        for y in range(max(region.start.y, rows.start), min(region.end.y + 1, rows.stop)):
            left, right = region.columns(text, y)
            cover = covers.setdefault(y, [None] * text.cols)
            cover[left:right] = [style] * len(cover[left:right])
    return [_covered(text.line(y), covers[y]) if y in covers else text.line(y) for y in rows]


def _covered(line: Line, cover: list[Style | None]) -> Line:
    # In one pass, because a search for one letter can match dozens of times in a row.
    line = line.padded(len(cover))
    own = [style for start, end, style in line.spans() for _ in range(start, end)]
    styles = [over or under for over, under in zip(cover, own, strict=False)]
    ends = (x for x in range(1, len(styles) + 1) if styles[x : x + 1] != styles[x - 1 : x])
    return line._replace(runs=tuple((end, styles[end - 1]) for end in ends))


def with_position(line: Line, position: str, width: int) -> Line:
    if len(position) > width:
        return line
    return line.overlaid(width - len(position), line_of(position, NOTICE))
