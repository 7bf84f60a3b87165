"""The command that reads a pane's screen."""

import re

import trio

from muxd.formats.escaping import in_octal
from muxd.frontends.tmux.attributes import change, with_attributes
from muxd.frontends.tmux.commands.buffers import store
from muxd.frontends.tmux.commands.copying import Copying, CopyModes
from muxd.frontends.tmux.invocation import Invocation, command
from muxd.input.copying.mode import CopyMode
from muxd.model.targets import Target
from muxd.pane.slices import run_in_slices
from muxd.pane.worker_thread import until_free
from muxd.screen import capturing
from muxd.screen.capturing import Form
from muxd.screen.grid import Grid
from muxd.screen.line import Line

# Other tasks run after this many rows of history.
_ROWS_A_STEP = 200


@command("capture-pane")
async def capture_pane(cmd: Invocation, *, copy_modes: CopyModes) -> None:
    """No row ends in cells that were never written, so -T asks for nothing more."""
    target = cmd.target()
    screen = target.pane.screen
    await until_free(screen)
    cover = Copying(cmd, target, copy_modes).covers.get(target.pane) if cmd.has("M") else None
    if cmd.has("P"):
        data = target.pane.output.sieve.held
        data = in_octal(data) if cmd.has("C") else data
    elif cmd.has("a") and not screen.alternate:
        cmd.refuse_if(not cmd.has("q"), "no alternate screen")
        data = b""
    elif cmd.has("a"):  # for tmux, that is the screen which is not showing
        hidden = (await run_in_slices(screen.copy(0))).primary()
        data = await _rows(cmd, hidden, _wanted(cmd, target, 0, hidden.rows))
    elif isinstance(cover, CopyMode):
        grid = cover.browser.text.grid
        data = await _rows(cmd, grid, _wanted(cmd, target, grid.history, grid.rows))
    else:
        data = await _of_screen(cmd, target)
    if cmd.has("p"):
        cmd.state.output.printed += data.removesuffix(b"\n") + b"\n"
    else:
        store(cmd, data, cmd.text("b"))


def _wanted(cmd: Invocation, target: Target, history: int, rows: int) -> range:
    """Rows of the history are negative."""

    def row(letter: str, otherwise: int, edge: int) -> int:
        text = cmd.expand(cmd.code(letter) or "", target)
        otherwise = edge if text == "-" else otherwise
        wanted = int(text) if re.fullmatch(r"-?[0-9]{1,10}", text) else otherwise
        return min(max(wanted, -history), rows - 1)

    first, last = sorted((row("S", 0, -history), row("E", rows - 1, rows - 1)))
    return range(first, last + 1)


async def _of_screen(cmd: Invocation, target: Target) -> bytes:
    screen = target.pane.screen
    if cmd.code("S") or cmd.code("E"):
        await run_in_slices(screen.whole_history())
    wanted = _wanted(cmd, target, screen.primary_history, screen.rows)
    if wanted.start >= 0:
        return _written(cmd, screen, wanted)
    # History takes long to read, and the program prints on meanwhile.
    form = Form(Line.text, None, cmd.has("J"), True, cmd.has("JN"))
    form = form._replace(write=with_attributes, change=change) if cmd.has("e") else form
    job = capturing.capture(screen, wanted.start, min(wanted.stop, 0), form)
    history, shown = await run_in_slices(job)
    last = _written(cmd, shown, range(wanted.stop))
    parts = []
    for part in history:
        parts.append(b"\n".join(map(_escaped, part.split(b"\n"))) if cmd.has("C") else part)
        await trio.lowlevel.checkpoint()
    return b"".join([*parts, last])


async def _rows(cmd: Invocation, grid: Grid, wanted: range) -> bytes:
    parts = []
    for start in range(max(wanted.start, -grid.history), wanted.stop, _ROWS_A_STEP):
        parts.append(_written(cmd, grid, range(start, min(start + _ROWS_A_STEP, wanted.stop))))
        await trio.lowlevel.checkpoint()
    return b"".join(parts)


def _written(cmd: Invocation, grid: Grid, rows: range) -> bytes:
    lines = grid.lines(grid.history + rows.start, grid.history + rows.stop, tabs=True)
    return b"".join(_row(cmd, line) for line in lines) if rows else b""


def _row(cmd: Invocation, line: Line) -> bytes:
    text = (with_attributes(line) if cmd.has("e") else line.text()).encode()
    text = text if cmd.has("JN") else text.rstrip(b" ")
    text = _escaped(text) if cmd.has("C") else text
    return text if cmd.has("J") and line.wrapped else text + b"\n"


def _escaped(text: bytes) -> bytes:
    return in_octal(text).replace(b"\\134", b"\\\\")
