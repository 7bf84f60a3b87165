"""Writes a socket's saves. Everything here waits for the disk, so it is for a thread."""

import gzip
import os
import shutil
import socket
import time
import zlib
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

from muxd.log import open_private
from muxproto import saves

GENERATIONS = 3
_HISTORY = ".history.gz"


class Folder:
    """One socket's saves, and its panes' histories. A save that cannot be read is never removed."""

    def __init__(self, socket: str) -> None:
        self.path = saves.folder_of(socket)
        # Oldest first. None until the first write, so that reading changes and costs nothing more.
        self._good: list[Path] | None = None

    def put(self, body: bytes | None, histories: Set[str], generations: int) -> None:
        """With no `body` there is nothing to keep. Only these `histories` stay. Raises OSError."""
        present = saves.generations(self.path)
        if self._good is None:
            self._good = list(filter(_is_good, reversed(present.values())))
        if body is not None:
            path = self.path / f"{max(present, default=0) + 1:06}.toml"
            self._write(path, saves.sealed(body), through="save.part")
            self._good.append(path)
        while len(self._good) > (0 if body is None else generations):
            self._good[0].unlink(missing_ok=True)
            del self._good[0]
        for path in self.path.glob(f"*{_HISTORY}"):
            if path.name.removesuffix(_HISTORY) not in histories:
                path.unlink(missing_ok=True)
        if body is None and self.path.is_dir():
            _sync(self.path)
            with suppress(OSError):  # something else is kept there
                self.path.rmdir()

    def put_history(self, name: str, painted: bytes) -> None:
        self._write(self.path / f"{name}{_HISTORY}", gzip.compress(painted, 1), "history.part")

    def history(self, name: str) -> bytes:
        """Nothing if it is missing or damaged."""
        try:
            return gzip.decompress((self.path / f"{name}{_HISTORY}").read_bytes())
        except (OSError, EOFError, zlib.error):
            return b""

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


def write_whole(path: bytes, content: bytes, through: bytes) -> None:
    """The file is private, and gets its name only once all of it is on the disk."""
    try:
        with open(through, "wb", opener=open_private) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.rename(through, path)
    except OSError:
        with suppress(OSError):
            os.unlink(through)
        raise


def _is_good(path: Path) -> bool:
    try:
        return bool(saves.read(path))
    except ValueError:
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
        os.fsync(fd)
    finally:
        os.close(fd)


def _remove_unless_served(folder: Path) -> None:
    """An idle server writes nothing, however long it runs."""
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(saves.load(folder).document.get("socket", "/"))
        except (FileNotFoundError, ConnectionRefusedError):
            shutil.rmtree(folder)
