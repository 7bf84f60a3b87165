"""Paints a still copy of a screen, so that a terminal ends up in the very same state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from muxd.screen.cells import TAB_MARK
from muxd.screen.engine import Terminal
from muxd.screen.line import BLANK, GAP, TAIL, Line
from muxd.screen.painted import Row
from muxd.screen.settings import Settings, tab_stops
from muxd.screen.snapshot import Cursor, Snapshot, default_tab_stops
from muxd.screen.style import hyperlink, sgr
from muxproto.text import printable
from muxproto.ui.modes import OFF_AT_FIRST

_FIRST_ROWS = 2
_WORK_A_STEP = 250  # a row, a run of one style, a cluster and 50 columns each count as one
_CELLS_A_STEP = 10_000
_PLAIN_PEN = "\x1b[0m\x1b(B\x1b)B\x0f"
_CHARSETS = "BBA0"
_G2_OR_G3_SET = 0b1010 << 4
_SHIFTS = ("\x0f", "\x0e", "\x1bn", "\x1bo")


def primary_rows(
    terminal: Terminal, history: int, *, tabs: bool = False
) -> Iterator[Sequence[Row]]:
    """Up to so many rows of history and then the primary screen, a few at a time.

    Most rows of history come already painted, which is far quicker than reading their cells. A
    painted row has spaces for its tabs, so with `tabs` the rows near one are read as lines.
    """
    with on_primary(terminal):
        top, step = terminal.history, max(_CELLS_A_STEP // terminal.cols, 1)
        for start in range(max(0, top - history), top, step):
            stop = min(start + step, top)
            if tabs and TAB_MARK in terminal.marked(start - top, stop - top):
                yield from in_steps(terminal, start, stop, tabs=True)
            else:
                yield terminal.painted_lines(start, stop)
        yield from in_steps(terminal, top, top + terminal.rows, tabs=tabs)


@contextmanager
def on_primary(terminal: Terminal) -> Iterator[None]:
    # Mode 47 switches screens without clearing either.
    covered = terminal.alternate
    if covered:
        terminal.feed(b"\x1b[?47l")
    try:
        yield
    finally:
        if covered:
            terminal.feed(b"\x1b[?47h")


def in_steps(
    terminal: Terminal, start: int, end: int, *, tabs: bool = False
) -> Iterator[list[Line]]:
    """A few rows at a time: fewer where each has many colours, which makes it slow to read."""
    step = _FIRST_ROWS
    while start < end:
        lines = terminal.lines(start, min(start + step, end), tabs=tabs)
        yield lines
        start += len(lines)
        work = sum(terminal.cols // 50 + len(line.runs) + len(line.combining) + 1 for line in lines)
        step = max(min(_WORK_A_STEP * len(lines) // work, 2 * step), 1)


def flowing(line: Row, following: Row | None, terminal: Terminal) -> str:
    """A row as a program would print it, so that the terminal knows where lines wrap."""
    if isinstance(line, str):
        return line + "\r\n"
    cols = terminal.cols
    if isinstance(following, Line) and line.wrapped and following.cells:
        return (_placed_and_wrapping if line.is_disputed else _wrapping)(line, following, cols)
    painted = _placed(line, cols) if line.is_disputed else line.painted()
    return painted if following is None else painted + "\r\n"


def _placed(line: Line, cols: int) -> str:
    """A row that a terminal may draw wider than we do, painted so that it cannot wrap early."""
    if len(line.cells) + line.overflow <= cols:
        return line.painted(at_column=0)
    # Without wrapping, a terminal may put a combining mark in the last column on the cell before.
    last = line.cut(cols - 1, cols)
    if last.combining and not last.is_disputed:
        rest = line.cut(0, cols - 1).painted(at_column=0)
        return f"\x1b[?7l{rest}\x1b[?7h\x1b[{cols}G{last.painted()}"
    return f"\x1b[?7l{line.painted(at_column=0)}\x1b[?7h"


def _placed_and_wrapping(line: Line, following: Line, cols: int) -> str:
    painted = _placed(line, cols)
    if line.cells.endswith(GAP) and following.cells[1:2] == TAIL:
        return f"{painted}\x1b[{cols}G\N{IDEOGRAPHIC SPACE}\r"
    # The wrap is made by printing the last character again. Blanks cover what spills over of it.
    start = cols - 1 - line.cells.endswith(TAIL)
    last = line._replace(cells=line.cells.replace(GAP, " ")).padded(cols).cut(start, cols)
    spill = " " * (1 + last.is_disputed)
    return f"{painted}\x1b[{start + 1}G{last.painted()}{spill}\r{' ' * last.overflow}\r"


def _wrapping(line: Line, following: Line, cols: int) -> str:
    if following.cells[1:2] != TAIL:
        line = line._replace(cells=line.cells.replace(GAP, " "))
    painted = line.padded(cols).painted()
    if not (following.is_disputed or (following.runs and following.runs[0][1].bg >= 0)):
        return painted
    # Wrapping with a background set would fill the new row with it, and a row that is placed must
    # start in its first column: wrap with a space instead.
    return painted + ("\N{IDEOGRAPHIC SPACE}\r" if line.cells.endswith(GAP) else " \r")


def after_primary(
    terminal: Terminal, state: Snapshot, settings: Settings, last: list[Line]
) -> bytes:
    """All that follows the primary screen's rows, which are `last`: the other screen and modes."""
    parts = []
    if state.tab_stops != default_tab_stops(terminal.cols):
        parts.append(tab_stops(state.tab_stops).decode())
    primary, alternate = state.screens
    parts.append(_keyboard_stack(primary.keyboard_stack))
    active, lines = primary, last
    if terminal.alternate:
        # Entering the alternate screen saves the cursor that leaving it restores.
        parts += _saving(primary.saved or primary.cursor, last, "\x1b[?1049h")
        active, lines = alternate, terminal.lines(0, terminal.rows)
        parts.append("\x1b[2J\x1b[H")
        parts += map(flowing, lines, [*lines[1:], None], [terminal] * len(lines))
        parts.append(_keyboard_stack(alternate.keyboard_stack))
    parts += _saving(active.saved or Cursor(), lines, "\x1b7")

    top, bottom, left, right = terminal.margins
    if (top, bottom) != (0, terminal.rows - 1):
        parts.append(f"\x1b[{top + 1};{bottom + 1}r")
    if terminal.mode(69):
        parts.append(f"\x1b[?69h\x1b[{left + 1};{right + 1}s")
    relative = terminal.mode(6)
    corner = (left, top) if relative else (0, 0)
    parts += ("\x1b[?6h" if relative else "", _cursor(active.cursor, lines, *corner))
    parts += (f"\x1b[?{mode}h" for mode in OFF_AT_FIRST if terminal.mode(mode))
    parts += (f"\x1b[{mode}h" for mode in (4, 20) if terminal.mode(mode, ansi=True))
    parts += ("" if terminal.mode(7) else "\x1b[?7l", "\x1b=" if terminal.mode(66) else "")
    parts.append("\x1b[?25h" if terminal.mode(25) else "\x1b[?25l")
    if title := terminal.title:
        parts.append(set_title(title))
    return "".join(parts).encode() + settings.replay()


