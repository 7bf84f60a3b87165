"""The hand-declared bindings agree with what the library says about itself."""

import ctypes as c
import importlib.metadata
import struct
import tomllib
from pathlib import Path

import pytest

from muxd.screen import cells, engine, library, style
from muxd.screen.library import EngineError, constants

LAYOUTS = library.layouts()


def offsets(name):
    return {field: about["offset"] for field, about in LAYOUTS[f"Ghostty{name}"]["fields"].items()}


def test_the_engine_named_in_snapshots_is_the_one_pinned_and_installed():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    name, version = library.ENGINE.split()
    assert f"{name}=={version}" in project["dependencies"]
    assert importlib.metadata.version(name) == version


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (library.EngineBuffer, "String"),
        (library.EngineBuffer, "CellsView"),
        (library.Point, "Point"),
        (library.Point, "TerminalScrollViewport"),
        (library.Coordinate, "PointCoordinate"),
        (library.GridRef, "GridRef"),
        (library.EngineSelection, "Selection"),
        (library.FormatterOptions, "FormatterTerminalOptions"),
        (library.ModeConfig, "TerminalModeConfig"),
        (library.Writer, "Writer"),
        (library.EngineReader, "Reader"),
    ],
)
def test_structures(ours, theirs):
    layout = LAYOUTS[f"Ghostty{theirs}"]
    assert (c.sizeof(ours), c.alignment(ours)) == (layout["size"], layout["align"])
    assert {name: getattr(ours, name).offset for name in offsets(theirs)} == offsets(theirs)


def test_signatures_match_the_declarations_that_the_wheel_was_built_from():
    from pyghostty._ffi import ffi
    from pyghostty._ffi import lib as declared

    def shape(kind):
        if kind.kind == "void":
            return None
        return kind.kind in ("pointer", "function"), ffi.sizeof(kind)

    def our_shape(kind):
        return kind and (kind in (c.c_void_p, c.c_char_p), c.sizeof(kind))

    for name, ours in vars(library.lib).items():
        theirs = ffi.typeof(getattr(declared, f"ghostty_{name}"))
        assert [our_shape(kind) for kind in (ours.restype, *ours.argtypes)] == [
            shape(kind) for kind in (theirs.result, *theirs.args)
        ], name


def test_cell_bits():
    bits = LAYOUTS["GhosttyCell"]["bits"]
    found = {name: (field["lsb"], field["width"]) for name, field in bits.items()}
    assert LAYOUTS["GhosttyCell"]["size"] == 8
    assert found["content_tag"] == (0, 2)
    assert found["content"] == (cells.CONTENT, 24)
    assert found["style_id"] == (cells.STYLE_ID, 16)
    assert found["wide"] == (cells.WIDE, 2)
    assert found["hyperlink"] == (cells.LINK, 1)
    rgb = bits["content"]["arms"]["BG_COLOR_RGB"]["bits"]
    assert [rgb[part]["lsb"] for part in "rgb"] == [0, 8, 16]


@pytest.mark.parametrize(
    ("enum", "order"),
    [
        ("CellContentTag", "CODEPOINT CODEPOINT_GRAPHEME BG_COLOR_PALETTE BG_COLOR_RGB"),
        ("CellWide", "NARROW WIDE SPACER_TAIL SPACER_HEAD"),
        ("StyleColorTag", "NONE PALETTE RGB"),
    ],
)
def test_enumerations_used_as_numbers(enum, order):
    assert [constants(enum)[name] for name in order.split()] == list(range(len(order.split())))


def test_style_layout():
    at, colour = offsets("Style"), offsets("StyleColor")
    flags = {
        "bold": style.BOLD,
        "italic": style.ITALIC,
        "faint": style.FAINT,
        "blink": style.BLINK,
        "inverse": style.INVERSE,
        "invisible": style.INVISIBLE,
        "strikethrough": style.STRIKE,
        "overline": style.OVERLINE,
    }
    for name, flag in flags.items():
        raw = bytearray(LAYOUTS["GhosttyStyle"]["size"])
        raw[at[name]], raw[at["underline"]] = 1, 3
        for blue, field in enumerate(("fg_color", "bg_color", "underline_color")):
            struct.pack_into("i", raw, at[field] + colour["tag"], 2)
            struct.pack_into("3B", raw, at[field] + colour["value"], 1, 2, blue)
        base = style.RGB | 0x010200
        assert cells.style_from(bytes(raw)) == style.Style(base, base + 1, flag, 3, base + 2)


def test_device_attributes_fill_the_whole_structure():
    parts, primary = offsets("DeviceAttributes"), offsets("DeviceAttributesPrimary")
    assert len(engine.ATTRIBUTES) == LAYOUTS["GhosttyDeviceAttributes"]["size"]
    assert struct.unpack_from("2H", engine.ATTRIBUTES, primary["features"]) == (4, 22)
    assert struct.unpack_from("N", engine.ATTRIBUTES, primary["num_features"]) == (2,)
    assert struct.unpack_from("3H", engine.ATTRIBUTES, parts["secondary"]) == (1, 10, 0)


def test_a_refused_call_raises():
    with pytest.raises(EngineError, match="terminal_resize"):
        engine.Terminal.blank(10, 3).resize(0, 0)
