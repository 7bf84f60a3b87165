"""The start of each sixel that muxd sends. The server and the worker both write it."""


def header(width: int, height: int) -> bytes:
    """For square pixels, of which those that are not drawn stay as they are."""
    return b'\x1bP0;1q"1;1;%d;%d' % (width, height)
