"""One image as a program sent it, in a memory file that other processes can be given."""

import os
import time
from typing import NamedTuple

from muxd.base.system import memory_file

# The limits on one image. They leave room for a photograph of 61 megapixels, and for the raw
# pixels of a 6K screen.
MAX_SIDE = 16_384
MAX_PIXELS = 64_000_000
MAX_BYTES = 128 << 20

# Parts are gathered up to this size, since each write is a system call.
_WRITTEN_AT_ONCE = 256 << 10

# The width and height of something, and its left, top, width and height, in pixels.
Pixels = tuple[int, int]
Box = tuple[int, int, int, int]


class BadImage(Exception):
    """An image is refused. `code` is the name that kitty's protocol has for the reason."""

    def __init__(self, reason: str, code: str = "EINVAL") -> None:
        super().__init__(reason)
        self.code = code


class Encoding(NamedTuple):
    """How to read an image's bytes. "other" is a JPEG, a GIF or the like.

    `is_compressed` is for raw pixels in zlib's format. `colors` is the registers that a sixel sets,
    and one that `fills` has asked for the background wherever it draws nothing.
    """

    format: str
    width: int
    height: int
    is_compressed: bool = False
    colors: int = 0
    fills: bool = False


class ImageFile:
    """It is appended to until `finish` gives it an encoding, and never changes after that.

    It owns its descriptor. Serials are in the order of age, also from one server to the next.
    """

    encoding: Encoding

    def __init__(self, fd: int | None = None, serial: int = 0) -> None:
        self.fd = -1  # for `__del__`, if no file can be made
        self.fd = memory_file("muxd-image") if fd is None else fd
        self.serial = serial or time.time_ns()
        self.size = os.fstat(self.fd).st_size
        self._unwritten = bytearray()

    def __del__(self) -> None:
        if self.fd >= 0:
            os.close(self.fd)

    def append(self, data: bytes) -> None:
        self.size += len(data)
        if self.size > MAX_BYTES:
            raise BadImage(f"it has over {MAX_BYTES >> 20} MiB of data", "EFBIG")
        self._unwritten += data
        if len(self._unwritten) >= _WRITTEN_AT_ONCE:
            self.flush()

    def flush(self) -> None:
        while self._unwritten:
            del self._unwritten[: os.write(self.fd, self._unwritten)]

    def finish(self, encoding: Encoding) -> "ImageFile":
        self.flush()
        self.encoding = encoding
        self.size = os.fstat(self.fd).st_size  # another process may have written it
        return self

    def read(self, start: int = 0, count: int | None = None) -> bytes:
        return os.pread(self.fd, self.size if count is None else count, start)


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise BadImage("it has no pixels")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise BadImage(
            f"it is {width}x{height}, and the most is {MAX_SIDE} pixels a side and "
            f"{MAX_PIXELS // 1_000_000} million in all",
            "EFBIG",
        )
