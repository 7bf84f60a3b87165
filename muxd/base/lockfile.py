"""File locks. Unlike a file, a lock ends with its holder, so it proves that the holder is alive."""

import fcntl
import os
import stat
import time

from muxproto.files.reading import open_private

# systemd-tmpfiles holds the lock itself while it looks through a directory.
_CLEANING_SECONDS = 0.5


def acquire(path: str) -> int | None:
    """A descriptor that holds the lock, or None if someone else has it."""
    while True:
        fd = open_private(path, os.O_RDWR)
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(fd)
            return None
        if is_at(path, fd):
            return fd
        os.close(fd)  # its last holder removed it while we were opening it


def hold_directory(path: str) -> int | None:
    """A descriptor that keeps systemd-tmpfiles from removing the old files in a directory of ours.

    None for a directory that others share, such as /tmp itself, which must still be cleaned.
    """
    try:
        fd = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        return None
    found = os.fstat(fd)
    if found.st_uid == os.geteuid() and not found.st_mode & stat.S_IWOTH:
        deadline = time.monotonic() + _CLEANING_SECONDS
        while time.monotonic() < deadline:
            try:
                fcntl.flock(fd, fcntl.LOCK_SH | fcntl.LOCK_NB)
                return fd
            except BlockingIOError:
                time.sleep(0.02)
            except OSError:
                break  # this file system has no such locks
    os.close(fd)
    return None


def secret_in(path: str) -> bytes:
    """Random bytes that the file holds, which only a process of this user on this machine knows."""
    with open(open_private(path, os.O_RDWR), "r+b") as file:
        if not (secret := file.read()):
            file.write(secret := os.urandom(16))
    return secret


def release(path: str, fd: int) -> None:
    if is_at(path, fd):
        os.unlink(path)
    os.close(fd)


def is_at(path: str, fd: int) -> bool:
    try:
        return os.path.samestat(os.lstat(path), os.fstat(fd))
    except OSError:
        return False
