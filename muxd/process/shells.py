"""Knows a shell at its prompt, and how to have it run one command.

The shell is told to source a file, so that no quoting, history expansion or line limit of its
prompt can touch the command. The scripts are in `scripts.py`.
"""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

import trio

from muxd.base import system
from muxd.pane.commands.unmarked import has_integration
from muxd.pane.osc import OWN_MARK
from muxd.pane.pane import Pane
from muxd.pane.paste import Paste
from muxd.process.scripts import FISH, POSIX, ZSH
from muxproto.text import quoted
from muxproto.wire.errors import Refused


class Shell(NamedTuple):
    """One kind of shell: its script, its quoting, and how its line is cleared and echoed."""

    template: bytes
    edits_lines: bool
    # Follows a Ctrl-C. It leaves vi's command mode; in any other, it is a letter and its erasure.
    clearing: bytes = b"i\x15"
    # A pattern for the end of a typed line's echo, if bracketed pastes were off when it was typed.
    end_of_echo: bytes = rb"\n"

    @property
    def pastes_tabs(self) -> bool:
        return self.template is not FISH

    def quote(self, word: bytes) -> bytes:
        if self.template is POSIX:
            return b"'%s'" % word.replace(b"'", b"'\\''")
        # In zsh's plain quotes, an option (RC_QUOTES) decides what two quotes in a row mean.
        opening = b"$'" if self.template is ZSH else b"'"
        return opening + word.replace(b"\\", b"\\\\").replace(b"'", b"\\'") + b"'"

    def script(self, token: str, line: bytes, path: bytes) -> bytes:
        values = {
            b"BOUNDARY": b"\x1b]%s;%s;" % (OWN_MARK, token.encode()),
            b"BEL": b"\a",
            b"TOKEN": token.encode(),
            b"FILE": self.quote(path),
            b"TYPED": self.quote(self.sourcing(path)),
            # With the space, `eval` cannot take the line for an option.
            b"LINE": self.quote(b" " + line),
        }
        return re.sub(rb"@([A-Z]+)@", lambda found: values[found[1]], self.template)

    def sourcing(self, path: bytes) -> bytes:
        """The space keeps it out of the history, where the shell is set to allow that."""
        return (b" source " if self.template is FISH else b" . ") + self.quote(path)


# A line editor that takes bracketed pastes turns them off when it has finished showing a line.
_END_OF_EDITING = rb"\x1b\[\?2004l"
# fish prints newlines all through a line that wraps. Straight after the last, it sets the title.
_END_OF_FISH_ECHO = _END_OF_EDITING + rb"|\n(?:\x1b[\[(][\d;]*[mB])*\x1b\]0;[^\a]*\a"
# fish misses a Ctrl-C that finds it awake, so the line may still be there: erase from its end.
# Twice, because in vi's replace mode, which a cursor report enters, the first only leaves that.
FISH_SHELL = Shell(FISH, True, b"i\x1b[F\x15" * 2, _END_OF_FISH_ECHO)
_SHELLS = {
    b"bash": Shell(POSIX, True),
    b"zsh": Shell(ZSH, True),
    b"fish": FISH_SHELL,
    **dict.fromkeys((b"sh", b"dash", b"ash"), Shell(POSIX, False)),
}
# Any other program is taken to prompt if it waits with the cursor in the middle of a line.
_UNKNOWN = Shell(POSIX, False)
_FIRST_PAUSE_SECONDS = 0.01
# How long a command waits for a prompt while another program is in the foreground.
_PROGRAM_SECONDS = 0.5
# How long a shell may take to prompt, as at its start, and then to begin a command.
SHELL_SECONDS = 5.0
# How long a shell may take to answer Ctrl-C.
_REDRAW_SECONDS = 0.2
_TAKE_VALUES = (b"-o", b"+o", b"-O", b"+O", b"-C", b"--rcfile", b"--init-file", b"--init-command")


