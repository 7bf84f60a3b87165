"""Checks a socket's path and directory, and reaches a keeper or a terminal."""

from __future__ import annotations

import _socket  # `socket` would cost muxctl half an interpreter's start-up
import os
import stat
import sys

from muxproto.default_socket import default_socket, is_default_directory
from muxproto.launcher import peer_uid
from muxproto.text import printable
from muxproto.wire.errors import LimitExceeded, Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

MAX_PATH = 107 if sys.platform == "linux" else 103


def xdg_folder(variable: str, in_home: str, env: Mapping[str, str] = os.environ) -> str:
    """The XDG standard says to ignore a relative path."""
    if os.path.isabs(folder := env.get(variable, "")):
        return folder
    return os.path.join(env.get("HOME") or os.path.expanduser("~"), in_home)


def socket_path(given: str | None = None) -> str:
    """The absolute path of the socket. Refuses one that is too long or in an unsafe directory."""
    path = os.path.abspath(given or os.environ.get("MUXD_SOCKET") or default_socket())
    if (length := len(os.fsencode(path))) > MAX_PATH:
        raise LimitExceeded(
            f"the socket path is too long ({length} bytes; at most {MAX_PATH}): "
            "choose a shorter one with -S"
        )
    directory = os.path.dirname(path)
    if is_default_directory(directory) and os.path.lexists(directory):
        check_private(directory)
    return path


def check_private(directory: str) -> None:
    """Refuse a directory in which someone else could plant or reach a file."""
    found = os.lstat(directory)
    if not stat.S_ISDIR(found.st_mode):
        problem = "is not a real directory: remove it"
    elif found.st_mode & stat.S_ISVTX and found.st_mode & stat.S_IWOTH:
        # Such as /tmp, which nobody should be told to close or remove.
        problem = "is shared by all users: make a directory of your own with mode 0700"
    elif found.st_uid != os.geteuid():
        problem = f"belongs to uid {found.st_uid}: have it removed"
    elif found.st_mode & 0o077:
        problem = f"is open to others (mode {stat.S_IMODE(found.st_mode):04o}): chmod 700 it"
    else:
        return
    raise Refused(f"{printable(directory)} {problem}, or choose another path")


def doorbell(path: str) -> bytes | None:
    """An address that outlives the socket's file. Connecting makes the keeper bind that again.

    It is in Linux's abstract namespace; macOS has none.
    """
    return b"\0" + os.fsencode(path) if sys.platform == "linux" else None


def ring_doorbell(path: str) -> None:
    """If a keeper of ours serves `path`, return once it has made sure that the socket is there."""
    if (name := doorbell(path)) is None:
        return
    visitor = _socket.socket(_socket.AF_UNIX)
    try:
        visitor.settimeout(2)
        visitor.connect(name)
        if peer_uid(visitor) == os.geteuid():
            visitor.recv(1)
    except OSError:
        pass
    finally:
        visitor.close()


def reopen_terminal(fd: int) -> int:
    """A non-blocking descriptor of our own: the flag on a shared one would reach the shell."""
    flags = os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK
    try:
        return os.open(os.ttyname(fd), flags)
    except OSError:
        return os.open("/dev/tty", flags)  # after su, the device is the first user's
