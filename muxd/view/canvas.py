"""The bytes that turn one frame into the next: only what changed, in one synchronized update."""

from muxd.screen.line import GAP, Line
from muxd.screen.modes import Modes
from muxd.screen.repaint import set_title
from muxd.screen.settings import undo
from muxd.view.frame import Frame, Patch
from muxproto.ui.modes import MOUSE_FORMATS, MOUSE_TRACKING, SYNC_BEGIN, SYNC_END

# A row, a column, and a width.
Span = tuple[int, int, int]


def paint(old: Frame | None, new: Frame, colors: int) -> bytes:
    """With no old frame, the terminal has default modes and anything on its screen."""
    return as_one_update(changes(old, new, colors, []))


def as_one_update(data: bytes) -> bytes:
    return SYNC_BEGIN + data + SYNC_END if data else b""


def changes(old: Frame | None, new: Frame, colors: int, painted: list[Span]) -> bytes:
    """The parts of rows that this paints are added to `painted`."""
    parts = []
    wraps = new.wraps | old.wraps if old else new.wraps
    for y, row in enumerate(new.rows):
        if wraps and (y in wraps or y - 1 in wraps):
            if y - 1 not in new.wraps:
                rows = _rows_of_line(new, y)
                parts += (line := _wrapping_rows(rows, old, new, colors))
                painted += ((each, 0, new.cols) for each in rows if line)
        elif row is not (before := old.rows[y] if old else []):
            parts += _row(y, before, row, colors, painted)
    if parts or old is None or (new.cursor, new.cursor_hidden) != (old.cursor, old.cursor_hidden):
        parts.insert(0, "\x1b[?25l" if old else "\x1b[?25l\x1b[?6l\x1b[?7l")
        parts.append(to_cursor(new))
    if old is None or new.title != old.title:
        parts.append(set_title(new.title))
    return "".join(parts).encode() + _modes(old.modes if old else Modes(), new.modes)


def to_cursor(frame: Frame) -> str:
    """Puts the cursor, which is hidden, where the frame has it."""
    if frame.cursor is None:
        return ""
    shown = "" if frame.cursor_hidden else "\x1b[?25h"
    return f"\x1b[{frame.cursor[1] + 1};{frame.cursor[0] + 1}H{shown}"


def settings_used(modes: Modes) -> list[str]:
    used = {"keyboard": modes.kitty_keyboard, "other_keys": modes.other_keys, "shape": modes.shape}
    used["color12"] = modes.cursor_color
    return [name for name, value in used.items() if value]


def _rows_of_line(frame: Frame, start: int) -> range:
    """The rows of the line that begins at row `start`: several, if it wraps."""
    last = start
    while last in frame.wraps:
        last += 1
    return range(start, last + 1)


def _wrapping_rows(rows: range, old: Frame | None, new: Frame, colors: int) -> list[str]:
    """Paints one line that wraps, or did. Only printing past its edge tells a terminal so."""
    span = slice(rows.start, rows.stop)
    edges = range(rows.start - 1, rows.stop)
    if old and old.rows[span] == new.rows[span] and (old.wraps ^ new.wraps).isdisjoint(edges):
        return []
    parts = [f"\x1b[{y + 1}H\x1b[2K" for y in rows]
    if len(rows) == 1:
        return parts + _row(rows[0], [], new.rows[rows[0]], colors, [])
    lines = [row[0].line for row in new.rows[span] if isinstance(row[0].line, Line)]
    lines[-1] = lines[-1].padded(1)
    # A terminal may draw other scripts wider or narrower than we do, and wrap elsewhere. So for
    # those the wraps are made with spaces, and each row is then put in its place.
    exact = all(
        line.cells.isascii() and GAP not in line.cells and not line.combining for line in lines
    )
    flowing = [line.painted(colors) for line in lines] if exact else _blanks_like(lines)
    parts += (f"\x1b[{rows[0] + 1}H\x1b[?7h", *flowing, "\x1b[?7l")
    if not exact:
        placed = zip(rows, lines, strict=True)
        parts += (f"\x1b[{y + 1}H{line.painted(colors, 0)}" for y, line in placed)
    return parts


def _blanks_like(lines: list[Line]) -> list[str]:
    """Spaces that wrap as these rows do. Only a wide character leaves a gap at a row's end."""
    blanks, after_gap = [], False
    for line in lines:
        start = "\N{IDEOGRAPHIC SPACE}" if after_gap else ""
        blanks.append(start + " " * (len(line.cells.removesuffix(GAP)) - 2 * after_gap))
        after_gap = line.cells.endswith(GAP)
    return blanks


def _row(
    y: int, before: list[Patch], row: list[Patch], colors: int, spans: list[Span]
) -> list[str]:
    parts = []
    # A terminal may draw other scripts wider or narrower than we do. So we erase under them, and
    # paint again whatever starts before the column that they may have reached.
    reached = 0
    for patch in row:
        if patch.x < reached or patch not in before:
            x, width, line = patch
            spans.append((y, x, width))
            if isinstance(line, str):
                painted, fills, is_unsure, extra = line, False, not line.isascii(), 0
            else:
                painted, fills = line.painted(colors, x), len(line.cells) >= width
                is_unsure = not line.cells.isascii() or bool(line.combining) or GAP in line.cells
                extra = len(line.cells) + line.overflow - width if line.combining else 0
            erase = f"\x1b[{width}X" if is_unsure or not fills else ""
            parts.append(f"\x1b[{y + 1};{x + 1}H{erase}{painted}")
            if is_unsure and width > 1:
                reached = max(reached, x + width + max(extra, 1))
    return parts


def _modes(old: Modes, new: Modes) -> bytes:
    if old == new:
        return b""
    off, on = old.private - new.private, new.private - old.private
    # Turning any mouse mode off turns them all off.
    for group in (MOUSE_TRACKING, MOUSE_FORMATS):
        if off.intersection(group):
            on |= new.private.intersection(group)
    parts = [b"\x1b[?%dl" % mode for mode in sorted(off)]
    parts += [b"\x1b[?%dh" % mode for mode in sorted(on, key=lambda mode: (mode == 1006, mode))]
    if new.keypad != old.keypad:
        parts.append(b"\x1b=" if new.keypad else b"\x1b>")
    if new.kitty_keyboard != old.kitty_keyboard:
        parts.append(b"\x1b[=%du" % new.kitty_keyboard)
    if new.other_keys != old.other_keys:
        parts.append(new.other_keys or b"\x1b[>4;0m")
    if new.shape != old.shape:
        parts.append(new.shape or b"\x1b[0 q")
    if new.cursor_color != old.cursor_color:
        parts.append(new.cursor_color or undo(["color12"], cols=0))
    return b"".join(parts)
