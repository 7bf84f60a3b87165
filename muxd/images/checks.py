"""Finds out whether an image's data is what it claims to be, without decoding its pixels.

zlib lets other threads run, so a large image is checked in a thread.
"""

import re
import struct
import zlib
from collections.abc import Callable, Iterator

import pybase64

from muxd.base.image_file import MAX_BYTES, BadImage, Encoding, ImageFile, check_size
from muxd.images.store import new_file
from muxd.screen.steps import Steps, T, long_call

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
BYTES_A_PIXEL = {"rgb": 3, "rgba": 4}
# The signature and the first chunk, up to the kind of colour.
_PNG_HEADER = struct.Struct(">8s4x4sIIBB")
_AFTER_PADDING = re.compile(rb"(?<==)(?!=)")
_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
# Inflating this much takes less time than starting a thread.
_QUICK_BYTES = 64 << 10
_INFLATED_AT_ONCE = 1 << 20
# To inflate a photograph would take as long as to send it. So right checksums are enough for a PNG
# whose pixels take at least _PLAUSIBLE_BYTES, and at most _PLAUSIBLE_RATIO times its data.
_PLAUSIBLE_BYTES = 1 << 20
_PLAUSIBLE_RATIO = 16


class Base64Reader:
    """Decodes text that comes in parts. Some programs pad each part, and some cut it anywhere."""

    def __init__(self, file: ImageFile) -> None:
        self.file = file
        self._odd = b""

    def take(self, text: bytes) -> None:
        text = self._odd + text
        if b"\n" in text or b"\r" in text:
            text = text.translate(None, b"\r\n")
        whole = len(text) & ~3
        self._odd = text[whole:]
        text = text[:whole]
        try:
            for part in _AFTER_PADDING.split(text) if b"=" in text[:-2] else (text,):
                self.file.append(pybase64.b64decode(part, validate=True))
        except ValueError:
            raise BadImage("its data is not base64") from None

    def finish(self) -> ImageFile:
        self.take(b"=" * (-len(self._odd) % 4))
        self.file.flush()
        return self.file


def checked_pixels(file: ImageFile, encoding: Encoding) -> Steps[ImageFile]:
    size = encoding.width * encoding.height * BYTES_A_PIXEL[encoding.format]
    found = file.size
    if encoding.is_compressed:
        found = yield from _call(lambda: sum(map(len, _inflated(file.read(), size))), size + found)
    if found != size:
        raise BadImage(f"it has {found} bytes of pixels, where its size needs {size}", "ENODATA")
    return file.finish(encoding)


def decompressed(file: ImageFile) -> Steps[ImageFile]:
    plain = new_file()

    def inflate() -> None:
        for part in _inflated(file.read(), MAX_BYTES):
            plain.append(part)
        plain.flush()

    yield from _call(inflate, MAX_BYTES)
    return plain


def checked_png(file: ImageFile) -> Steps[ImageFile]:
    header = file.read(0, _PNG_HEADER.size).ljust(_PNG_HEADER.size, b"\0")
    signature, first_chunk, width, height, depth, kind = _PNG_HEADER.unpack(header)
    if (signature, first_chunk) != (PNG_SIGNATURE, b"IHDR") or kind not in _CHANNELS:
        raise BadImage("it is not a PNG", "EBADPNG")
    check_size(width, height)
    size = height * (1 + -(-width * min(depth, 16) * _CHANNELS[kind] // 8))

    def check() -> None:
        parts = list(_png_data(file.read()))
        if _PLAUSIBLE_BYTES <= size <= _PLAUSIBLE_RATIO * sum(map(len, parts)):
            return
        # Interlacing adds bytes to each row.
        if sum(map(len, _inflated(b"".join(parts), size + 8 * height))) < size:
            raise BadImage("its PNG has too few pixels", "EBADPNG")

    yield from _call(check, size + file.size)
    return file.finish(Encoding("png", width, height))


def _png_data(png: bytes) -> Iterator[memoryview]:
    at, whole = len(PNG_SIGNATURE), memoryview(png)
    while at + 12 <= len(png):
        end = at + 8 + int.from_bytes(png[at : at + 4])
        if zlib.crc32(whole[at + 4 : end]).to_bytes(4) != png[end : end + 4]:
            break
        if png.startswith(b"IEND", at + 4):
            return
        if png.startswith(b"IDAT", at + 4):
            yield whole[at + 8 : end]
        at = end + 4
    raise BadImage("its PNG is damaged or cut short", "EBADPNG")


def _inflated(data: bytes, most: int) -> Iterator[bytes]:
    inflater, whole = zlib.decompressobj(), memoryview(data)
    try:
        # In parts, since zlib copies the input that it has yet to use.
        for at in range(0, len(data), _INFLATED_AT_ONCE):
            rest: bytes | memoryview = whole[at : at + _INFLATED_AT_ONCE]
            while not inflater.eof and (part := inflater.decompress(rest, _INFLATED_AT_ONCE)):
                if (most := most - len(part)) < 0:
                    raise BadImage("it inflates to more data than it should have", "EFBIG")
                yield part
                rest = inflater.unconsumed_tail
    except zlib.error:
        raise BadImage("its compressed data is damaged") from None
    if not inflater.eof:
        raise BadImage("its compressed data is cut short", "ENODATA")


def _call(work: Callable[[], T], size: int) -> Steps[T]:
    if size <= _QUICK_BYTES:
        return work()
    return (yield from in_a_thread(work))


def in_a_thread(work: Callable[[], T]) -> Steps[T]:
    """Its failure is raised here. The first step is empty, which tells that the job takes time."""

    def attempt() -> T | Exception:
        try:
            return work()
        except (BadImage, OSError, MemoryError) as error:
            return error.with_traceback(None)

    yield None
    if isinstance(outcome := (yield from long_call(attempt)), Exception):
        try:
            raise outcome
        finally:
            del outcome  # its traceback has this frame, and the cycle would keep the image's file
    return outcome
