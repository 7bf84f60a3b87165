"""Reads tmux's own flags, and has the server run the rest."""

from __future__ import annotations

import os
import sys

from muxctl.connection import Connection, connect, start_server
from muxctl.streams import write
from muxctl.tmux.flags import USAGE, Flags, socket_for, starts_a_server, take_flags, wants_ascii
from muxctl.tmux.request import Exchange
from muxproto import TMUX_VERSION
from muxproto.wire.errors import Disconnected, MuxError, NoServer, NotFound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# A server can stop with its last session just as it is reached, but not time after time.
_TRIES = 10


def main() -> NoReturn:
    try:
        status = _run(*take_flags(sys.argv[1:]))
    except MuxError as error:
        write(os.fsencode(f"{error}\n"), 2)
        status = 1
    except BrokenPipeError:
        status = 128 + 13
    except KeyboardInterrupt:
        status = 128 + 2
    os._exit(status)  # tearing the interpreter down would take a tenth of the whole run


def _run(flags: Flags, words: list[str]) -> int:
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
    args: dict[str, Any] = {"words": [os.fsencode(word) for word in words]}
    if "C" in flags:
        return _control(path, flags, words, args | {"control": True})
    result = _ask(path, flags, words, args | {"ascii": wants_ascii(flags)})
    return _attach(path, result) if "attach" in result else int(result["status"])


def _ask(path: str, flags: Flags, words: list[str], args: dict[str, Any]) -> dict[str, Any]:
    for _ in range(_TRIES):
        connection = _connect(path, flags, words)
        if connection and not (result := Exchange(connection, args).run()).get("again"):
            return result
    raise MuxError("server exited unexpectedly")


def _connect(path: str, flags: Flags, words: list[str]) -> Connection | None:
    """None if a server had to be started, and has stopped again for having no session."""
    try:
        return connect(path, start=False)
    except (NoServer, Disconnected) as error:
        if isinstance(error, Disconnected) and os.path.exists(path):
            raise
    if "N" in flags or not starts_a_server(words):
        raise MuxError("\n".join([_no_server(path), *_hint(path)]))
    start_server(path, "--tmux", *(f"--tmux-file={each}" for each in flags.get("f", [])))
    try:
        return connect(path, start=False)
    except (NoServer, Disconnected):
        return None


def _no_server(path: str) -> str:
    if os.path.exists(path):
        return f"no server running on {path}"
    return f"error connecting to {path} (No such file or directory)"


def _hint(path: str) -> list[str]:
    """A script gets tmux's words alone. Someone at a terminal may have just rebooted."""
    if not os.isatty(2):
        return []
    from muxctl.dormant import hint_of_saves

    return hint_of_saves(path)


def _attach(path: str, result: dict[str, Any]) -> int:
    from muxctl.attach import attach
    from muxctl.requests import Requester
    from muxproto.commands.parsing import find

    try:
        return attach(Requester(path), find("attach"), result["attach"], then=result["then"])
    except (NotFound, NoServer, Disconnected):
        write(b"[exited]\n")  # its program was quicker than we were
        return 0


def _control(path: str, flags: Flags, words: list[str], args: dict[str, Any]) -> int:
    """With -CC the terminal is raw, and all that is said is wrapped in one long sequence."""
    import termios
    import tty

    found = termios.tcgetattr(0) if len(flags["C"]) > 1 and os.isatty(0) else None
    if found:
        tty.setraw(0, termios.TCSANOW)
        raw = termios.tcgetattr(0)
        raw[0], raw[1] = termios.ICRNL | termios.IXANY, termios.OPOST | termios.ONLCR
        termios.tcsetattr(0, termios.TCSANOW, raw)
    write(b"\x1bP1000p" if len(flags["C"]) > 1 else b"")
    try:
        result = _ask(path, flags, words, args)
        while result.get("waits") and sys.stdin.buffer.readline().strip():
            pass  # the client has asked us to stay until it sends an empty line
        return int(result["status"])
    except MuxError as error:
        if str(error).startswith("server exited"):
            write(f"%exit {error}\n".encode())
            return 1
        raise
    finally:
        write(b"\x1b\\" if len(flags["C"]) > 1 else b"")
        if found:
            termios.tcsetattr(0, termios.TCSADRAIN, found)
