"""One command in a pane's live shell, from the line that starts it to its status."""

import os
import signal
import termios
from contextlib import suppress
from typing import Any, NotRequired, TypedDict

import trio

from muxd.pane.pane import Follower, Pane
from muxd.pane.pieces import Piece, PieceKind
from muxd.pane.spool import Spool, SpoolState
from muxd.process.shells import Shell, at_prompt, shell_of
from muxproto.files.reading import open_private
from muxproto.text import printable, quoted
from muxproto.wire.errors import Refused

# How long `run` waits for a prompt while another program is in the foreground.
_PROGRAM_SECONDS = 0.5
# How long a shell may take to prompt, as at its start, and then to begin the command.
_SHELL_SECONDS = 5.0
# The time between signals to a command that is being stopped.
_INTERRUPT_SECONDS = 1.0
# How long a shell may take to answer Ctrl-C.
_REDRAW_SECONDS = 0.2
_MAX_SHOWN = 200


async def fresh_prompt(pane: Pane) -> Shell:
    """Waits for an empty prompt. Ctrl-C discards a half-typed line in any mode of a line editor."""
    shell = await _idle_shell(pane)
    if not pane.input.mid_line:
        return shell
    pane.input.put(b"\x03")
    with trio.move_on_after(_REDRAW_SECONDS):
        await pane.more_output()
    await _idle_shell(pane)
    pane.input.put(shell.clearing)
    return shell


async def _idle_shell(pane: Pane) -> Shell:
    """Waits a moment for the prompt. No event tells of that, so this polls."""
    started = shell_seen = trio.current_time()
    pause = 0.0005
    while not pane.has_ended:
        pid = pane.program.foreground_pid()
        now = trio.current_time()
        if shell := shell_of(pid):
            if at_prompt(pane, pid, shell):
                return shell
            shell_seen = now
        if now > min(shell_seen + _PROGRAM_SECONDS, started + _SHELL_SECONDS):
            raise Refused(
                f"{pane.id} is busy with {quoted(pane.program.name())}, not at a shell's prompt: "
                "wait for that to end, or use 'send'"
            )
        await trio.sleep(pause)
        pause = min(pause * 1.5, 0.02)
    raise Refused(f"the program in {pane.id} has exited: 'capture' shows its last screen")


class RunState(TypedDict):
    """A run as an upgrade hands it over. `settings` are termios attributes."""

    pane: int
    token: str
    script: bytes
    shown: str
    shell_pid: int
    status: int | None
    over: bool
    unwanted: bool
    settings: list[Any] | None
    spool: SpoolState | None
    has_turn: NotRequired[bool]


