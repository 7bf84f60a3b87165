"""Scales images into one picture, and writes that in the form that a terminal takes."""

import base64
import io

from PIL import Image

from muxd.base.image_file import ImageFile, Pixels
from muxd.images.codecs import blocks, sixel
from muxd.images.codecs.decoding import decoded, is_opaque
from muxd.images.worker import Drawing, Layer

# A pixel with less alpha than this is left undrawn, where a format has no partly clear ones.
_CLEAR = 16
_SHOWS = [0] * _CLEAR + [255] * (256 - _CLEAR)


def drawn(drawing: Drawing, files: list[ImageFile]) -> tuple[bytes, bool]:
    """The bytes, and whether they are opaque: raw pixels all over, and others where layers are."""
    parts = _parts(drawing, files)
    picture = _composed(parts, drawing.size)
    if is_whole := is_opaque(picture):
        picture = picture.convert("RGB")
    if drawing.format == "pixels":
        return picture.tobytes(), is_whole
    hides = is_whole or all(is_opaque(part) for part, _ in parts)
    if drawing.format == "png":
        return _as_png(picture), hides
    if drawing.format == "iterm2":
        return _for_iterm2(picture, *drawing.cells), hides
    shows = None
    if not is_whole:
        shows = picture.getchannel("A").point(_SHOWS)
        background = Image.new("RGB", picture.size, tuple(drawing.background.to_bytes(3)))
        background.paste(picture, mask=picture)
        picture = background
    encode = sixel.encode if drawing.format == "sixel" else blocks.encode
    return encode(picture, shows, drawing.colors), hides


def _parts(drawing: Drawing, files: list[ImageFile]) -> list[tuple[Image.Image, Pixels]]:
    """From the top down, so that what an opaque layer hides is not decoded."""
    parts, hidden = [], set()
    for layer, file in reversed(list(zip(drawing.layers, files, strict=True))):
        if layer.target not in hidden and (found := _part_within(layer, file, drawing.size)):
            parts.append(found)
            if is_opaque(found[0]):
                hidden.add(layer.target)
    return parts


def _composed(parts: list[tuple[Image.Image, Pixels]], size: Pixels) -> Image.Image:
    if len(parts) == 1 and parts[0][0].size == size:
        return parts[0][0]
    canvas = Image.new("RGBA", size)
    for part, corner in reversed(parts):
        canvas.alpha_composite(part.convert("RGBA"), corner)
    return canvas


def _part_within(layer: Layer, file: ImageFile, size: Pixels) -> tuple[Image.Image, Pixels] | None:
    """What falls in the drawing, and where. Only that much is scaled."""
    (x, y, width, height), (left, top, wide, high) = layer.source, layer.target
    inner = max(left, 0), max(top, 0), min(left + wide, size[0]), min(top + high, size[1])
    if inner[0] >= inner[2] or inner[1] >= inner[3]:
        return None
    box = (
        x + (inner[0] - left) * width / wide,
        y + (inner[1] - top) * height / high,
        x + (inner[2] - left) * width / wide,
        y + (inner[3] - top) * height / high,
    )
    picture = decoded(file, layer.serial, layer.encoding)
    if (width, height) == (wide, high):
        return picture.crop(box), inner[:2]
    # A few pixels that are stretched far are meant as squares.
    is_stretched = wide >= 4 * width and high >= 4 * height
    method = Image.Resampling.NEAREST if is_stretched else Image.Resampling.HAMMING
    part_size = inner[2] - inner[0], inner[3] - inner[1]
    return picture.resize(part_size, method, box, reducing_gap=3), inner[:2]


def _as_png(picture: Image.Image) -> bytes:
    picture.save(png := io.BytesIO(), "PNG", compress_level=1)
    return png.getvalue()


def _for_iterm2(picture: Image.Image, cols: int, rows: int) -> bytes:
    png = _as_png(picture)
    arguments = b"inline=1;size=%d;width=%d;height=%d;preserveAspectRatio=0;doNotMoveCursor=1"
    return b"\x1b]1337;File=%s:%s\a" % (arguments % (len(png), cols, rows), base64.b64encode(png))
