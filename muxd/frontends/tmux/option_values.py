"""Checks an option's value as tmux does, and turns it into muxd's own form and back."""

import os
import re
from fnmatch import fnmatchcase

from muxd.formats.styles import COLOR_NAMES, check_style, color_name, color_named
from muxd.frontends.tmux import key_names
from muxd.frontends.tmux.option_table import COLOUR, FLAG, KEY, STATUS_FORMAT, STYLE, Row
from muxd.settings import Value
from muxproto.commands.options import Option
from muxproto.wire.errors import Refused, UsageError

# An array's items are by their index.
Shown = str | dict[int, str]

_MOST_STATUS_ROWS = 5
_FLAG_WORDS = dict.fromkeys(("1", "on", "yes"), "on") | dict.fromkeys(("0", "off", "no"), "off")
_NUMBERED = {
    str(number if number < 8 else number + 82): name.replace("-", "")
    for name, number in COLOR_NAMES.items()
    if number in range(16) and name not in ("default", "terminal")
}
# muxd passes a terminal's keys on as they come, and those match no other kind of terminfo entry.
_XTERMS = ("xterm", "xterm-color", "xterm-16color", "xterm-256color", "xterm-direct")


def number(text: str, allowed: range, what: str) -> int:
    """Raises Refused, in tmux's words: `what`, and then the trouble."""
    if not re.fullmatch(r"\s*[-+]?[0-9]{1,30}", text, re.ASCII):
        raise Refused(what.format("invalid"))
    if (value := int(text)) not in allowed:
        raise Refused(what.format("too small" if value < allowed[0] else "too large"))
    return value


def checked(row: Row, text: str | None, present: str) -> str:
    """The value as it will be shown. With no text, a flag or a choice is toggled."""
    kind = ("off", "on") if row.kind == FLAG else row.kind
    if isinstance(kind, tuple) and (text is None or (row.kind == FLAG and not text)):
        return {kind[0]: kind[1], kind[1]: kind[0]}.get(present, present)
    if text is None:
        raise Refused("empty value")
    if isinstance(kind, range):
        try:
            return str(number(text, kind, "value is {}"))
        except Refused as error:
            raise Refused(f"{error}: {text}") from None
    if row.kind == FLAG:
        return _or_refuse(_FLAG_WORDS.get(text.lower()), f"bad value: {text}")
    if isinstance(kind, tuple):
        return _or_refuse(text if text in kind else None, f"unknown value: {text}")
    if kind == KEY:
        key = "None" if text.lower() == "none" else key_names.canonical(text)
        return _or_refuse(key, f"bad key: {text}")
    if kind == COLOUR:
        return _or_refuse(_colour(text.lower()), f"bad colour: {text}")
    _check_text(row, text)
    return text


def to_core(option: Option, shown: Shown) -> Value:
    """The nearest that muxd's own option can hold."""
    kind = option.kind
    if isinstance(shown, dict) and kind == "formats":
        # muxd draws tmux's usual first row by itself, and more quickly.
        rows = (shown.get(at, "") or "#[default]" for at in range(_MOST_STATUS_ROWS))
        return tuple(
            "" if row == STATUS_FORMAT[0] and not at else row for at, row in enumerate(rows)
        )
    if isinstance(shown, dict):
        return tuple(shown.values())
    if isinstance(kind, range):
        return min(max(int(shown), kind[0]), kind[-1])
    if isinstance(kind, tuple):
        return shown if shown in kind else "on" if "on" in kind else kind[0]
    if kind == "switch":
        return shown != "off"
    if kind == "key":
        return key_names.pressed(shown) or ""
    if kind == "color":
        return color_named(shown) or 0
    return "xterm-256color" if option.name == "terminal_type" and shown not in _XTERMS else shown


def from_core(row: Row, option: Option, value: Value) -> Shown:
    if value == () and option.kind == "formats":
        return dict(enumerate(STATUS_FORMAT))
    if isinstance(value, tuple):
        return dict(enumerate(value))
    if isinstance(value, bool):
        return "on" if value else "off"
    if option.kind == "color":
        return color_name(int(value))
    if option.kind == "key":
        return key_names.from_tables(str(value)) or "None"
    return str(row.default if value == "auto" and isinstance(row.kind, tuple) else value)


def to_kept(row: Row, shown: Shown) -> Value:
    """In the form that formats read."""
    if isinstance(shown, dict):
        return tuple(f"{index}={item}" for index, item in sorted(shown.items()))
    return shown == "on" if row.kind == FLAG else shown


def from_kept(value: Value) -> Shown:
    if isinstance(value, tuple):
        return {int(index): item for index, _, item in (each.partition("=") for each in value)}
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def _or_refuse(value: str | None, problem: str) -> str:
    if value is None:
        raise Refused(problem)
    return value


def _colour(word: str) -> str | None:
    if word in (*_NUMBERED.values(), "default", "terminal") or word.isdigit():
        return _NUMBERED.get(word) if word.isdigit() else word
    return None if (found := color_named(word)) is None else color_name(found)


def _check_text(row: Row, text: str) -> None:
    if row.name == "default-shell" and not (text.startswith("/") and os.access(text, os.X_OK)):
        raise Refused(f"not a suitable shell: {text}")
    if row.name == "default-size" and not fnmatchcase(text, "[0-9]*x[0-9]*"):
        raise Refused(f"value is invalid: {text}")
    if row.kind == STYLE and "#{" not in text:
        try:
            check_style(text)
        except UsageError:
            raise Refused(f"invalid style: {text}") from None
