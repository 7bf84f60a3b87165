"""Reads each kind of value as people write it, or raises a UsageError that says what would do."""

import json
import os
import re
from collections.abc import Iterable, Iterator

from muxd.screen.style import DEFAULT, RGB
from muxproto.commands import parse, split_line
from muxproto.errors import UsageError
from muxproto.keynames import parse_key
from muxproto.text import did_you_mean, nearest, quoted

_MOST_LINES = 1_000_000
_LEAST_RING, _MOST_RING = 256 << 10, 256 << 20
_SIZE = re.compile(r"([0-9]{1,12}(?:\.[0-9]+)?)\s*(?:([kmg])(?:i?b)?|b?)")
_UNITS = {None: 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}
_SWITCH_WORDS = {"true": "on", "yes": "on", "false": "off", "no": "off"}
_HUES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_COLOR_NAMES = {
    "default": DEFAULT,
    **{hue: index for index, hue in enumerate(_HUES)},
    **{f"bright-{hue}": index for index, hue in enumerate(_HUES, 8)},
}
# What the server might put in a binding, so that the line can be checked before it runs.
_PLACEHOLDERS = {"{session}": "main", "{window}": "main:0", "{pane}": "%0", "{window_name}": "sh"}
_BRACED = re.compile(r"(?<!\$)\{[\w-]+\}")


def key(value: object) -> str:
    if not isinstance(value, str):
        raise _bad(value, 'a key in quotes, such as "C-a"')
    return parse_key(value.strip() or value)


def program(value: object) -> tuple[str, ...]:
    words = _words(value) if isinstance(value, str) else value
    if (
        not isinstance(words, list)
        or not all(isinstance(word, str) and "\0" not in word for word in words)
        or words[:1] == [""]
    ):
        raise _bad(value, 'a command, such as "zsh -l" or ["zsh", "-l"]')
    return (os.path.expanduser(words[0]), *words[1:]) if words else ()


def lines(value: object) -> int:
    if type(value) is not int or not 0 <= value <= _MOST_LINES:
        raise _bad(value, f"a whole number from 0 to {_MOST_LINES}, without quotes")
    return value


def ring_size(value: object) -> int:
    match = _SIZE.fullmatch(_word(value))
    size = int(float(match[1]) * _UNITS[match[2]]) if match else 0
    if not _LEAST_RING <= size <= _MOST_RING:
        raise _bad(value, 'a size from "256 KiB" to "256 MiB", or that many bytes')
    return size


def switch(value: object) -> bool:
    return choice(("on", "off"), _SWITCH_WORDS.get(_word(value), value)) == "on"


def status(value: object) -> str:
    return choice(("auto", "on", "off"), _SWITCH_WORDS.get(_word(value), value))


def choice(choices: tuple[str, ...], value: object) -> str:
    if _word(value) not in choices:
        raise _bad(value, "one of " + ", ".join(f'"{word}"' for word in choices), choices)
    return _word(value)


def color(value: object) -> int:
    word = re.sub(r"^bright[-_ ]?", "bright-", _word(value))
    if word in _COLOR_NAMES:
        return _COLOR_NAMES[word]
    if re.fullmatch(r"#[0-9a-f]{6}", word):
        return RGB | int(word[1:], 16)
    index = re.fullmatch(r"(?:colou?r)?([0-9]{1,3})", word)  # tmux writes colour114
    if index and int(index[1]) <= 255:
        return int(index[1])
    names = _COLOR_NAMES if word[:1].isalpha() else ()
    raise _bad(value, 'a name such as "green", a number from 0 to 255, or "#rrggbb"', names)


def command_line(value: object) -> str:
    """The line that a key runs, which is empty if it is to run nothing."""
    if value is False:
        return ""
    if not isinstance(value, str):
        raise _bad(value, "a command in quotes, or false to unbind the key")
    if _word(value) in ("", "suspend"):
        return _word(value)
    parse([_PLACEHOLDERS.get(word, word) for word in _words(value)])
    return value.strip()


def doubts_about(line: str) -> Iterator[str]:
    """A warning for each word of a binding that looks like a placeholder, and is not filled in."""
    for word in _words(line):
        braced = _BRACED.search(word)
        if word in _PLACEHOLDERS or braced is None:
            continue
        if braced[0] == word:
            advice = did_you_mean(word, _PLACEHOLDERS) or f"use {', '.join(_PLACEHOLDERS)}"
            yield f"{quoted(word)} is no placeholder, and stays as it is: {advice.rstrip()}"
        elif nearest(braced[0], _PLACEHOLDERS):
            yield f"{quoted(word)} stays as it is: a placeholder must be a word by itself"


def _words(line: str) -> list[str]:
    # Copied from a web page, one looks like a space and yet joins two words.
    if "\N{NO-BREAK SPACE}" in line:
        raise UsageError("the command has a no-break space: type its spaces again")
    return split_line(line)


def _written(value: object) -> str:
    try:
        return value if isinstance(value, str) else json.dumps(value, default=str)
    except ValueError:  # Python reads any length of hexadecimal, but will not print it
        raise UsageError("the number is too long") from None


def _word(value: object) -> str:
    return _written(value).strip().lower()


def _bad(value: object, rule: str, choices: Iterable[str] = ()) -> UsageError:
    guess = did_you_mean(_word(value), choices) if isinstance(value, str) else ""
    advice = f"{guess}Use" if guess else "use"
    return UsageError(f"bad value {quoted(_written(value))}: {advice} {rule}")
