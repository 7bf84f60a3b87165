"""What outlives a server: named entries of data and descriptors, and the programs themselves.

The keeper understands only the entries of programs, which it writes itself. Each holds a PTY's
master, and dropping it ends the program.
"""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from muxd.base.channel import Note, close_all
from muxd.base.system import watch_exit
from muxd.keeper.loop import Loop
from muxd.keeper.spawn import spawn

# How long a program has between SIGHUP and SIGKILL.
GRACE_SECONDS = 2.0


class Entry(NamedTuple):
    """Data that a server left with the keeper, and the descriptors that go with it."""

    data: Any
    fds: list[int]


class _Program(NamedTuple):
    """A program that is not known to have ended, and the key of its entry."""

    key: str
    # Held until the program is reaped. With no slave open, the master would report an error and
    # stay readable for ever, although the program may open /dev/tty again.
    slave: list[int]


class Store:
    """The keeper's entries by key, and its programs by pid. It owns all their descriptors."""

    def __init__(self, loop: Loop, descriptor_limit: tuple[int, int]) -> None:
        self._loop = loop
        self._descriptor_limit = descriptor_limit
        self._entries: dict[str, Entry] = {}
        self._programs: dict[int, _Program] = {}

    def __iter__(self) -> Iterator[tuple[str, Entry]]:
        """Each entry as it is when its turn comes, so the store may change meanwhile."""
        return ((key, self._entries[key]) for key in list(self._entries) if key in self._entries)

    @property
    def has_programs(self) -> bool:
        return bool(self._programs)

    def put(self, key: str, data: Any, fds: list[int]) -> None:
        """Add or replace an entry, in one step. The store now owns the descriptors."""
        close_all(self._entries.get(key, Entry(None, [])).fds)
        self._entries[key] = Entry(data, fds)

    def drop(self, key: str) -> None:
        entry = self._entries.pop(key, Entry(None, []))
        pid = entry.data.get("pid") if isinstance(entry.data, dict) else None
        if pid in self._programs and self._programs[pid].key == key:
            self._signal(pid, signal.SIGHUP)
            self._signal(pid, signal.SIGCONT)
            self._loop.after(GRACE_SECONDS, lambda: self._signal(pid, signal.SIGKILL))
        close_all(entry.fds)

    def drop_all(self) -> None:
        for key in list(self._entries):
            self.drop(key)

    def spawn(self, request: Note) -> Entry:
        pid, master, slave = spawn(request, self._descriptor_limit)
        self._programs[pid] = _Program(request["key"], [slave])
        self.put(request["key"], {"pid": pid, "tty": os.ttyname(slave), "status": None}, [master])
        return self._entries[request["key"]]

    def adopt(self, key: str, data: Any, master: int, ended: Callable[[], None]) -> None:
        """Takes on a program that an earlier keeper started. `ended` is called once it has."""
        self.put(key, data, [master])
        if data["status"] is not None:
            return
        slave = []
        with suppress(OSError):  # a program can forbid this, with TIOCEXCL
            slave.append(os.open(data["tty"], os.O_RDWR | os.O_NOCTTY))
        self._programs[data["pid"]] = _Program(key, slave)
        # A PTY has a foreground job until its session's leader ends. After that the pid may be
        # someone else's.
        with suppress(ProcessLookupError):
            if os.tcgetpgrp(master) > 0:
                self._loop.on_exit(watch_exit(data["pid"]), ended)
                return
        self._loop.after(0, ended)

    def reaped(self, pid: int, status: int, ended_by: int) -> str | None:
        """Record an end. Returns the entry's key, if that was a program which still has one."""
        program = self._programs.pop(pid, None)
        if program is None:
            return None
        close_all(program.slave)
        entry = self._entries.get(program.key)
        if entry is None or entry.data["pid"] != pid:
            return None
        entry.data.update(status=status, signal=ended_by)
        return program.key

    def _signal(self, pid: int, number: int) -> None:
        # Until we hear of its end, the pid cannot belong to anyone else.
        if pid in self._programs:
            with suppress(OSError):
                os.killpg(pid, number)
