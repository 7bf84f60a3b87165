"""Which Python the next server runs in, when the one in use may be broken or gone."""

import os
import sys
from contextlib import suppress

from muxd.base.log import log
from muxproto.files.reading import open_private
from muxproto.text import printable
from muxproto.wire.rescue import rescue_path


class Pythons:
    """The interpreters that have run a server, and the file through which muxctl offers more."""

    def __init__(self, socket: str) -> None:
        self._known = [os.fsencode(sys.executable)]
        self._path = rescue_path(socket)
        self._file: int | None = None
        self._read_up_to = 0
        self.stop_asking()  # a keeper that was killed may have left the file

    @property
    def preferred(self) -> bytes:
        return self._known[0]

    def prefer(self, python: bytes) -> None:
        self._known = [python, *(other for other in self._known if other != python)]

    def try_another(self) -> None:
        """Prefer the next interpreter, whose installation may still work."""
        self._known.append(self._known.pop(0))

    def ask_for_one(self, reason: str) -> None:
        """No server could be started. Tell muxctl why, so that it can offer a Python."""
        if self._file is None:
            try:
                self._file = open_private(self._path, os.O_RDWR | os.O_EXCL)
                self._read_up_to = os.write(self._file, printable(reason[:500]).encode() + b"\n")
            except OSError as error:
                log(f"cannot write {self._path}: {error.strerror}")

    def take_offer(self) -> None:
        if self._file is not None:
            offers, _, _ = os.pread(self._file, 1 << 16, self._read_up_to).rpartition(b"\n")
            if offers:
                self._read_up_to += len(offers) + 1
                self.prefer(offers.rpartition(b"\n")[2].replace(b"\0", b""))

    def stop_asking(self) -> None:
        with suppress(OSError):
            os.unlink(self._path)
        if self._file is not None:
            os.close(self._file)
            self._file = None
