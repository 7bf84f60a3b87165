"""Reads tmux's own flags, and has the server run the rest."""

from __future__ import annotations

import os
import sys

from muxctl.command_client import CommandClient
from muxctl.connection import start_server
from muxctl.link import Link
from muxctl.requests import Line, Requester
from muxctl.tmux.flags import USAGE, Flags, socket_for, starts_a_server, take_flags
from muxproto import TMUX_VERSION
from muxproto.commands.arguments import Command
from muxproto.commands.callers import calling_pane_in, wants_ascii
from muxproto.commands.parsing import find
from muxproto.launcher import (
    BROKEN_PIPE,
    INTERRUPTED,
    Launched,
    facts_for_tmux,
    users_environment,
    write,
)
from muxproto.wire.errors import Disconnected, MuxError, NoServer, NotFound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# A server can stop with its last session just as it is reached, but not time after time.
_TRIES = 10


class _TmuxRequester(Requester):
    """Starts a server when tmux would, and says in tmux's words if there is none."""

    def __init__(self, path: str, flags: Flags, words: list[str]) -> None:
        super().__init__(path)
        self.source = 0
        self._files = flags.get("f", [])
        self._may_start = "N" not in flags and starts_a_server(words)

    def ask(self, args: dict[str, Any]) -> dict[str, Any]:
        client = CommandClient(self._socket, self)
        client.on_notice = lambda notice: write(f"{notice}\n".encode(), 2)
        for _ in range(_TRIES):
            try:
                result: dict[str, Any] = client.call("tmux", write, **args)
            except NoServer:
                continue
            if not result.get("again"):
                return result
        raise MuxError("server exited unexpectedly")

    def _describe(self, link: Link, command: Command) -> dict[str, Any]:
        pane = calling_pane_in(os.environb, os.fsencode(self._socket), link.welcome.instance)
        return facts_for_tmux(os.environb) | pane

    def _open(self, command: Command, args: dict[str, Any]) -> Line:
        """Raises NoServer if one had to be started, and has stopped for having no session."""
        path = self._socket
        try:
            return super()._open(command, args)
        except (NoServer, Disconnected) as error:
            if isinstance(error, Disconnected) and os.path.exists(path):
                raise
        if not self._may_start:
            raise MuxError("\n".join([_no_server(path), *_hint(path)]))
        start_server(path, "--tmux", *(f"--tmux-file={each}" for each in self._files))
        try:
            return super()._open(command, args)
        except Disconnected as error:
            raise NoServer from error


def main(launched: Launched | None) -> NoReturn:
    try:
        status = _run(*take_flags(sys.argv[1:]), launched)
    except MuxError as error:
        write(os.fsencode(f"{error}\n"), 2)
        status = 1
    except BrokenPipeError:
        status = BROKEN_PIPE
    except KeyboardInterrupt:
        status = INTERRUPTED
    os._exit(status)  # tearing the interpreter down would take a tenth of the whole run


def _run(flags: Flags, words: list[str], launched: Launched | None) -> int:
    if "V" in flags or "h" in flags:
        write(f"tmux {TMUX_VERSION}\n".encode() if "V" in flags else f"{USAGE}\n".encode())
        return 0
    if "D" in flags:
        raise MuxError(
            "-D is not supported by muxd: run 'muxd --tmux' for a server in the foreground"
        )
    if "c" in flags:
        shell = os.environ.get("SHELL") or "/bin/sh"
        os.execv(shell, [shell, "-c", flags["c"][-1]])
    path = socket_for(flags)
    requester = _TmuxRequester(path, flags, words)
    requester.launched = launched
    args: dict[str, Any] = {"words": [os.fsencode(word) for word in words]}
    if "C" in flags:
        return _control(requester, flags, args | {"control": True})
    ascii = "u" not in flags and wants_ascii(users_environment(os.environb))
    result = requester.ask(args | {"ascii": ascii})
    return _attach(requester, result) if "attach" in result else int(result["status"])


def _no_server(path: str) -> str:
    if os.path.exists(path):
        return f"no server running on {path}"
    return f"error connecting to {path} (No such file or directory)"


def _hint(path: str) -> list[str]:
    """A script gets tmux's words alone. Someone at a terminal may have just rebooted."""
    if not os.isatty(2):
        return []
    from muxproto.commands.report import saved_sessions_hint
    from muxproto.files import saves

    return saved_sessions_hint(saves.names(path))


def _attach(requester: Requester, result: dict[str, Any]) -> int:
    from muxctl.attach import attach

    try:
        return attach(requester, find("attach"), result["attach"], then=result["then"])
    except (NotFound, NoServer, Disconnected):
        write(b"[exited]\n")  # its program was quicker than we were
        return 0


def _control(requester: _TmuxRequester, flags: Flags, args: dict[str, Any]) -> int:
    """With -CC the terminal is raw, and all that is said is wrapped in one long sequence."""
    import termios
    import tty

    is_wrapped = len(flags["C"]) > 1
    found = termios.tcgetattr(0) if is_wrapped and os.isatty(0) else None
    if found:
        tty.setraw(0, termios.TCSANOW)
        raw = termios.tcgetattr(0)
        raw[0], raw[1] = termios.ICRNL | termios.IXANY, termios.OPOST | termios.ONLCR
        termios.tcsetattr(0, termios.TCSANOW, raw)
    write(b"\x1bP1000p" if is_wrapped else b"")
    try:
        result = requester.ask(args)
        while result.get("waits") and sys.stdin.buffer.readline().strip():
            pass  # the client has asked us to stay until it sends an empty line
        return int(result["status"])
    except MuxError as error:
        if str(error).startswith("server exited"):
            write(f"%exit {error}\n".encode())
            return 1
        raise
    finally:
        write(b"\x1b\\" if is_wrapped else b"")
        if found:
            termios.tcsetattr(0, termios.TCSADRAIN, found)
