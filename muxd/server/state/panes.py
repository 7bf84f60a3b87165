"""Makes a pane again from its PTY, its ring and its checkpoint."""

import os
import signal
import termios
from contextlib import suppress
from typing import TYPE_CHECKING

from muxd.keeper.channel import close_all
from muxd.log import log
from muxd.pane.checkpoint import Essentials, Resize, catch_up
from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.pane.ring import Ring
from muxd.screen.screen import Screen
from muxd.screen.steps import at_once
from muxd.server.state.inherited import InheritedState
from muxd.server.state.screens import PaneRecord, Saved
from muxd.session.registry import DEFAULT_SIZE

if TYPE_CHECKING:
    from muxd.server.server import Server

_OUTRUN = "the server restarted during a flood: some earlier output is missing"
_CLEANED = "the server restarted and lost this screen; the program is unharmed"
# Someone's kill -9 during a replay is no proof against the pane, unless it keeps happening.
_KILLS_TO_BLAME = 3


def recover_panes(
    server: "Server", inherited: InheritedState
) -> tuple[dict[int, Pane], dict[Pane, str]]:
    """The panes by number, and a notice for each whose screen is not exact.

    The keeper is told which pane is being replayed. If that kills us, the next server knows.
    """
    panes, notices = {}, {}
    blamed, tries = inherited.data("replaying") or (None, 0)
    guilty = not inherited.after_sigkill or tries >= _KILLS_TO_BLAME
    for number in sorted({*inherited.numbers("pty"), *inherited.numbers("pane")}):
        if (program := _program(inherited, number)) is None:
            server.programs.drop(number)
            continue
        ring, pane = _ring(server, inherited, number), None
        if number != blamed or not guilty:
            server.keeper.put("replaying", [number, 1 + tries * (number == blamed)])
            server.keeper.flush()
            with inherited.tolerating(f"the screen of %{number}"):
                pane, exact = _replayed(server, inherited, number, program, ring)
                if not exact:
                    notices[pane] = _OUTRUN
        else:
            log(f"replaying %{number} crashed the last server, so it gets a clean screen")
        if pane is None:
            pane = _clean(server, inherited, number, program, ring)
            notices[pane] = _CLEANED
        pane.input.mid_line = True  # nobody knows, unless an upgrade goes on to say
        panes[number] = pane
    server.keeper.drop("replaying")
    return panes, notices


def explain(pane: Pane, notice: str) -> None:
    """A full-screen program is asked to draw itself again; anywhere else a line is printed."""
    if not pane.screen.alternate:
        pane.notice(f"[muxd] {notice}")
    elif pane.program.status is None:
        with suppress(OSError):
            os.killpg(pane.program.foreground_pid(), signal.SIGWINCH)


def _program(inherited: InheritedState, number: int) -> Program | None:
    if fds := inherited.take_fds(key := f"pty/{number}"):
        data = inherited.entries[key]["data"]  # the keeper's own, so good whatever else is not
        return Program(data["pid"], data["tty"], fds[0], data["status"])
    with inherited.tolerating(f"the record of %{number}"):
        data = inherited.record(f"pane/{number}", PaneRecord)["program"]
        if data["status"] is not None:
            return Program(data["pid"], data["tty"], None, data["status"])
    return None


def _ring(server: "Server", inherited: InheritedState, number: int) -> Ring:
    fds = inherited.take_fds(f"ring/{number}")
    try:
        with inherited.tolerating(f"the ring of %{number}"):
            return Ring(fds[0])
    finally:
        close_all(fds)
    return server.programs.new_ring(number, server.registry.config.ring)


def _replayed(
    server: "Server", inherited: InheritedState, number: int, program: Program, ring: Ring
) -> tuple[Pane, bool]:
    sizes, known = [Resize(0, 0, *_size_of(program))], Essentials(modes=b"", served=[], titles=[])
    if inherited.data(f"pane/{number}"):
        known = record = inherited.record(f"pane/{number}", PaneRecord)
        sizes = record["sizes"]
    opened, history = None, server.registry.config.history
    with inherited.tolerating(f"the checkpoint of %{number}"):
        opened = inherited.checkpoint(number)
    if opened:
        screen, offset, serial = opened.loaded.screen(history), opened.offset, opened.resizes
    else:  # everything is replayed, from the pane's first size
        screen, offset, serial = Screen.blank(sizes[0].cols, sizes[0].rows, history), 0, 0
    pane = Pane(number, program, ring, screen)
    exact = catch_up(pane, offset, [size for size in sizes if size.serial > serial], known)
    pane.caught_up()
    server.screens.watch(pane, Saved(sizes, offset))
    return pane, exact


def _clean(
    server: "Server", inherited: InheritedState, number: int, program: Program, ring: Ring
) -> Pane:
    screen = Screen.blank(*_size_of(program), server.registry.config.history)
    pane, serial = Pane(number, program, ring, screen), 0
    with inherited.tolerating(f"the modes of %{number}"):
        record = inherited.record(f"pane/{number}", PaneRecord)
        serial = record["sizes"][-1].serial
        pane.output.replay(record["modes"])
    pane.caught_up()
    server.screens.watch(pane, Saved([Resize(serial, ring.end, *pane.size)]))
    at_once(server.screens.save(pane))  # so that nobody replays that output again
    return pane


def _size_of(program: Program) -> tuple[int, int]:
    rows, cols = (0, 0) if program.master is None else termios.tcgetwinsize(program.master)
    return (cols, rows) if 0 < min(cols, rows) <= max(cols, rows) <= 1000 else DEFAULT_SIZE
