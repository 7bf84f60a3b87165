"""Turns stored images into Pillow's."""

import io
import warnings
import zlib

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from muxd.base.image_file import MAX_PIXELS, BadImage, Encoding, ImageFile, Pixels, check_size
from muxd.images.codecs import sixel

# Some of Pillow's other formats run programs, or name other files.
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
# Pictures are kept up to this many pixels, since an image is often drawn in several parts.
_CACHED_PIXELS = 16_000_000
_ON_ITS_SIDE = (5, 6, 7, 8)

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.simplefilter("ignore")
_cache: dict[int, Image.Image] = {}


def size_of(file: ImageFile) -> Pixels:
    """As it is shown, for a photograph that is stored on its side. This reads all of it."""
    picture = _opened(file)
    width, height = picture.size
    is_turned = picture.getexif().get(ExifTags.Base.Orientation) in _ON_ITS_SIDE
    picture.draft(None, (1, 1))
    picture.load()
    return (height, width) if is_turned else (width, height)


def decoded(file: ImageFile, serial: int, encoding: Encoding) -> Image.Image:
    """In RGB, or in RGBA if any of it is clear."""
    picture = _cache.pop(serial, None) or _decoded(file, encoding)
    while sum(each.width * each.height for each in _cache.values()) > _CACHED_PIXELS:
        del _cache[next(iter(_cache))]
    _cache[serial] = picture
    return picture


def is_opaque(picture: Image.Image) -> bool:
    return picture.mode == "RGB" or picture.getchannel("A").getextrema()[0] == 255


def _decoded(file: ImageFile, encoding: Encoding) -> Image.Image:
    format, width, height, is_compressed, *_ = encoding
    if format == "sixel":
        picture = sixel.decode(file.read(), width, height)
    elif format in ("rgb", "rgba"):
        pixels = zlib.decompress(file.read()) if is_compressed else file.read()
        picture = Image.frombytes(format.upper(), (width, height), pixels)
    else:
        picture = _opened(file)
        if format == "other":
            ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith("I;16"):  # converting would clip its values, and not scale them
            picture = picture.point(lambda value: value / 256)
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    return picture.convert("RGB") if picture.mode == "RGBA" and is_opaque(picture) else picture


def _opened(file: ImageFile) -> Image.Image:
    try:
        picture = Image.open(io.BytesIO(file.read()), formats=_FORMATS)
    except UnidentifiedImageError:
        raise BadImage(f"it is none of {', '.join(_FORMATS)}") from None
    except Image.DecompressionBombError:
        raise BadImage(f"it has over {MAX_PIXELS // 1_000_000} million pixels") from None
    check_size(*picture.size)
    return picture
