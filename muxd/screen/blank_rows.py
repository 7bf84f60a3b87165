"""Resizes as tmux does, where the blank rows below the cursor stay and the history gives way.

The engine lets lines that have become longer use up those rows, and does not fill them again from
the history. So the screen is put right after the engine's own resize.
"""

from muxd.screen.engine import Terminal

_SIZE_REPORTS = 2048


def blank_rows_after(terminal: Terminal, cols: int, rows: int) -> int | None:
    """How many rows should be below the cursor after this resize, or None to leave that alone."""
    y = terminal.cursor[1]
    below = terminal.rows - 1 - y
    if cols == terminal.cols or terminal.alternate or (below and terminal.text(y + 1).strip()):
        return None
    return max(below + rows - terminal.rows, 0) if below else 0


def leave_blank_rows(terminal: Terminal, count: int | None) -> None:
    if count is None or terminal.number("CURSOR_PENDING_WRAP"):
        return
    cols, rows, y = terminal.cols, terminal.rows, terminal.cursor[1]
    wanted = max(min(rows - 1 - count, terminal.history + y), 0)
    if wanted > y and not terminal.text(y + 1).strip():
        # A screen whose cursor is on its last row fills from the history as it grows.
        reports = terminal.mode(_SIZE_REPORTS)
        terminal.set_mode(_SIZE_REPORTS, False)
        terminal.resize(cols, y + 1)
        terminal.resize(cols, rows)
        terminal.set_mode(_SIZE_REPORTS, reports)
    x, y = terminal.cursor
    if wanted < y:
        terminal.feed(b"\x1b[%dH%s\x1b[%d;%dH" % (rows, b"\x1bD" * (y - wanted), wanted + 1, x + 1))
