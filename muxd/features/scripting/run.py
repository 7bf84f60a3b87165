"""One command in a pane's live shell, from the line that starts it to its status."""

import os
import signal
import termios
from contextlib import suppress
from typing import Any, NotRequired, TypedDict

import trio

from muxd.pane.command_log import LoggedCommand
from muxd.pane.pane import Follower, Pane
from muxd.pane.spool import Spool, SpoolState
from muxd.process.shells import SHELL_SECONDS, Shell
from muxproto.files.reading import open_private
from muxproto.text import printable
from muxproto.wire.errors import Refused

# The time between signals to a command that is being stopped.
_INTERRUPT_SECONDS = 1.0
# The most that the pane shows of a command, in characters and in lines.
_MAX_SHOWN = 2000
_MAX_LINES_SHOWN = 40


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
    command_id: NotRequired[int | None]


class ShellRun(Follower):
    """One command that `run` has given to a shell. `script` is the path of the file that it reads.

    The script's marks carry the `token`, by which the pane's log knows the command. `spool` holds
    its output, once that has begun. `changed` wakes those who wait for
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
        self.has_ended = self.over = False
        self.has_turn = True
        self.command_id: int | None = None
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
            command_id=self.command_id,
        )

    @classmethod
    def of(cls, state: RunState, pane: Pane) -> "ShellRun":
        run = cls(pane, state["token"], state["script"], state["shown"], state["shell_pid"])
        run.status = state["status"]
        run.has_ended = run.status is not None
        run.over = state["over"]
        run.unwanted = state["unwanted"]
        run.settings = state["settings"]
        run.has_turn = state.get("has_turn", True) and not run.over
        run.spool = Spool.of(state["spool"], pane) if state["spool"] else None
        if run.spool and (run.over or run.status is not None):
            run.spool.close()
        run.command_id = state.get("command_id")
        if run.over:
            pane.unfollow(run)
        elif run.status is None:
            pane.commands.expect_run(run.token, run.shown, run, has_started=run.spool is not None)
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
        self.pane.commands.expect_run(self.token, self.shown, self)
        self.pane.input.put(shell.sourcing(self.script) + b"\n")

    def interrupt(self) -> None:
        self.unwanted = True
        self.changed.unpark_all()

    async def oversee(self) -> None:
        """Returns when the shell is free for the next command, or nothing more can be done."""
        try:
            with trio.move_on_after(SHELL_SECONDS):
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
            self.pane.commands.forget_run(self.token)
            if self.spool:
                self.spool.close()
            self.status = self.pane.program.status if self.status is None else self.status
            self.over = True
            self.changed.unpark_all()

    def output_shown(self, pane: Pane) -> None:
        self.changed.unpark_all()

    def output_ended(self, pane: Pane) -> None:
        self.changed.unpark_all()

    def command_starting(self) -> None:
        self._show_command()
        self.spool = Spool(self.pane)

    def command_changed(self, command: LoggedCommand) -> None:
        self.command_id = command.id
        self.status = command.status
        if self.spool and not command.is_running:
            self.spool.close()
            self.has_ended = True

    @property
    def _running(self) -> bool:
        return not (self.has_ended or self.over or self.pane.has_ended)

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
        typed = self.shown[:_MAX_SHOWN].rstrip("\n").expandtabs().split("\n")
        is_cut = len(self.shown) > _MAX_SHOWN or len(typed) > _MAX_LINES_SHOWN
        shown = "\r\n".join(map(printable, typed[:_MAX_LINES_SHOWN])) + "…" * is_cut
        self.pane.output.show(f"{move}{shown}\r\n".encode())
