"""A symlink to a device, and the lock that says whose it is.

pts numbers are reused at once, so a link that resolves proves nothing about its owner.
"""

import os
from contextlib import suppress
from typing import NamedTuple

from muxd.base import lockfile
from muxproto.text import printable
from muxproto.wire.address import check_private
from muxproto.wire.errors import AlreadyExists, Refused


class DeviceLink(NamedTuple):
    """The path at which visitors find a published device. `lock` is the lock file's descriptor."""

    path: str
    device: str
    lock: int

    @classmethod
    def claim(cls, path: str, device: str) -> "DeviceLink":
        """Raises MuxError with the reason why the path cannot be used."""
        directory, shown = os.path.dirname(path), printable(path)
        try:
            with suppress(FileExistsError):
                os.mkdir(directory, 0o700)
            check_private(directory)
            if os.path.lexists(path) and not os.path.islink(path):
                raise Refused(f"{shown} exists and is not a symlink: choose another path")
            if (lock := lockfile.acquire(f"{path}.lock")) is None:
                raise AlreadyExists(f"{shown} is held by a live console: choose another path")
            try:
                with suppress(FileNotFoundError):
                    os.unlink(path)
                os.symlink(device, path)
            except OSError:
                lockfile.release(f"{path}.lock", lock)
                raise
        except OSError as error:
            raise Refused(f"cannot make {shown}: {error.strerror}; choose another path") from None
        return cls(path, device, lock)

    def withdraw(self) -> None:
        """Remove the link if it is still ours."""
        with suppress(OSError):
            if os.readlink(self.path) == self.device:
                os.unlink(self.path)
        with suppress(OSError):
            lockfile.release(f"{self.path}.lock", self.lock)
