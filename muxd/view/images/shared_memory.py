"""Hands a large image to a kitty terminal in shared memory, which spares it the way through a PTY.

That works only if the terminal runs on this machine, as this user. A terminal deletes the object
that it has read, so one that has gone is proof of that, and no reply is needed.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import pybase64
import trio

from muxd.base.image_file import ImageFile
from muxd.pane.worker_thread import in_thread

# Linux keeps the objects here. Elsewhere none can be made, and so the PTY is used.
_FOLDER = "/dev/shm"
# A smaller image takes only a few milliseconds through a PTY.
_LEAST_BYTES = 256 << 10
# How long the terminal has to read one pixel, and once it has done so, an image.
_PROBE_SECONDS = 0.025
_PATIENCE_SECONDS = 2.0
_POLL_SECONDS = 0.001
# A terminal that was busy may have missed a probe.
_MOST_PROBES = 3


class SharedMemory:
    """Knows whether one terminal reads it. `send` is given the keys and payload of a command."""

    def __init__(self, send: Callable[[bytes, bytes], None]) -> None:
        self._send = send
        self._works = False
        self._probes_left = _MOST_PROBES

    async def hand_over(self, keys: bytes, image: ImageFile) -> bool:
        """Returns whether the terminal has taken it."""
        if image.size < _LEAST_BYTES:
            return False
        with suppress(OSError):
            if not self._works and self._probes_left:
                self._probes_left -= 1
                (pixel := ImageFile()).append(bytes(3))
                pixel.flush()
                self._works = await self._offer(b"a=q,i=1,f=24,s=1,v=1,", pixel, _PROBE_SECONDS)
            self._works = self._works and await self._offer(keys, image, _PATIENCE_SECONDS)
            return self._works
        return False

    async def _offer(self, keys: bytes, image: ImageFile, seconds: float) -> bool:
        name = f"/muxd-{os.urandom(12).hex()}"
        try:
            await in_thread(partial(_copy, image, _FOLDER + name))
            self._send(keys + b"t=s,S=%d" % image.size, pybase64.b64encode(name.encode()))
            deadline = time.monotonic() + seconds
            while (is_there := os.path.exists(_FOLDER + name)) and time.monotonic() < deadline:
                await trio.sleep(_POLL_SECONDS)
            return not is_there
        finally:
            with suppress(FileNotFoundError):
                os.unlink(_FOLDER + name)


def _copy(image: ImageFile, path: str) -> None:
    with open(path, "xb", opener=partial(os.open, mode=0o600)) as copy:
        at = 0
        while at < image.size:
            at += os.sendfile(copy.fileno(), image.fd, at, image.size - at)
