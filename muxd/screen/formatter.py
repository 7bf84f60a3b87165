"""Runs the engine's formatter over the cells between two places of a terminal."""

import ctypes as c

from muxd.screen import library
from muxd.screen.library import constants, created, lib

_FORMAT = constants("FormatterFormat")


def formatted(handle: c.c_void_p, area: library.EngineSelection, form: str, join: bool) -> str:
    """`form` is "PLAIN" or "VT". The marks that `tabs.py` leaves are still in the result."""
    options = library.FormatterOptions(
        c.sizeof(library.FormatterOptions), _FORMAT[form], join, selection=c.pointer(area)
    )
    formatter = created(lib.formatter_terminal_new, handle, options)
    data, size = c.c_void_p(), c.c_size_t()
    try:
        lib.formatter_format_alloc(formatter, None, c.byref(data), c.byref(size))
    finally:
        lib.formatter_free(formatter)
    text = c.string_at(data, size.value).decode(errors="replace") if size else ""
    lib.free(None, data, size)
    return text