class ShellRun(Follower):
    """One command that `run` has given to a shell. `script` is the path of the file that it reads.

    `spool` holds the command's output, once that has begun. `changed` wakes those who wait for
    more of it, or for the run to be `over`.
    """

    def __init__(self, pane: Pane, token: str, script: bytes, shown: str, shell_pid: int) -> None:
        self.pane = pane
        self.token = token
        self.script = script
        self.shown = shown
        self.shell_pid = shell_pid
        self.spool: Spool | None = None
        self.status: int | None = None
        self.unwanted = False
        self.over = False
        self.has_turn = True
        self.settings: list[Any] | None = None
        self.changed = trio.lowlevel.ParkingLot()
        pane.follow(self)

    def state(self) -> RunState:
        return RunState(
            pane=self.pane.number,
            token=self.token,
            script=self.script,
            shown=self.shown,
            shell_pid=self.shell_pid,
            status=self.status,
            over=self.over,
            unwanted=self.unwanted,
            settings=self.settings,
            spool=self.spool.state() if self.spool else None,
            has_turn=self.has_turn,
        )

    @classmethod
    def of(cls, state: RunState, pane: Pane) -> "ShellRun":
        run = cls(pane, state["token"], state["script"], state["shown"], state["shell_pid"])
        run.status = state["status"]
        run.over = state["over"]
        run.unwanted = state["unwanted"]
        run.settings = state["settings"]
        run.has_turn = state.get("has_turn", True) and not run.over
        run.spool = Spool.of(state["spool"], pane) if state["spool"] else None
        if run.spool and (run.over or run.status is not None):
            run.spool.close()
        if run.over:
            pane.unfollow(run)
        return run

    def type(self, shell: Shell, line: bytes) -> None:
        try:
            with open(self.script, "xb", opener=open_private) as file:
                file.write(shell.script(self.token, line, self.script))
        except OSError as error:
            self.over = True
            raise Refused(f"cannot write {printable(self.script)}: {error.strerror}") from None
        # A shell with a line editor mends the terminal by itself.
        self.settings = None if shell.edits_lines else self.pane.program.terminal_settings()
        self.pane.input.put(shell.sourcing(self.script) + b"\n")

    def interrupt(self) -> None:
        self.unwanted = True
        self.changed.unpark_all()

    async def oversee(self) -> None:
        """Returns when the shell is free for the next command, or nothing more can be done."""
        try:
            with trio.move_on_after(_SHELL_SECONDS):
                while self.spool is None and self._running:
                    await self.changed.park()
            self._remove_script()
            if self.spool is None and self._running:
                self.pane.input.put(b"\x03")  # most likely it went into an unclosed quote
            while self.spool and self._running and not self.unwanted:
                await self.changed.park()
            for step in (signal.SIGINT, signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
                if self.spool and self._running:
                    await self._signal(step)
        finally:
            self._remove_script()
            self.pane.unfollow(self)
            if self.spool:
                self.spool.close()
            self.status = self.pane.program.status if self.status is None else self.status
            self.over = True
            self.changed.unpark_all()

    def output_shown(self, pane: Pane) -> None:
        self.changed.unpark_all()

    def output_ended(self, pane: Pane) -> None:
        self.changed.unpark_all()

    def piece_noticed(self, pane: Pane, piece: Piece) -> None:
        token, _, status = piece.data.partition(b";")
        if (
            piece.kind is not PieceKind.RUN_BOUNDARY
            or token != self.token.encode()
            or self.status is not None
        ):
            return
        if self.spool is None:
            self._show_command()
            self.spool = Spool(pane)
        elif status.isdigit() and len(status) <= 3:
            self.status = int(status)
            self.spool.close()

    @property
    def _running(self) -> bool:
        return self.status is None and not self.over and not self.pane.has_ended

    async def _signal(self, number: int) -> None:
        job = self.pane.program.foreground_pid()
        if number == signal.SIGINT or job != self.shell_pid:
            with suppress(OSError):
                os.killpg(job, number)
        if number != signal.SIGINT and self.settings and self.pane.program.master is not None:
            termios.tcsetattr(self.pane.program.master, termios.TCSANOW, self.settings)
        with trio.move_on_after(_INTERRUPT_SECONDS):
            while self._running:
                await self.changed.park()

    def _remove_script(self) -> None:
        with suppress(OSError):
            os.unlink(self.script)

    def _show_command(self) -> None:
        """For whoever watches, put the command in place of the line that was typed."""
        screen = self.pane.screen
        lines, end = screen.visible_lines(), screen.cursor[1]
        above = "".join(line.cells.ljust(screen.cols) for line in lines[:end])
        # The first place, since a shell that echoes its input (`set -v`) prints the line again.
        path = above.find(self.script.decode(errors="replace"))
        start = max(above.rfind(verb, max(path - 10, 0), path) for verb in (" . ", " source "))
        move = ""
        if path >= 0 and start >= 0:
            row, column = divmod(start, screen.cols)
            move = f"\x1b[{row + 1};{column + 1}H\x1b[J"
        shown = printable(self.shown[:_MAX_SHOWN]) + ("…" if len(self.shown) > _MAX_SHOWN else "")
        self.pane.output.show(f"{move}{shown}\r\n".encode())
