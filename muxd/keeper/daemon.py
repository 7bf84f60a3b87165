"""Moves muxd into the background, while its starter waits to hear whether it came up."""

import os
from contextlib import suppress

from muxd.base import log
from muxproto.files.reading import open_private
from muxproto.wire.errors import MuxError

_STARTED = b"\n"


class Daemon:
    """Making one forks. Only the background process returns; the starter exits after `report`."""

    def __init__(self) -> None:
        reader, writer = os.pipe()
        if os.fork():
            os.close(writer)
            with open(reader, "rb") as pipe:
                outcome = pipe.read()
            if outcome != _STARTED:
                raise MuxError(outcome.decode() or "the server did not start; run muxd to see why")
            os._exit(0)  # whoever started muxd is waiting, and there is nothing to tidy up
        os.close(reader)
        os.setsid()
        os.chdir("/")
        self._starter: int | None = writer

    def log_to(self, path: str) -> None:
        file = open_private(path, os.O_RDWR | os.O_APPEND)
        nothing = os.open(os.devnull, os.O_RDONLY)
        for source, target in ((nothing, 0), (file, 1), (file, 2)):
            os.dup2(source, target)
        os.close(nothing)
        os.close(file)
        log.own_file = path

    def report(self, failure: str = "") -> None:
        """Let the starter go. Only the first report counts."""
        if self._starter is not None:
            with suppress(BrokenPipeError):
                os.write(self._starter, failure.encode() or _STARTED)
            os.close(self._starter)
            self._starter = None
