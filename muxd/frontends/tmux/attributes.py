"""Writes a line's styles as `capture-pane -e` does: only what changes, each part by itself."""

from functools import lru_cache

from muxd.screen.line import Line
from muxd.screen.style import PLAIN, Style, hyperlink, sgr

_RESETS = {"fg": "39", "bg": "49", "underline_color": "59"}


def with_attributes(line: Line) -> str:
    parts = list[str]()
    now = PLAIN
    for start, end, style in line.spans():
        parts += (change(now, style), line.text(start, end))
        now = style
    return "".join(parts) + change(now, PLAIN)


@lru_cache(maxsize=1024)
def change(old: Style, new: Style) -> str:
    """An attribute can be taken away only by a reset, which takes the colours with it."""
    resets = bool(old.flags & ~new.flags or (old.underline and not new.underline))
    link = hyperlink(new.link) if new.link != old.link else ""
    old = PLAIN if resets else old
    added = Style(
        flags=new.flags & ~old.flags, underline=new.underline * (new.underline != old.underline)
    )
    codes = [";".join(filter(None, ("0" if resets else "", _codes(added))))]
    for field, reset in _RESETS.items():
        if (color := getattr(new, field)) != getattr(old, field):
            codes.append(_codes(Style(**{field: color})) or reset)
    return "".join(f"\x1b[{each}m" for each in codes if each) + link


def _codes(style: Style) -> str:
    return sgr(style).rpartition("[")[2].removesuffix("m").removeprefix("0").removeprefix(";")
