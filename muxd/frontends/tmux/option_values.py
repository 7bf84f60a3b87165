"""Checks an option's value as tmux does, and turns it into the form that is stored and back."""

import os
import re
from fnmatch import fnmatchcase

from muxd.formats.styles import COLOR_NAMES, check_style, color_name, color_named
from muxd.frontends.tmux import key_names
from muxd.process.launching import account_shell
from muxd.settings import Options
from muxproto.commands.option import Option, Value
from muxproto.commands.table.formats import BLANK_ROW, STATUS_FORMAT, STATUS_ROWS
from muxproto.wire.errors import Refused, UsageError

# An array's items are by their index.
Shown = str | dict[int, str]

_NOT_TEXT = ("switch", "key", "color", "colors", "command", "commands")
# The highest index in a list that muxd has too, since its gaps are stored as empty items.
_LAST_INDEX = 999
_FLAG_WORDS = dict.fromkeys(("1", "on", "yes"), "on") | dict.fromkeys(("0", "off", "no"), "off")
_NUMBERED = {
    str(number if number < 8 else number + 82): name.replace("-", "")
    for name, number in COLOR_NAMES.items()
    if number in range(16) and name not in ("default", "terminal")
}


def number(text: str, allowed: range, what: str) -> int:
    """Raises Refused in tmux's words, which go in place of the {} in `what`."""
    if not re.fullmatch(r"\s*[-+]?[0-9]{1,30}", text, re.ASCII):
        raise Refused(what.format("invalid"))
    if (value := int(text)) not in allowed:
        raise Refused(what.format("too small" if value < allowed[0] else "too large"))
    return value


def is_array(option: Option) -> bool:
    return isinstance(option.default, tuple)


def is_text(option: Option) -> bool:
    """Whether tmux takes any string for it, which it shows in quotes."""
    return isinstance(option.kind, str) and option.kind not in _NOT_TEXT


def separators(option: Option) -> str:
    """The characters at which a value that is given for a whole array is cut."""
    return {"commands": "", "array": ","}.get(str(option.kind), " ,")


def checked(option: Option, text: str | None, present: str) -> str:
    """The value as it will be shown. With no text, a flag or a choice is toggled."""
    is_flag = option.kind == "switch" and not option.tmux_words
    kind = ("off", "on") if is_flag else tuple(option.tmux_words) or option.kind
    if isinstance(kind, tuple) and (text is None or (is_flag and not text)):
        return {kind[0]: kind[1], kind[1]: kind[0]}.get(present, present)
    if text is None:
        raise Refused("empty value")
    if isinstance(kind, range):
        try:
            return str(number(text, kind, "value is {}"))
        except Refused as error:
            raise Refused(f"{error}: {text}") from None
    if is_flag:
        return _or_refuse(_FLAG_WORDS.get(text.lower()), f"bad value: {text}")
    if isinstance(kind, tuple):
        return _or_refuse(text if text in kind else None, f"unknown value: {text}")
    if kind == "key":
        key = "None" if text.lower() == "none" else key_names.canonical(text)
        return _or_refuse(key, f"bad key: {text}")
    if kind in ("color", "colors"):
        return _or_refuse(_colour(text.lower()), f"bad colour: {text}")
    _check_text(option, text)
    return text


def stored_values(option: Option, shown: Shown | None) -> dict[str, Value | None]:
    """What to store for a value that has been checked. None unsets the option."""
    if shown is None:
        return dict.fromkeys(next(iter(option.tmux_words.values()), [option.name]))
    if option.tmux_words:
        return dict(option.tmux_words[str(shown)])
    return {option.name: _stored(option, shown)}


def _stored(option: Option, shown: Shown) -> Value:
    if isinstance(shown, dict):
        return _stored_array(option, shown)
    if isinstance(option.kind, range):
        return int(shown)
    if option.kind == "switch":
        return shown == "on"
    if option.kind == "key" and option.help:
        return "" if shown == "None" else key_names.pressed(shown) or shown
    return shown


def _stored_array(option: Option, items: dict[int, str]) -> tuple[str, ...]:
    """muxd's own lists have no indexes, so a gap is filled with an item that does nothing."""
    if not option.help:
        return tuple(f"{index}={item}" for index, item in sorted(items.items()))
    if (last := max(items, default=-1)) > _LAST_INDEX:
        raise Refused(f"index is too large: {last}")
    if option.kind != "formats":
        return tuple(items.get(index, "") for index in range(last + 1))
    rows = [items.get(at) or BLANK_ROW for at in range(max(last + 1, len(STATUS_FORMAT)))]
    return ("" if rows[0] == STATUS_ROWS[0] else rows[0], *rows[1:])


def shown_value(option: Option, options: Options) -> Shown:
    """The value in tmux's form. `options` must have one for this option."""
    value = options[option.name]
    if option.tmux_words:
        return option.tmux_word(options)
    if isinstance(value, tuple) and not option.help:
        return {int(index): item for index, _, item in (each.partition("=") for each in value)}
    if isinstance(value, tuple) and option.kind == "formats":
        rows = (value[0] or STATUS_ROWS[0], *value[1:]) if value else STATUS_ROWS
        return {index: row for index, row in enumerate(rows) if row != BLANK_ROW}
    if isinstance(value, tuple):
        return {index: item for index, item in enumerate(value) if item}
    if isinstance(value, bool):
        return "on" if value else "off"
    if option.name == "backspace" and value == "BSpace":
        return "C-?"
    if option.kind == "key":
        return key_names.from_tables(str(value)) or "None"
    if option.name == "default_shell":
        return str(value) or usual_shell()
    return str(option.in_tmux if value == "auto" and option.choices else value)


def usual_shell() -> str:
    shell = os.environ.get("SHELL", "")
    is_usable = os.path.isabs(shell) and os.access(shell, os.X_OK)
    return shell if is_usable else os.fsdecode(account_shell())


def _or_refuse(value: str | None, problem: str) -> str:
    if value is None:
        raise Refused(problem)
    return value


def _colour(word: str) -> str | None:
    if word in (*_NUMBERED.values(), "default", "terminal") or word.isdigit():
        return _NUMBERED.get(word) if word.isdigit() else word
    return None if (found := color_named(word)) is None else color_name(found)


def _check_text(option: Option, text: str) -> None:
    if option.tmux == "default-shell" and not (text.startswith("/") and os.access(text, os.X_OK)):
        raise Refused(f"not a suitable shell: {text}")
    if option.tmux == "default-size" and not fnmatchcase(text, "[0-9]*x[0-9]*"):
        raise Refused(f"value is invalid: {text}")
    if option.kind == "style" and "#{" not in text:
        try:
            check_style(text)
        except UsageError:
            raise Refused(f"invalid style: {text}") from None
