"""The start of each sixel that muxd sends. The server and the worker both write it."""


def header(width: int, height: int, fills: bool = False) -> bytes:
    """For square pixels. Those that are not drawn stay as they are, unless it `fills` them."""
    return b'\x1bP0;%dq"1;1;%d;%d' % (not fills, width, height)
