"""Where a socket's saves are, and how they are read. muxctl reads them when no server runs.

A save is a workspace file whose first line is a checksum of the rest, because TOML that is cut
short at a line's end is still TOML. Each save gets the next number. Only the server writes them.
"""

import fcntl
import os
import re
import time
import tomllib
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from muxproto.files import machine
from muxproto.text import printable
from muxproto.wire.address import xdg_folder

VERSION = 1
EXPIRY_SECONDS = 90 * 86_400
_NUMBERED = re.compile(r"([0-9]{1,18})\.toml")

Table = dict[str, Any]


class Unusable(Exception):
    """Says what is wrong with a save, in words that follow its name."""


class Loaded(NamedTuple):
    """The sessions of the newest save that can be used; the newer ones, and their problems."""

    sessions: list[Any]
    passed_over: list[Path]
    problems: list[str]


def folder_of(socket: str, instance: str = "") -> Path:
    """It is under the host name that the machine had at the socket's first save.

    A server gives its `instance`, by which it knows the saves of the one that it replaces.
    """
    home = Path(xdg_folder("XDG_STATE_HOME", ".local/state"), "muxd")
    host = _folder_name(os.uname().nodename, machine.machine_id())
    place, name = os.path.split(socket)
    own = _folder_name(name, os.fsencode(Path(os.path.realpath(place), name)))
    if not os.path.isdir(home / host / own):
        for folder in sorted(home.glob(f"*-{host.rpartition('-')[2]}/{own}")):
            if _is_this_machines(folder, instance):
                return folder
    return home / host / own


def _is_this_machines(folder: Path, instance: str) -> bool:
    """A socket has one server, so a folder that another keeps locked is another machine's."""
    for save in load(folder, lambda document: [document]).sessions:
        if save.get("instance") == instance:
            return True
        with suppress(OSError):
            os.close(locked(folder, fcntl.LOCK_EX))
            return machine.is_this_one(save.get("hardware", []))
    return False


def locked(folder: Path, how: int) -> int:
    """A descriptor of the folder. Raises BlockingIOError if another's lock is in the way."""
    fd = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(fd, how | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(fd)
        raise
    except OSError:
        pass  # a network file system may have no locks on folders
    return fd


def _folder_name(label: str, identity: bytes) -> str:
    return f"{re.sub(r'[^A-Za-z0-9_-]', '_', label)}-{machine.short_digest(identity)}"


def generations(folder: Path) -> dict[int, Path]:
    """The saves by their numbers, newest first."""
    try:
        files = os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    numbered = {
        int(found[1]): folder / found[0] for found in map(_NUMBERED.fullmatch, files) if found
    }
    return dict(sorted(numbered.items(), reverse=True))


def sealed(body: bytes) -> bytes:
    return b"# A save of muxd's. Its checksum is %08x.\n%s" % (zlib.crc32(body), body)


def read(path: Path) -> Table:
    try:
        content = path.read_bytes()
        body = content.partition(b"\n")[2]
        document = tomllib.loads(body.decode())
    except OSError as error:
        raise Unusable(f"cannot be read ({error.strerror})") from None
    except (ValueError, RecursionError):
        raise Unusable("is damaged") from None
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise Unusable(f"is of version {version}, and this muxd reads {VERSION}")
    if content != sealed(body):
        raise Unusable("is damaged")
    return document


def load(folder: Path, sessions_of: Callable[[Table], Iterable[Any]]) -> Loaded:
    """A save on which `sessions_of` fails is passed over like a damaged one."""
    sessions = None
    faults = {}
    try:
        paths = generations(folder).values()
    except OSError as error:
        return Loaded([], [], [printable(f"cannot read the saves in {folder}: {error.strerror}")])
    for path in paths:
        try:
            sessions = list(sessions_of(read(path)))
            break
        except Unusable as error:
            faults[path] = str(error)
        except Exception as error:
            faults[path] = f"holds something that this muxd cannot read ({error!r})"
    instead = "there is no earlier one" if sessions is None else "an earlier one is used"
    problems = (
        f"the save {path} {fault}: it is kept, and {instead}" for path, fault in faults.items()
    )
    return Loaded(sessions or [], list(faults), list(map(printable, problems)))


def sessions_in(document: Table, instance: str) -> Iterator[Table]:
    """Its sessions as the server of this `instance` sees them.

    Those of any other instance are *dormant*, which a `saved_at` of their own tells.
    """
    for session in document.get("sessions", []):
        if "saved_at" not in session:
            is_ours = document["instance"] == instance
            yield session if is_ours else session | {"saved_at": document["saved_at"]}
        elif time.time() - session["saved_at"] < EXPIRY_SECONDS:
            yield session


def rows(document: Table, instance: str = "", running: Container[str] = ()) -> list[Table]:
    """For `list --saved`. `running` are the names of the server's sessions."""

    def row(session: Table) -> Table:
        saved_at = session.get("saved_at") or document["saved_at"]
        is_running = "saved_at" not in session and session["name"] in running
        return {
            "name": session["name"],
            "windows": len(session["windows"]),
            "panes": _count_panes(session),
            "state": "running" if is_running else "saved",
            "saved_at": saved_at,
            "age": max(int(time.time()) - saved_at, 0),
        }

    return sorted(map(row, sessions_in(document, instance)), key=lambda each: str(each["name"]))


def listed(socket: str) -> Loaded:
    """The rows of `list --saved`, for a socket on which no server runs."""
    return load(folder_of(socket), rows)


def names(socket: str) -> list[str]:
    """The names of the saved sessions, for a socket on which no server runs."""
    return [row["name"] for row in listed(socket).sessions]


def _count_panes(table: Table) -> int:
    parts = (part for key in ("windows", "panes", "columns", "rows") for part in table.get(key, ()))
    return sum(map(_count_panes, parts)) or 1
