"""A test picture, and the ways in which a program sends one."""

import base64
import io
import zlib

from PIL import Image

# Its quarters, in reading order. muxd draws nothing else in these colours.
COLORS = {
    "red": (240, 40, 100),
    "green": (120, 240, 60),
    "blue": (60, 100, 240),
    "yellow": (240, 180, 40),
}


def quarters(width, height):
    picture = Image.new("RGB", (width, height))
    for at, rgb in enumerate(COLORS.values()):
        left, top = at % 2 * (width // 2), at // 2 * (height // 2)
        picture.paste(rgb, (left, top, width, height))
    return picture


def plain(width, height, color):
    return Image.new("RGB", (width, height), COLORS[color])


def saved(picture, format="PNG", **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def command(keys, data=b""):
    """One of kitty's, in as many chunks as it needs."""
    text = base64.b64encode(data)
    chunks = [text[at : at + 4096] for at in range(0, len(text), 4096)] or [b""]
    first = keys.encode() + b","
    return b"".join(
        b"\x1b_G%sm=%d;%s\x1b\\" % (b"" if at else first, at < len(chunks) - 1, chunk)
        for at, chunk in enumerate(chunks)
    )


def as_kitty(picture, keys="a=T"):
    return command(f"{keys},f=100", saved(picture))


def as_pixels(picture, keys="a=T", compressed=False):
    keys += f",f={8 * len(picture.mode)},s={picture.width},v={picture.height}" + ",o=z" * compressed
    return command(keys, zlib.compress(picture.tobytes()) if compressed else picture.tobytes())


def as_iterm2(picture, arguments="", format="PNG"):
    data = base64.b64encode(saved(picture, format))
    return b"\x1b]1337;File=inline=1;%s:%s\a" % (arguments.encode(), data)


def as_sixel(picture):
    """The plainest encoding, with no repeats. It is slow, and so for small pictures."""
    pixels, (width, height) = picture.load(), picture.size
    colors = [rgb for _, rgb in picture.getcolors()]
    parts = [b'\x1bPq"1;1;%d;%d' % picture.size]
    for number, rgb in enumerate(colors):
        parts.append(b"#%d;2;%d;%d;%d" % (number, *(round(part / 2.55) for part in rgb)))
    for top in range(0, height, 6):
        rows = range(min(6, height - top))
        for number, rgb in enumerate(colors):
            columns = (sum((pixels[x, top + y] == rgb) << y for y in rows) for x in range(width))
            parts.append(b"#%d%s$" % (number, bytes(63 + bits for bits in columns)))
        parts.append(b"-")
    return b"".join(parts) + b"\x1b\\"


PROTOCOLS = {"kitty": as_kitty, "sixel": as_sixel, "iterm2": as_iterm2}


def passed_through(data):
    return b"\x1bPtmux;" + data.replace(b"\x1b", b"\x1b\x1b") + b"\x1b\\"
