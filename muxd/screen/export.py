"""Lines as documents, for `capture`. Each is written a batch of lines at a time."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from muxd.screen import style as styles
from muxd.screen.engine import Terminal
from muxd.screen.line import Line
from muxd.screen.style import DEFAULT, PLAIN, RGB, Style, rgb_of
from muxproto.text import printable

_FLAGS = ("bold", "italic", "faint", "blink", "inverse", "invisible", "strike", "overline")
_UNDERLINES = ("", "single", "double", "curly", "dotted", "dashed")
_CSS_UNDERLINES = ("", "solid", "double", "wavy", "dotted", "dashed")
_CSS_FLAGS = {
    styles.BOLD: "font-weight:bold",
    styles.ITALIC: "font-style:italic",
    styles.FAINT: "opacity:.6",
    styles.INVISIBLE: "color:transparent",
}
_FOREGROUND = "#e5e5e5"
_BACKGROUND = "#000000"
# Any other scheme, such as javascript:, could act when the page is opened.
_SAFE_LINKS = ("http://", "https://", "ftp://", "mailto:", "file://")

Batches = Iterable[list[Line]]


def document(format: str, batches: Batches, terminal: Terminal, join: bool) -> Iterator[str]:
    if format == "json":
        yield from _json(batches, terminal, join)
        return
    if format == "html":
        yield (
            f'<!DOCTYPE html>\n<meta charset="utf-8">\n<title>{_escaped(printable(terminal.title))}'
            f'</title>\n<pre style="color:{_FOREGROUND};background:{_BACKGROUND};padding:1em">\n'
        )
    write = _html if format == "html" else Line.text if format == "text" else Line.painted
    unfinished = False
    for lines in batches:
        parts = []
        for line in lines:
            written = write(line)
            unfinished = join and line.wrapped
            ends_plain = format == "text" or not line.runs or line.runs[-1][1] == PLAIN
            if not unfinished:
                written = (written.rstrip(" ") if ends_plain else written) + "\n"
            parts.append(written)
        yield "".join(parts)
    yield ("\n" if unfinished else "") + ("</pre>\n" if format == "html" else "")


def without_padding(text: str) -> str:
    return "\n".join([line.rstrip(" ") for line in text.split("\n")])


def _json(batches: Batches, terminal: Terminal, join: bool) -> Iterator[str]:
    x, y = terminal.cursor
    head = {
        "size": {"cols": terminal.cols, "rows": terminal.rows},
        "cursor": {"x": x, "y": y, "visible": terminal.mode(25)},
        "title": terminal.title,
        "alternate": terminal.alternate,
    }
    yield json.dumps(head)[:-1] + ', "rows": ['
    separator = "\n"
    joined: list[Line] = []
    for lines in batches:
        rows = []
        for line in lines:
            joined.append(line)
            if not (join and line.wrapped):
                rows.append(separator + json.dumps(_row(joined)))
                separator = ",\n"
                joined = []
        yield "".join(rows)
    yield (separator + json.dumps(_row(joined)) if joined else "") + "\n]}\n"


def _row(lines: list[Line]) -> dict[str, Any]:
    runs = [
        {"text": line.text(start, end), **described(style)}
        for line in lines
        for start, end, style in line.spans()
    ]
    text = "".join(line.text() for line in lines)
    wrapped = lines[-1].wrapped
    return {"text": text if wrapped else text.rstrip(" "), "wrapped": wrapped, "runs": runs}


@lru_cache(maxsize=4096)
def described(style: Style) -> dict[str, Any]:
    """What differs from the plain style. The result is shared, and must not be changed."""
    colors = {"fg": style.fg, "bg": style.bg, "underline_color": style.underline_color}
    found: dict[str, Any] = {
        name: _hex(color) if color & RGB else color
        for name, color in colors.items()
        if color != DEFAULT
    }
    found |= {name: True for bit, name in enumerate(_FLAGS) if style.flags >> bit & 1}
    extras = {"underline": _UNDERLINES[style.underline], "link": style.link}
    return found | {name: value for name, value in extras.items() if value}


def _html(line: Line) -> str:
    parts = []
    for start, end, style in line.spans():
        text = _escaped(line.text(start, end))
        if css := _css(style):
            text = f'<span style="{css}">{text}</span>'
        if style.link.lower().startswith(_SAFE_LINKS):
            text = f'<a href="{_escaped(style.link)}">{text}</a>'
        parts.append(text)
    return "".join(parts)


def _css(style: Style) -> str:
    fg, bg = _hex(style.fg), _hex(style.bg)
    if style.flags & styles.INVERSE:
        fg, bg = bg or _BACKGROUND, fg or _FOREGROUND
    lines = {"underline": style.underline, "line-through": style.flags & styles.STRIKE}
    lines["overline"] = style.flags & styles.OVERLINE
    decoration = [name for name, on in lines.items() if on]
    if style.underline:
        decoration += filter(None, [_CSS_UNDERLINES[style.underline], _hex(style.underline_color)])
    values = {"color": fg, "background": bg, "text-decoration": " ".join(decoration)}
    rules = [f"{name}:{value}" for name, value in values.items() if value]
    return ";".join(rules + [rule for flag, rule in _CSS_FLAGS.items() if style.flags & flag])


def _hex(color: int) -> str:
    return "" if color == DEFAULT else f"#{rgb_of(color):06x}"


def _escaped(text: str) -> str:
    from html import escape  # half a megabyte, which few servers need

    return escape(text)
