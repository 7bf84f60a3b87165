"""A terminal's size with its pixels, which `termios` has no calls for."""

import fcntl
import sys

# These are spelled out, since a launcher has no time to import `termios` and `struct`.
_GET, _SET = (0x5413, 0x5414) if sys.platform == "linux" else (0x40087468, 0x80087467)
_MOST = 0xFFFF
# No font is this large, so a terminal that says so is wrong.
_LARGEST_CELL = 512


def plausible_cell(width: int, height: int) -> tuple[int, int] | None:
    return (width, height) if 1 < min(width, height) <= max(width, height) < _LARGEST_CELL else None


def cell_of(fd: int) -> tuple[int, int] | None:
    """The pixels of one cell, if the terminal has them set."""
    try:
        rows, cols, width, height = memoryview(fcntl.ioctl(fd, _GET, bytes(8))).cast("H")
    except OSError:
        return None  # it has hung up
    return plausible_cell(width // cols, height // rows) if rows and cols else None


def set_window_size(fd: int, size: tuple[int, int], cell: tuple[int, int]) -> None:
    cols, rows = size
    fields = (rows, cols, min(cols * cell[0], _MOST), min(rows * cell[1], _MOST))
    fcntl.ioctl(fd, _SET, b"".join(field.to_bytes(2, sys.byteorder) for field in fields))
