"""Reads and writes the user's files, for the server and for a muxctl that talks to another host."""

import fcntl
import os
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from muxproto.text import printable, quoted
from muxproto.wire.address import xdg_folder
from muxproto.wire.errors import AlreadyExists, MuxError

MAX_WORKSPACE = 256 << 10


@contextmanager
def within(place: str) -> Iterator[None]:
    """Says where a mistake is. Nested, these spell out the file, the table and the key."""
    try:
        yield
    except MuxError as error:
        raise MuxError(printable(f"{place}: {error}")) from None


def usual_config(env: Mapping[str, str] = os.environ) -> str:
    return os.path.join(xdg_folder("XDG_CONFIG_HOME", ".config", env), "muxd", "config.toml")


def read_config(given: str | None) -> bytes:
    """The file given, which must exist, or the usual one, which need not."""
    try:
        with open(usual_config() if given is None else given, "rb") as file:
            return file.read()
    except OSError as error:
        if given is None and isinstance(error, FileNotFoundError | NotADirectoryError):
            return b""
        raise MuxError(f"cannot read the config: {error.strerror}") from None


def workspace_at(path: bytes) -> bytes:
    """The file that `up` means by a path, which may be a folder's."""
    return os.path.join(path, b"muxd.toml") if os.path.isdir(path) else path


def read_workspace(path: bytes) -> bytes:
    """Reads at most one byte over the limit, which shows that a file is too large."""
    try:
        # Without this flag, opening a pipe would wait for a writer.
        with open(path, "rb", opener=lambda *args: os.open(path, os.O_NONBLOCK)) as file:
            if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                raise MuxError("this is not a regular file")
            return file.read(MAX_WORKSPACE + 1)
    except OSError as error:
        raise MuxError(f"cannot read it: {error.strerror}") from None


def write_workspace(path: bytes, content: bytes, may_replace: bool) -> None:
    """A file that is there is replaced whole or not at all."""
    target = os.path.realpath(path)
    if os.path.lexists(target) and not (may_replace and os.path.isfile(target)):
        cure = "add --force to replace it" if os.path.isfile(target) else "name a file"
        raise AlreadyExists(f"{quoted(path)} exists: {cure}")
    try:
        write_whole(target, content, b"%s.%d.part" % (target, os.getpid()))
    except OSError as error:
        raise MuxError(f"cannot write {quoted(path)}: {error.strerror}") from None


def write_whole(path: bytes, content: bytes, through: bytes) -> None:
    """The file is private, and gets its name only once all of it is on the disk."""
    try:
        with open(through, "wb", opener=open_private) as file:
            file.write(content)
            file.flush()
            sync(file.fileno())
        os.rename(through, path)
    except OSError:
        with suppress(OSError):
            os.unlink(through)
        raise


def sync(fd: int) -> None:
    """On macOS, fsync leaves the data in the drive's cache. Not every file system can do more."""
    os.fsync(fd)
    if sys.platform == "darwin":
        with suppress(OSError):
            fcntl.fcntl(fd, fcntl.F_FULLFSYNC)


def open_private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_CREAT | os.O_NOFOLLOW, 0o600)