def shell_of(pid: int) -> Shell | None:
    """What kind of shell this process is, unless it runs a script or is no shell."""
    return shell_running(system.process_argv(pid))


def shell_running(argv: Sequence[bytes]) -> Shell | None:
    name, *words = argv or [b""]
    for before, word in zip([name, *words], words, strict=False):
        is_option = word.startswith((b"-", b"+"))
        runs_line = word.startswith(b"--command") or (word[:2] != b"--" and b"c" in word)
        if before not in _TAKE_VALUES and (not is_option or runs_line):
            return None
    shell = _SHELLS.get(os.path.basename(name).lstrip(b"-"))
    return shell._replace(edits_lines=False) if shell and b"--noediting" in words else shell


def echo_ending(pane: Pane) -> re.Pattern[bytes]:
    """A pattern for what the shell will print once it has shown a line that is typed now."""
    shell = shell_of(pane.program.foreground_pid()) or _UNKNOWN
    return re.compile(_END_OF_EDITING if pane.screen.modes.brackets_pastes else shell.end_of_echo)


def at_prompt(pane: Pane, pid: int, shell: Shell) -> bool:
    """In this order, so that a shell which has just read a line is not taken for an idle one."""
    if (
        pane.input.is_unread
        or not system.waits_for_input(pid)
        or pane.program.foreground_pid() != pid
    ):
        return False
    return pane.program.reads_keys() if shell.edits_lines else pane.program.master is not None


async def until_prompt(pane: Pane) -> None:
    """For as long as it takes. No event tells of a prompt, so this polls, ever less often."""
    pause = _FIRST_PAUSE_SECONDS
    while not pane.has_ended:
        pid = pane.program.foreground_pid()
        is_mid_line = pane.screen.cursor[0] > 0
        shell = shell_of(pid) or (_UNKNOWN if pid == pane.program.pid and is_mid_line else None)
        is_asking = shell and shell.edits_lines and not pane.program.edits_line()
        is_waiting = shell and not is_asking and at_prompt(pane, pid, shell)
        if is_waiting and not pane.has_unread_output():
            return
        pause *= 2
        with trio.move_on_after(pause):
            await pane.more_output()
            pause = _FIRST_PAUSE_SECONDS
            await trio.sleep(pause)  # or a flood would cost a poll for every slice


async def fresh_prompt(pane: Pane) -> Shell:
    """Waits for an empty prompt. Ctrl-C discards a half-typed line in any mode of a line editor."""
    shell = await _idle_shell(pane)
    with trio.move_on_after(_REDRAW_SECONDS):
        while pane.commands.is_line_unfinished and pane.has_unread_output():
            await pane.more_output()
    if not (pane.input.mid_line or pane.commands.is_line_unfinished):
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
            if at_prompt(pane, pid, shell) and not _is_in_command(pane, pid):
                return shell
            shell_seen = now
        if now > min(shell_seen + _PROGRAM_SECONDS, started + SHELL_SECONDS):
            raise Refused(
                f"{pane.id} is busy with {quoted(pane.program.name())}, not at a shell's prompt: "
                "wait for that to end, or use 'send'"
            )
        await trio.sleep(pause)
        pause = min(pause * 1.5, 0.02)
    raise Refused(f"the program in {pane.id} has exited: 'capture' shows its last screen")


def _is_in_command(pane: Pane, shell: int) -> bool:
    """A builtin such as `read` can wait for keys just as a prompt does."""
    return bool(pane.log.running) and not pane.log.shell.prompt_end and has_integration(shell)


def type_line(pane: Pane, line: str, is_exact: bool = True) -> None:
    """Types it and presses Enter. As keys, its newlines would run it and its tabs complete it.

    If it `is_exact`, the log takes it as typed even in a shell that sends no marks.
    """
    is_pasted = not line.isprintable() and pane.screen.modes.brackets_pastes
    pane.input.put(Paste(line.encode(), is_pasted).data + b"\r")
    pane.log.shell.typed_by_muxd = line if is_exact else ""
