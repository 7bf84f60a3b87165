"""The server's own copy of what the keeper holds, from which it can fill a new keeper."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgpack

from muxd.base.channel import Note, close_all
from muxd.base.log import log
from muxd.base.system import has_spare_descriptors

# The entries that the keeper writes itself. Each holds a program's PTY.
PROGRAM_PREFIX = "pty/"
# What a new server needs besides, for the config, its listener and the first connections.
_SPARE_TO_RECOVER = 12


def program_key(number: int) -> str:
    return f"{PROGRAM_PREFIX}{number}"


class _Copy(NamedTuple):
    """Packed, the data is small, and cannot change or keep a pane in memory."""

    data: bytes
    fds: Sequence[int]


class EntryCopies:
    """Every entry, with descriptors of its own."""

    def __init__(self) -> None:
        self._copies: dict[str, _Copy] = {}
        self._packer = msgpack.Packer(unicode_errors="replace")
        # The data of inherited entries whose descriptors are yet to be given.
        self._awaiting_fds: dict[str, bytes] = {}

    def __iter__(self) -> Iterator[tuple[str, Sequence[int], Note]]:
        """The notes that hand them over."""
        for key, copy in self._copies.items():
            op = "program" if key.startswith(PROGRAM_PREFIX) else "put"
            yield op, copy.fds, {"key": key, "data": msgpack.unpackb(copy.data)}

    def put(self, key: str, data: Any, fds: Sequence[int]) -> None:
        self.drop(key)
        own: list[int] = []
        try:
            own.extend(map(os.dup, fds))
        except OSError:
            close_all(own)
            _log_shortage(key)
        else:
            self._copies[key] = _Copy(self._packer.pack(data), own or ())

    def drop(self, key: str) -> None:
        self._awaiting_fds.pop(key, None)
        if copy := self._copies.pop(key, None):
            close_all(copy.fds)

    def inherit(self, entry: Note) -> None:
        """Its descriptors come later, since a new server may not have room for them all twice."""
        if entry["fds"]:
            self._awaiting_fds[entry["key"]] = self._packer.pack(entry["data"])
        else:
            self.put(entry["key"], entry["data"], ())

    def adopt_fds(self, key: str, fds: list[int]) -> None:
        """Takes over an inherited entry's descriptors. If it has changed since, they are closed."""
        if data := self._awaiting_fds.pop(key, None):
            self._copies[key] = _Copy(data, fds)
        else:
            close_all(fds)

    def copy_fds(self, key: str, fds: list[int]) -> None:
        """The same, for descriptors that the caller keeps. Its own needs come first."""
        if key in self._awaiting_fds and has_spare_descriptors(_SPARE_TO_RECOVER):
            self.adopt_fds(key, list(map(os.dup, fds)))
        elif self._awaiting_fds.pop(key, None):
            _log_shortage(key)

    def follow(self, note: Note) -> None:
        """Makes the change that the keeper has made to a program's entry, if this tells of one."""
        if note["op"] == "spawned" and note["fds"]:
            self.put(note["key"], note["data"], note["fds"])
        elif note["op"] == "exited" and (copy := self._copies.get(note["key"])):
            data = msgpack.unpackb(copy.data)
            data.update(status=note["status"], signal=note.get("signal", 0))
            self._copies[note["key"]] = copy._replace(data=self._packer.pack(data))


def _log_shortage(key: str) -> None:
    log(f"out of file descriptors, so {key} would not outlive the keeper: raise ulimit -Hn")