def input_modes(terminal: Terminal, settings: Settings) -> bytes:
    """What a program counts on whatever its screen shows, for a terminal with default modes."""
    parts = ["\x1b[?1049h" if terminal.alternate else "", "\x1b=" if terminal.mode(66) else ""]
    parts += (f"\x1b[?{mode}h" for mode in OFF_AT_FIRST if terminal.mode(mode))
    parts += (f"\x1b[?{mode}{'h' if terminal.mode(mode) else 'l'}" for mode in (7, 25))
    if flags := terminal.number("KITTY_KEYBOARD_FLAGS"):
        parts.append(f"\x1b[={flags}u")
    if title := terminal.title:
        parts.append(set_title(title))
    return "".join(parts).encode() + settings.replay()


def set_title(title: str) -> str:
    return f"\x1b]2;{printable(title)}\x1b\\"


def _keyboard_stack(stack: bytes) -> str:
    return (f"\x1b[={stack[0]}u" if stack[0] else "") + "".join(f"\x1b[>{f}u" for f in stack[1:])


def _saving(cursor: Cursor, lines: list[Line], save: str) -> list[str]:
    origin = "\x1b[?6h" if cursor.origin else ""
    pen = _PLAIN_PEN + ("\x1b*B\x1b+B" if cursor.charsets & _G2_OR_G3_SET else "")
    return [origin, _cursor(cursor, lines), save, origin.replace("h", "l"), pen]


def _cursor(cursor: Cursor, lines: list[Line], left: int = 0, top: int = 0) -> str:
    x, again = cursor.x, ""
    if cursor.pending_wrap:
        # The only way to that state is to print the last character again.
        line = (lines[cursor.y] if cursor.y < len(lines) else BLANK).padded(cursor.x + 1)
        x -= line.cells[x] == TAIL
        again = " " if line.cells[x] == GAP else line.cut(x, cursor.x + 1).painted()
    parts = [f"\x1b[{max(cursor.y - top, 0) + 1};{max(x - left, 0) + 1}H", again, sgr(cursor.pen)]
    if cursor.pen.link:
        parts.append(hyperlink(cursor.pen.link))
    for slot, designator in enumerate("()*+"):
        if (charset := _CHARSETS[cursor.charsets >> 2 * slot & 3]) != "B":
            parts.append(f"\x1b{designator}{charset}")
    if shift := cursor.charsets >> 8 & 3:
        parts.append(_SHIFTS[shift])
    return "".join(parts)
