"""Colours and styles in tmux's words."""

import re
from collections.abc import Iterator
from functools import lru_cache

from muxd.formats.inert import plain
from muxd.formats.x11_colors import x11_color
from muxd.screen import style as styles
from muxd.screen.style import DEFAULT, PLAIN, RGB, Style
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import UsageError

_HUES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
COLOR_NAMES = {
    "default": DEFAULT,
    "terminal": DEFAULT,
    **{hue: index for index, hue in enumerate(_HUES)},
    **{f"bright-{hue}": index for index, hue in enumerate(_HUES, 8)},
}
_FLAGS = {
    "bold": styles.BOLD, "bright": styles.BOLD, "dim": styles.FAINT, "italics": styles.ITALIC,
    "blink": styles.BLINK, "reverse": styles.INVERSE, "hidden": styles.INVISIBLE,
    "strikethrough": styles.STRIKE, "overline": styles.OVERLINE,
}  # fmt: skip
_UNDERLINES = {
    f"{kind}underscore": number
    for number, kind in enumerate(("", "double-", "curly-", "dotted-", "dashed-"), 1)
}
_COLORED = {"fg": "fg", "bg": "bg", "us": "underline_color"}
# These say where text goes, and not how it looks. drawing.py acts on them.
_PLACING = (
    *("align", "noalign", "range", "norange", "push-default", "pop-default", "set-default"),
    *("fill", "list", "nolist", "width", "pad", "acs", "noacs", "noattr", "ignore", "noignore"),
)


def color_named(written: str) -> int | None:
    word = re.sub(r"^bright[-_ ]?", "bright-", written.strip().lower())
    if re.fullmatch(r"#[0-9a-f]{6}", word):
        return RGB | int(word[1:], 16)
    if index := re.fullmatch(r"(?:colou?r)?([0-9]{1,3})", word):
        return int(index[1]) if int(index[1]) <= 255 else None
    if word in COLOR_NAMES or (rgb := x11_color(word.replace(" ", ""))) is None:
        return COLOR_NAMES.get(word)
    return RGB | rgb


def color_of(value: str) -> int:
    """Of an option, whose value was checked when it was set."""
    return DEFAULT if (color := color_named(value)) is None else color


def color_name(color: int) -> str:
    if color == DEFAULT:
        return "default"
    return f"#{color ^ RGB:06x}" if color & RGB else f"colour{color}"


def check_style(text: str) -> None:
    """Raises UsageError at the first word that is not part of a style."""
    for name, value in style_words(text):
        _applied(PLAIN, PLAIN, name, value)


@lru_cache(maxsize=1024)
def restyled(style: Style, text: str, default: Style | None = None) -> Style:
    """As in tmux, a style with a mistake in it changes nothing."""
    changed = style
    try:
        for name, value in style_words(text):
            changed = _applied(changed, default or style, name, value)
    except UsageError:
        return style
    return changed


def style_words(text: str) -> Iterator[tuple[str, str]]:
    for word in text.replace(",", " ").split():
        names, is_pair, value = word.partition("=")
        for name in [names] if is_pair else names.split("|"):
            yield name.lower(), plain(value)


def _applied(style: Style, default: Style, name: str, value: str) -> Style:
    attribute, on = name.removeprefix("no"), not name.startswith("no")
    if name in _COLORED:
        if (color := color_named(value)) is None:
            guess = did_you_mean(value, COLOR_NAMES)
            raise UsageError(f"bad colour {quoted(value)}: {guess}use a name, 0 to 255 or #rrggbb")
        field = _COLORED[name]
        chosen = getattr(default, field) if value.lower() == "default" else color
        return style._replace(**{field: chosen})  # type: ignore[arg-type]
    if name == "default":
        return default
    if name == "none":
        return style._replace(flags=0, underline=0)
    if attribute in _FLAGS:
        flag = _FLAGS[attribute]
        return style._replace(flags=style.flags | flag if on else style.flags & ~flag)
    if attribute in _UNDERLINES:
        return style._replace(underline=_UNDERLINES[attribute] if on else 0)
    if name in _PLACING:
        return style
    guess = did_you_mean(name, [*_FLAGS, *_UNDERLINES, *_COLORED, "default"])
    raise UsageError(f"bad style {quoted(name)}: {guess}use words such as fg=red, bg=blue and bold")


def with_given_colors(style: Style, colors: str) -> Style:
    """As in tmux, a style that a command gives replaces an option's two colours, and no more."""
    given = restyled(PLAIN, colors, style) if colors else style
    return style._replace(fg=given.fg, bg=given.bg)
