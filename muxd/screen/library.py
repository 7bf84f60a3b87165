"""Loads the libghostty-vt that pyghostty bundles, and declares the part of it that muxd calls.

pyghostty's own bindings parse the whole C API at each import, which takes longer than all the
rest of the server's start. These take a few milliseconds: constants come from the library's own
description of itself, and a test compares the structures with that description.
"""

import ctypes as c
import importlib.util
import json
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any

# Snapshots are good only for the release that made them. It is the one pyproject.toml pins.
ENGINE = "pyghostty 0.1.3"


class EngineError(Exception):
    """The engine refused a call."""


class EngineBuffer(c.Structure):
    """A pointer and a length, as the engine returns a string."""

    _fields_ = [("ptr", c.c_void_p), ("len", c.c_size_t)]


class Point(c.Structure):
    """Also the layout of GhosttyTerminalScrollViewport, another tagged union passed by value."""

    _fields_ = [("tag", c.c_int), ("value", c.c_uint64), ("_rest", c.c_uint64)]


class Coordinate(c.Structure):
    """A column and a row, as the engine returns them."""

    _fields_ = [("x", c.c_uint16), ("y", c.c_uint32)]


class GridRef(c.Structure):
    """The engine's reference to one cell, which is good until the terminal next changes."""

    _fields_ = [("size", c.c_size_t), ("node", c.c_void_p), ("x", c.c_uint16), ("y", c.c_uint16)]


class EngineSelection(c.Structure):
    """A range of cells, from one reference to another."""

    _fields_ = [("size", c.c_size_t), ("start", GridRef), ("end", GridRef), ("rectangle", c.c_bool)]


class FormatterOptions(c.Structure):
    """How the engine's formatter should write a selection, and what `extra` state to add."""

    _fields_ = [
        ("size", c.c_size_t),
        ("emit", c.c_int),
        ("unwrap", c.c_bool),
        ("trim", c.c_bool),
        ("extra", c.c_size_t * 4),
        ("selection", c.POINTER(EngineSelection)),
    ]


class ModeConfig(c.Structure):
    """A mode's number and whether it is set, to ask the engine or to tell it."""

    _fields_ = [("mode", c.c_uint16), ("value", c.c_bool)]


WriteFunction = c.CFUNCTYPE(c.c_bool, c.c_void_p, c.c_void_p, c.c_size_t)


class Writer(c.Structure):
    """The callback to which the engine passes a snapshot, piece by piece."""

    _fields_ = [("write", WriteFunction), ("userdata", c.c_void_p)]


ReadFunction = c.CFUNCTYPE(c.c_bool, c.c_void_p, c.c_void_p, c.c_size_t, c.POINTER(c.c_size_t))


class EngineReader(c.Structure):
    """The callback from which the engine takes a snapshot, as it needs more."""

    _fields_ = [("read", ReadFunction), ("userdata", c.c_void_p)]


_TYPES: dict[str, Any] = {
    "p": c.c_void_p,
    "i": c.c_int,
    "z": c.c_size_t,
    "h": c.c_uint16,
    "u": c.c_uint32,
    "q": c.c_uint64,
    "b": c.c_bool,
    "s": c.c_char_p,
    "v": None,
    "P": Point,
    "W": Writer,
    "R": EngineReader,
    "F": FormatterOptions,
}
# Each signature is its result, then its parameters. An `e` result raises unless it is success.
_FUNCTIONS = {
    "type_json": "s",
    "unicode_grapheme_width": "z szp",
    "terminal_new": "e pphh",
    "terminal_free": "v p",
    "terminal_resize": "e phhuu",
    "terminal_set": "e pip",
    "terminal_get": "e pip",
    "terminal_vt_write": "v psz",
    "terminal_scroll_viewport": "v pP",
    "terminal_compress": "e pip",
    "terminal_grid_ref": "e pPp",
    "terminal_grid_ref_track": "e pPp",
    "formatter_terminal_new": "e pppF",
    "formatter_format_alloc": "e pppp",
    "formatter_free": "v p",
    "free": "v ppz",
    "tracked_grid_ref_free": "v p",
    "tracked_grid_ref_point": "i pip",
    "tracked_grid_ref_set": "e ppP",
    "grid_ref_hyperlink_uri": "i ppzp",
    "grid_ref_row": "e pp",
    "grid_ref_cell": "e pp",
    "row_get": "i qip",
    "cell_get": "i qip",
    "render_state_new": "e pp",
    "render_state_free": "v p",
    "render_state_update": "e pp",
    "render_state_clean": "e p",
    "render_state_get": "e pip",
    "render_state_row_iterator_new": "e pp",
    "render_state_row_iterator_next": "b p",
    "render_state_row_iterator_next_dirty": "b pp",
    "render_state_row_get": "i pip",
    "render_state_row_cells_new": "e pp",
    "render_state_row_cells_select": "i ph",
    "render_state_row_cells_get": "i pip",
    "key_encoder_new": "e pp",
    "key_encoder_setopt_from_terminal": "v pp",
    "key_encoder_encode": "e ppszp",
    "key_event_new": "e pp",
    "key_event_set_action": "v pi",
    "key_event_set_key": "v pi",
    "key_event_set_mods": "v ph",
    "key_event_set_consumed_mods": "v ph",
    "key_event_set_utf8": "v psz",
    "key_event_set_unshifted_codepoint": "v pu",
    "snapshot_encode": "i pW",
    "snapshot_encode_alloc": "i pppp",
    "snapshot_decoder_new_buf": "e ppsz",
    "snapshot_decoder_new": "e ppR",
    "snapshot_decoder_get": "i pip",
    "snapshot_decoder_ready": "e pp",
    "snapshot_decoder_next": "i p",
    "snapshot_decoder_free": "v p",
}


def _check(result: int, function: Any, _: object) -> int:
    if result:
        if result == constants("Result")["OUT_OF_MEMORY"]:
            raise MemoryError
        raise EngineError(f"{function.__name__} failed with result {result}")
    return result


def _load() -> SimpleNamespace:
    package = importlib.util.find_spec("pyghostty")
    if package is None or package.origin is None:
        raise ImportError("pyghostty is not installed")
    suffix = "dylib" if sys.platform == "darwin" else "so"
    library = c.CDLL(str(Path(package.origin).parent / "_lib" / f"libghostty-vt.{suffix}"))
    functions = {}
    for name, signature in _FUNCTIONS.items():
        function = functions[name] = library[f"ghostty_{name}"]
        function.argtypes = [_TYPES[code] for code in signature[2:]]
        function.restype = _TYPES.get(signature[0], c.c_int)
        if signature[0] == "e":
            function.errcheck = _check  # type: ignore[assignment]
    return SimpleNamespace(**functions)


lib = _load()


def layouts() -> dict[str, Any]:
    """The library's description of its types."""
    types: dict[str, Any] = json.loads(lib.type_json())["types"]
    return types


_ENUMS = {name: about["values"] for name, about in layouts().items() if "values" in about}


def constants(enum: str) -> dict[str, int]:
    values: dict[str, int] = _ENUMS[f"Ghostty{enum}"]
    return values


def cluster_width(text: str) -> int | None:
    """The cells that the engine gives the text, if it joins all of it into one cluster."""
    cells = c.c_uint8()
    joined = lib.unicode_grapheme_width(text.encode("utf-32-le"), len(text), c.byref(cells))
    return cells.value if joined == len(text) else None


def created(constructor: Any, *args: object) -> c.c_void_p:
    """The handle from one of the `*_new(allocator, out, ...)` functions."""
    handle = c.c_void_p()
    constructor(None, c.byref(handle), *args)
    return handle
