"""What the server needs to know about this process to act for it."""

from __future__ import annotations

import os
import sys

from muxproto.wire.address import terminal_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from muxproto.commands.arguments import Command

_NAME_THE_TERMINAL = (b"TERM", b"COLORTERM", b"TERM_PROGRAM", b"LC_TERMINAL", b"STY")
_NAME_FOLDERS = (b"HOME", b"XDG_CONFIG_HOME", b"XDG_STATE_HOME")


def describe(socket: str, instance: str, command: Command) -> dict[str, Any]:
    """The fields of a muxproto.wire.messages.Caller, for the server that gave this `instance`."""
    if command.spawns:
        return as_parent(socket, instance)
    caller = _origin(socket, instance)
    if command.takes_paths:
        caller["cwd"] = _directory()
    if command.name == "reload":
        caller["env"] = {name: os.environb[name] for name in _NAME_FOLDERS if name in os.environb}
    if command.name == "upgrade":
        caller |= {"python": os.fsencode(sys.executable), "pid": os.getpid()}
    return caller | _terminal() if command.name == "resize" else caller


def as_parent(socket: str, instance: str) -> dict[str, Any]:
    """The same for a command that may start a program, which inherits all this."""
    return _origin(socket, instance) | inheritance() | {"pid": os.getpid()} | _terminal()


def inheritance() -> dict[str, Any]:
    os.umask(umask := os.umask(0o077))
    return {"cwd": _directory(), "umask": umask, "env": environment()}


def from_afar(command: Command) -> dict[str, Any]:
    """All that another host is told: what the terminal is. The relay there supplies the rest."""
    if not (command.spawns or command.name == "resize"):
        return {}
    env = {name: os.environb[name] for name in _NAME_THE_TERMINAL if name in os.environb}
    return _terminal() | {"env": env}


def _origin(socket: str, instance: str) -> dict[str, Any]:
    caller: dict[str, Any] = {"host": os.uname().nodename}
    # $MUXD_SOCKET can be changed to reach another server, so it is believed only where nothing
    # says whose the pane is: in those whose programs have run since before there were instances.
    issuer = os.environ.get("MUXD_INSTANCE")
    if issuer == instance if issuer else os.environ.get("MUXD_SOCKET") == socket:
        caller["pane"] = os.environ.get("MUXD_PANE", "")
        if (depth := os.environ.get("MUXD_HOOK_DEPTH", "")).isdecimal():
            caller["hook_depth"] = int(depth[:9])
    return caller


def _terminal() -> dict[str, Any]:
    if (fd := next((fd for fd in (0, 1, 2) if os.isatty(fd)), None)) is None:
        return {}
    cols, rows = os.get_terminal_size(fd)
    facts = {"cols": cols, "rows": rows, "terminal_id": terminal_id(os.fstat(fd))}
    try:
        return facts | {"terminal": os.ttyname(fd)}
    except OSError:
        return facts  # it belongs to another mount namespace


def environment() -> dict[bytes, bytes]:
    """Ours, without the LC_CTYPE that Python adds when no locale is set."""
    env = dict(os.environb)
    if env.get(b"LC_CTYPE") in (b"C.UTF-8", b"C.utf8", b"UTF-8"):
        try:
            with open("/proc/self/environ", "rb") as file:
                original = file.read().split(b"\0")
        except OSError:
            return env  # macOS, where a locale is always set
        del env[b"LC_CTYPE"]
        env.update(item.partition(b"=")[::2] for item in original if item.startswith(b"LC_CTYPE="))
    return env


def _directory() -> bytes:
    """As the shell spells it, through symlinks, if that is still right."""
    try:
        spelled = os.environb.get(b"PWD", b"")
        same = (
            spelled.startswith(b"/") and os.path.exists(spelled) and os.path.samefile(spelled, ".")
        )
        return spelled if same else os.getcwdb()
    except OSError:
        return b""
