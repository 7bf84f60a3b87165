"""The `capture` command."""

from collections.abc import Iterable

import trio

from muxd.pane.worker_thread import returned
from muxd.screen.export import document, without_padding
from muxd.screen.frozen import ALL
from muxd.screen.repaint import in_steps
from muxd.server.call import Call, handles
from muxd.view.steps import gently
from muxproto.errors import UsageError

_CHUNK = 64 << 10
_SHORT_HISTORY = 1000


@handles("capture")
async def capture(
    call: Call,
    target: str | None,
    history: bool,
    format: str | None,
    start: int | None,
    end: int | None,
    join: bool,
) -> None:
    screen = call.readable(target).screen
    terminal = screen.terminal
    await returned(terminal)
    first = start if start is not None else -ALL * history
    stop = terminal.rows if end is None else min(end + 1, terminal.rows)
    if end is not None and end < first:
        raise UsageError(f"--end {end} is before the first row, {first}: give a lower --start")
    if (format or "text", first, stop, join) == ("text", 0, terminal.rows, False):
        text = without_padding(terminal.text())  # what scripts ask for over and over
        parts: Iterable[str] = [text + "\n" * (terminal.rows - text.count("\n"))]
    elif first < 0:
        terminal = await gently(
            screen.frozen(-first).terminal() if -first < _SHORT_HISTORY else screen.copy()
        )
        batches = in_steps(terminal, max(terminal.history + first, 0), terminal.history + stop)
        parts = document(format or "text", batches, terminal, join)
    else:
        parts = document(format or "text", [terminal.screen()[first:stop]], terminal, join)
    output = b""
    for part in parts:
        output += part.encode()
        while len(output) > _CHUNK:
            await call.emit(output[:_CHUNK])
            output = output[_CHUNK:]
        if first < 0:
            await trio.lowlevel.checkpoint()
    call.last_output = output
