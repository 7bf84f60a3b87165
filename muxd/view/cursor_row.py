"""Reads the row at the cursor from what a client's terminal shows, for predicted echo."""

from typing import NamedTuple

from muxd.screen.line import GAP, TAIL, Line
from muxd.screen.screen import Screen
from muxd.screen.style import DEFAULT, FAINT, PLAIN, Style, rgb_of, sgr
from muxd.view.amending import patch_at
from muxd.view.frame import Frame
from muxproto.ui.edited_row import EMPTY, EditedRow

_SIDE_MARGINS = 69  # the private mode DECLRMM
# A grey between these is how shells show a suggestion.
_SUGGESTION_GREYS = range(0x30, 0xB0)


class ShownRow(NamedTuple):
    """`place` is the terminal's column and row for the start of `row`. `pen` is an SGR sequence."""

    row: EditedRow
    place: tuple[int, int]
    pen: str


def row_of_screen(screen: Screen) -> ShownRow | None:
    """For a direct view that has been sent all the output. None if muxctl could not draw there."""
    if screen.is_lent or screen.cursor_hidden or screen.is_wrap_pending:
        return None
    modes = screen.modes
    if modes.mid_update or modes.inserts or modes.is_set(_SIDE_MARGINS) or screen.has_open_link:
        return None
    if modes.translates_text:  # a guess would be garbled, and so would the text that it puts back
        return None
    x, y = screen.cursor
    line = screen.lines(screen.history + y, screen.history + y + 1)[0]
    return _shown(line, screen.cols, x, (0, y), sgr(screen.pen))


def row_of_frame(frame: Frame, colors: int) -> ShownRow | None:
    """Only the part within the pane's edges."""
    if frame.cursor is None or frame.cursor_hidden:
        return None
    (x, y), patch = frame.cursor, patch_at(frame, *frame.cursor)
    if not isinstance(patch.line, Line):
        return None
    return _shown(patch.line, patch.width, x - patch.x, (patch.x, y), sgr(PLAIN), colors)


def _shown(
    line: Line, cols: int, cursor: int, place: tuple[int, int], pen: str, *colors: int
) -> ShownRow | None:
    """The last column is left out, since printing there could wrap. So are wide characters and
    links, and all that lies beyond them from the cursor."""
    text = line.cells.ljust(cols, EMPTY)
    styles = [style for start, end, style in line.spans() for _ in range(start, end)]
    styles += [PLAIN] * (cols - len(styles))
    awkward = {column for column, _ in line.combining} | {cols - 1}
    awkward |= {at for at in range(cols) if text[at] in (TAIL, GAP) or styles[at].link}
    awkward |= {at - 1 for at in range(cols) if text[at] == TAIL}
    left = max((at + 1 for at in awkward if at < cursor), default=0)
    right = min((at for at in awkward if at >= cursor), default=left)
    if not left <= cursor <= right or left == right:
        return None
    text, styles, cursor = text[left:right], styles[left:right], cursor - left
    # Two blanks part the typed text from a prompt on the right, or from the next window of vim.
    suggested = (text.replace(EMPTY, " ") + "  ").index("  ", cursor)
    typed_style = styles[cursor - 1] if cursor else PLAIN
    faded = (at for at in range(cursor, suggested) if _is_faded(styles[at]))
    end = suggested if _is_faded(typed_style) else next(faded, suggested)
    row = EditedRow(text, tuple(sgr(each, *colors) for each in styles), cursor, 0, end, suggested)
    return ShownRow(row, (place[0] + left, place[1]), pen)


def _is_faded(style: Style) -> bool:
    if style.flags & FAINT or style.fg == DEFAULT:
        return bool(style.flags & FAINT)
    red, green, blue = rgb_of(style.fg).to_bytes(3)
    return red == green == blue and red in _SUGGESTION_GREYS
