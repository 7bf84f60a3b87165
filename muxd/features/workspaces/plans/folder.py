"""Writes a socket's saves. Everything here waits for the disk, so it is for a thread."""

import fcntl
import gzip
import os
import shutil
import socket
import time
import zlib
from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from pathlib import Path
from typing import Any

from muxproto.files import saves
from muxproto.files.reading import sync, write_whole

GENERATIONS = 3
_HISTORY = ".history.gz"
_LOG = ".log.gz"


class Folder:
    """One socket's saves, and its panes' histories. A save that cannot be read is never removed."""

    def __init__(self, socket: str, instance: str = "") -> None:
        self.path = saves.folder_of(socket, instance)
        self._lock: int | None = None
        # The readable saves, oldest first. None until a write needs it, since all must be read.
        self._good: list[Path] | None = None
        self._passed_over: list[Path] = []
        # The newest save's name and time, as of the last read or write.
        self._stamp: object = None

    def load(self, sessions_of: Callable[[saves.Table], Iterable[Any]]) -> saves.Loaded:
        self._good = self._stamp = None
        with suppress(OSError):  # it is among the problems
            self._stamp = self._newest_stamp()
        loaded = saves.load(self.path, sessions_of)
        self._passed_over = loaded.passed_over
        self._lock_as_in_use()
        return loaded

    def _lock_as_in_use(self) -> None:
        """Takes a lock that a clone sharing this home can see. The folder may be a new one."""
        earlier = self._lock
        self._lock = None
        with suppress(OSError):
            self._lock = saves.locked(self.path, fcntl.LOCK_SH)
        if earlier is not None:
            os.close(earlier)

    def has_news(self) -> bool:
        """Whether the saves differ from those last seen, as when a home is mounted late."""
        try:
            return self._newest_stamp() != self._stamp
        except OSError:
            return False

    def _newest_stamp(self) -> object:
        path = next(iter(saves.generations(self.path).values()), None)
        return path and (path.name, path.stat().st_mtime_ns)

    def put(
        self, body: bytes | None, histories: Set[str], generations: int, purges: bool = False
    ) -> None:
        """With no `body` there is nothing to keep. Only these `histories` stay. Raises OSError.

        A save that `purges` the earlier ones is written twice, in case one copy gets damaged.
        """
        try:
            for kept in (1, min(generations, 2)) if purges else (generations,):
                self._put(body, histories, kept)
        finally:
            self._lock_as_in_use()
            self._stamp = self._newest_stamp()

    def _put(self, body: bytes | None, histories: Set[str], generations: int) -> None:
        present = saves.generations(self.path)
        if self._good is None:
            others = (path for path in reversed(present.values()) if path not in self._passed_over)
            self._good = list(filter(_is_good, others))
        if body is not None:
            path = self.path / f"{max(present, default=0) + 1:06}.toml"
            self._write(path, saves.sealed(body), through="save.part")
            self._good.append(path)
        while len(self._good) > (0 if body is None else generations):
            self._good[0].unlink(missing_ok=True)
            del self._good[0]
        for path in self._files_of_panes():
            if path.name.partition(".")[0] not in histories:
                path.unlink(missing_ok=True)
        if body is None and self.path.is_dir():
            _sync(self.path)
            with suppress(OSError):  # something else is kept there
                self.path.rmdir()

    def put_history(self, name: str, painted: bytes, log: bytes) -> None:
        """A log that a crash parts from its history is found out by its checks of the output."""
        for suffix, content in ((_HISTORY, painted), (_LOG, log)):
            self._write(self.path / f"{name}{suffix}", gzip.compress(content, 1), "history.part")

    def take_histories_of(self, other: "Folder") -> None:
        for path in other._files_of_panes():
            self._write(self.path / path.name, path.read_bytes(), "history.part")

    def history(self, name: str) -> bytes:
        return self._unpacked(name + _HISTORY)

    def log(self, name: str) -> bytes:
        return self._unpacked(name + _LOG)

    def _unpacked(self, name: str) -> bytes:
        """Nothing if it is missing or damaged."""
        try:
            return gzip.decompress((self.path / name).read_bytes())
        except (OSError, EOFError, zlib.error):
            return b""

    def _files_of_panes(self) -> list[Path]:
        return [*self.path.glob(f"*{_HISTORY}"), *self.path.glob(f"*{_LOG}")]

    def remove_expired_neighbours(self) -> None:
        """Only this machine's, since there is no telling whether another's server still runs."""
        oldest = time.time() - saves.EXPIRY_SECONDS
        with suppress(OSError):
            for folder in self.path.parent.iterdir():
                with suppress(OSError):
                    if folder != self.path and folder.stat().st_mtime < oldest:
                        _remove_unless_served(folder)

    def _write(self, path: Path, content: bytes, through: str) -> None:
        _make_private(self.path)
        write_whole(bytes(path), content, bytes(self.path / through))
        _sync(self.path)


def _is_good(path: Path) -> bool:
    try:
        return bool(saves.read(path))
    except saves.Unusable:
        return False


def _make_private(folder: Path) -> None:
    if not folder.is_dir():
        _make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        _sync(folder.parent)


def _sync(folder: Path) -> None:
    """A new name is on the disk only once its folder is."""
    fd = os.open(folder, os.O_RDONLY)
    try:
        sync(fd)
    finally:
        os.close(fd)


def _remove_unless_served(folder: Path) -> None:
    """An idle server writes nothing, however long it runs."""
    named = saves.load(folder, lambda document: [document["socket"]]).sessions
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(named[0] if named else "/")
        except (FileNotFoundError, ConnectionRefusedError):
            shutil.rmtree(folder)
