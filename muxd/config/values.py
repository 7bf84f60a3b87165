"""Reads each kind of value as people write it, or raises a UsageError that says what is valid."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable

from muxd.base.pattern import Pattern
from muxd.config.format_checks import check_format
from muxd.formats.inert import plain
from muxd.formats.shell import is_shell_line, shell_line
from muxd.formats.styles import COLOR_NAMES, color_name, color_named
from muxproto.commands.option import AUTO, Option, Value
from muxproto.commands.parsing import split_line
from muxproto.text import did_you_mean, quoted
from muxproto.ui.keynames import parse_key
from muxproto.wire.errors import LimitExceeded, UsageError

MAX_TEXT = 16 << 10
_LEAST_RING = 256 << 10
_MOST_RING = 256 << 20
_SIZE = re.compile(r"([0-9]{1,12}(?:\.[0-9]+)?)\s*(?:([kmg])(?:i?b)?|b?)")
_UNITS = {None: 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}
_SYNONYMS = {
    **dict.fromkeys(("true", "yes", "1"), "on"),
    **dict.fromkeys(("false", "no", "0"), "off"),
    "center": "centre",
}


def read_option(option: Option, value: object) -> Value:
    if isinstance(option.kind, tuple):
        return choice(option.kind, value)
    if isinstance(option.kind, range):
        return whole_number(option.kind, value)
    if option.kind == "color" and option.default == AUTO == str(value).strip().lower():
        return AUTO
    return _READERS[option.kind](value)


def text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise bad(value, "text in quotes")
    if len(value) > MAX_TEXT:
        raise LimitExceeded(f"the text is too long: at most {MAX_TEXT} characters")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise bad(value, "UTF-8") from None
    return value


def own_value(value: object) -> str:
    """As in a format, true is 1 and false is 0."""
    return str(int(value)) if isinstance(value, bool) else text(_written(value))


def format_text(value: object) -> str:
    check_format(written := text(value))
    return written


def formats(value: object) -> tuple[str, ...]:
    listed = split(value) if isinstance(value, str) else value
    if not isinstance(listed, list):
        raise bad(value, "a list of formats in quotes")
    return tuple(map(format_text, listed))


def patterns(value: object) -> tuple[str, ...]:
    """One string is one pattern, since it may hold spaces and backslashes. `set` takes no list."""
    listed = [value] * bool(value) if isinstance(value, str) else value
    if not isinstance(listed, list) or not all(listed):
        raise bad(value, "a list of regular expressions, such as ['\\[y/N\\]']")
    found = tuple(plain(text(each)) for each in listed)
    for each in found:
        Pattern(each)
    return found


def style(value: object) -> str:
    if "]" in (written := text(value)) and "#{" not in written:
        raise bad(value, 'words such as "fg=red,bold", without #[ and ]')
    check_format(f"#[{written}]")
    return written


def shell_command(value: object) -> str:
    return shlex.join(program(value)) if isinstance(value, list) else text(value)


def key(value: object) -> str:
    if not isinstance(value, str):
        raise bad(value, 'a key in quotes, such as "C-a"')
    return "" if value.lower() in ("", "none") else parse_key(plain(value.strip() or value))


def words(value: object, rule: str = 'a list, such as ["DISPLAY"]') -> tuple[str, ...]:
    found = split(value) if isinstance(value, str) else value
    if not isinstance(found, list) or not all(isinstance(w, str) and "\0" not in w for w in found):
        raise bad(value, rule)
    return tuple(
        (shell_line if is_shell_line(found[:at]) else plain)(text(word))
        for at, word in enumerate(found)
    )


def program(value: object) -> tuple[str, ...]:
    rule = 'a command, such as "zsh -l" or ["zsh", "-l"]'
    if (found := words(value, rule))[:1] == ("",):
        raise bad(value, rule)
    return (os.path.expanduser(found[0]), *found[1:]) if found else ()


def variable_name(written: str) -> str:
    if not written or "=" in written or not written.isprintable():
        raise UsageError(f"bad variable {quoted(written)}: use a name such as EDITOR")
    return written


def whole_number(allowed: range, value: object) -> int:
    if not (re.fullmatch(r"[0-9]{1,10}", _word(value)) and int(_word(value)) in allowed):
        raise bad(value, f"a whole number from {allowed[0]} to {allowed[-1]}")
    return int(_word(value))


def ring_size(value: object) -> int:
    match = _SIZE.fullmatch(_word(value))
    size = int(float(match[1]) * _UNITS[match[2]]) if match else 0
    if not _LEAST_RING <= size <= _MOST_RING:
        raise bad(value, 'a size from "256 KiB" to "256 MiB", or that many bytes')
    return size


def switch(value: object) -> bool:
    return choice(("on", "off"), value) == "on"


def choice(choices: tuple[str, ...], value: object) -> str:
    word = _word(value).replace("_", "-")
    if word not in choices and (word := _SYNONYMS.get(word, word)) not in choices:
        raise bad(value, "one of " + ", ".join(f'"{each}"' for each in choices), choices)
    return word


def color(value: object) -> str:
    if (found := color_named(word := _word(value))) is None:
        names = COLOR_NAMES if word[:1].isalpha() else ()
        raise bad(value, 'a name such as "green", a number from 0 to 255, or "#rrggbb"', names)
    return color_name(found)


def split(line: str) -> list[str]:
    # Copied from a web page, one looks like a space and yet joins two words.
    if "\N{NO-BREAK SPACE}" in line:
        raise UsageError("the command has a no-break space: type its spaces again")
    return split_line(line)


def bad(value: object, rule: str, choices: Iterable[str] = ()) -> UsageError:
    guess = did_you_mean(_word(value), choices) if isinstance(value, str) else ""
    advice = f"{guess}Use" if guess else "use"
    return UsageError(f"bad value {quoted(plain(_written(value)))}: {advice} {rule}")


def _written(value: object) -> str:
    try:
        return value if isinstance(value, str) else json.dumps(value, default=str)
    except ValueError:  # Python reads any length of hexadecimal, but will not print it
        raise UsageError("the number is too long") from None


def _word(value: object) -> str:
    return plain(_written(value)).strip().lower()


# By the `kind` of an option.
_READERS: dict[str, Callable[[object], Value]] = {
    "color": color,
    "format": format_text,
    "formats": formats,
    "key": key,
    "own": own_value,
    "patterns": patterns,
    "program": program,
    "shell line": shell_command,
    "size": ring_size,
    "style": style,
    "switch": switch,
    "text": text,
    "words": words,
}
