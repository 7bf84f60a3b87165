"""Asks another process to decode and draw images.

There, a bad image can use up its memory or crash a decoder, and cost only itself. And Python code
in a thread of the server would delay every echo, as they take turns at the interpreter.
"""

import socket
import subprocess
import sys
import threading
import time
from typing import Any, NamedTuple

from muxd.base.channel import Channel, Note
from muxd.base.image_file import BadImage, Box, Encoding, ImageFile, Pixels

# A job that takes longer is given up.
MOST_SECONDS = 10
# The most images in one drawing: a note has room for so many descriptors, and one for the result.
MOST_LAYERS = 7


class Layer(NamedTuple):
    """The `source` part of an image, stretched over `target`, which may reach past the drawing."""

    serial: int
    encoding: Encoding
    source: Box
    target: Box


class Drawing(NamedTuple):
    """Layers, from the lowest up, and the `format` to write them in.

    That is "pixels" for raw ones, "png", or what a terminal takes: "sixel", "iterm2" or "blocks".
    It has so many `colors`, and pixels that are partly clear are blended with its `background`.
    """

    layers: tuple[Layer, ...]
    size: Pixels
    format: str
    cells: tuple[int, int] = (0, 0)
    colors: int = 0
    background: int = 0


class Worker:
    """One such process, which is started when it is needed and exits when it has been idle.

    Each method blocks, and so is for a thread. It raises BadImage or OSError.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], Channel] | None = None

    def size_of(self, image: ImageFile) -> Pixels:
        """For a JPEG, a GIF or the like, which this also checks."""
        width, height = self._ask("measure", [image])["size"]
        return width, height

    def draw(self, drawing: Drawing, images: list[ImageFile]) -> ImageFile:
        """`images` are those of its layers. The result's format is "rgba" unless it is opaque."""
        result = ImageFile()
        answer = self._ask("draw", [result, *images], drawing=drawing)
        return result.finish(Encoding("rgb" if answer["is_opaque"] else "rgba", *drawing.size))

    def _ask(self, op: str, files: list[ImageFile], **fields: Any) -> Note:
        with self._lock:
            # One that was running may have exited just now, and then a new one is asked.
            for _ in range(2 if self._running else 1):
                process, channel = self._running = self._running or _start()
                channel.send(op, [file.fd for file in files], **fields)
                try:
                    answer = channel.next_note(time.monotonic() + MOST_SECONDS)
                    break
                except (EOFError, TimeoutError) as error:
                    process.kill()
                    channel.close()
                    self._running = None
                    if isinstance(error, TimeoutError):
                        raise BadImage(f"it takes over {MOST_SECONDS} s to decode") from None
            else:
                raise BadImage("it has crashed the decoder")
        if answer["op"] == "refused":
            raise BadImage(answer["reason"])
        return answer


def _start() -> tuple[subprocess.Popen[bytes], Channel]:
    ours, theirs = socket.socketpair()
    with theirs:
        argv = [sys.executable, "-P", "-m", "muxd.images.codecs"]
        process = subprocess.Popen(argv, stdin=theirs.fileno(), stdout=subprocess.DEVNULL)
    threading.Thread(target=process.wait, daemon=True).start()
    return process, Channel(ours)


# A program waits for the first, so it must not be busy with what clients want drawn.
CHECKER = Worker()
DRAWER = Worker()
