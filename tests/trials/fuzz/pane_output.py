"""The target that drives the engine, which can abort: call it only in a process of its own."""

import json
import re
from contextlib import suppress
from unittest.mock import patch

import grammar
from harness.offline import OfflinePane, picture_of

from muxd.input.copying.actions import KEYMAPS
from muxd.input.copying.mode import CopyMode
from muxd.model.objects import clamped
from muxd.screen import export, old_history, screen
from muxd.screen.engine import Terminal
from muxd.screen.frozen import ALL
from muxd.screen.line import GAP
from muxd.screen.steps import at_once
from muxd.settings import DEFAULTS
from muxproto.wire.errors import NotFound

_SIZES = [(1, 1), (2, 2), (3, 50), *[(11, 4), (12, 4)] * 3, (80, 24), (200, 50), (1000, 60)]
_STYLE = re.compile(r"\x1b\[[\d;:]*m")


def rows_of(terminal):
    """The screen, and a little of the history."""
    return terminal.lines(max(terminal.history - 5, 0), terminal.history + terminal.rows)


def pane_output(data):
    """Output mixed with all that clients do to a screen."""
    if not (steps := grammar.steps(data)):
        return
    pane = OfflinePane(*steps[0].choice(_SIZES), history=steps[0].choice((0, 100, 2000)))
    terminal = pane.terminal
    for rng in steps[1:]:
        if rng.random() < 0.8:
            pane.print(grammar.output(rng, terminal.cols, terminal.rows))
        else:
            rng.choice(_DEEDS)(pane, rng)
        x, y = terminal.cursor
        assert (terminal.number("COLS"), terminal.number("ROWS")) == (terminal.cols, terminal.rows)
        assert x < terminal.cols and y < terminal.rows


def resize(pane, rng):
    cols, rows = pane.terminal.cols, pane.terminal.rows
    near = clamped(cols + rng.randint(-3, 3), rows + rng.randint(-3, 3), least=1)
    pane.screen.resize(*rng.choice((near, rng.choice(_SIZES))))


def resize_in_parts(pane, rng):
    """As a very long history is: all but its newest pages are set aside, and then taken back."""
    with (
        patch.object(screen, "_LONG_CELLS", 0),
        patch.multiple(old_history, _GROUP_CELLS=20_000, _NEWEST_CELLS=1),
    ):
        resize(pane, rng)
        pane.print(grammar.output(rng, pane.terminal.cols, pane.terminal.rows))
        at_once(pane.screen.whole_history())


def paint(pane, _):
    """A row that the engine's formatter paints has the text of its cells."""
    cols = pane.terminal.cols
    for row, line in zip(pane.screen.painted_rows(), pane.screen.visible_lines(), strict=True):
        if isinstance(row, str):
            assert _STYLE.sub("", row).rstrip(" ") == line.padded(cols).text().rstrip(" ")


def draw(pane, _):
    """Reading only the changed rows gives the same as reading them all."""
    terminal = pane.terminal
    lines = terminal.screen()
    assert looks(lines) == looks(rows_of(terminal)[-terminal.rows :])
    assert all(len(line.cells) <= terminal.cols for line in terminal.screen())
    json.loads("".join(export.document("json", [lines[-4:]], terminal, False)))


def looks(lines):
    """The engine turns a gap into a space without marking its row as changed. Both are blank."""
    return [line._replace(cells=line.cells.replace(GAP, " ")) for line in lines]


def repaint(pane, _):
    """An attach asks the terminal nothing, and leaves it on the right screen."""
    live, replies = pane.terminal, []
    copy = Terminal.blank(live.cols, live.rows)
    copy.limit_history(ALL)
    copy.answer_through(replies.append)
    copy.feed(pane.repaint(20))
    assert not replies
    assert copy.number("VT_GROUND")
    assert copy.alternate == live.alternate


def snapshot(pane, _):
    if data := pane.terminal.snapshot():
        *_, copy = Terminal.decoding(data, whole=True)
        assert copy.cursor == pane.terminal.cursor
        assert [row.text() for row in rows_of(copy)] == [
            row.text() for row in rows_of(pane.terminal)
        ]


def copy_mode(pane, rng):
    keys = rng.choice(list(KEYMAPS))
    mode = CopyMode(at_once(pane.screen.copy()), keys, DEFAULTS.option)
    cols, rows = rng.choice((_SIZES[3], (pane.terminal.cols, pane.terminal.rows)))
    for key in rng.choices([*KEYMAPS[keys], "x", "日", "2"], k=8):
        if rng.random() < 0.2:
            at_once(mode.point(rng.randrange(cols), rng.randrange(rows), rng.randint(1, 3)))
            mode.drag(rng.randint(-1, cols), rng.randint(-1, rows))
        with suppress(NotFound):  # there is no prompt or URL for this key to act on
            at_once(mode.press(key))
        if mode.done:
            assert not set(mode.copied or "") & set("\0\1\2\x1b")
            return
        picture = picture_of(mode, (cols, rows))
        assert len(picture.lines) == rows
        assert all(len(line.cells) <= cols for line in picture.lines)
        assert 0 <= picture.cursor[0] < cols and 0 <= picture.cursor[1] < rows


_DEEDS = (resize, resize, resize_in_parts, paint, draw, repaint, snapshot, copy_mode)
