"""What a format's modifiers do to text. Each keeps a program's text inert: see inert.py."""

import math
import operator
import re
import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache
from posixpath import basename, dirname

from muxd.base.pattern import Pattern
from muxd.formats.drawing import MARKUP, without_styles
from muxd.formats.inert import QUOTING_BACKSLASH, inert, plain
from muxd.formats.styles import color_named
from muxd.screen.style import DEFAULT, rgb_of
from muxproto.text import width
from muxproto.wire.errors import LimitExceeded

MAX_RESULT = 256 << 10
MAX_GLOB = 512
TOO_MUCH = f"the format gives too much text: at most {MAX_RESULT} characters"

COMPARE: dict[str, Callable[..., bool]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt,
    "<=": operator.le, ">=": operator.ge,
}  # fmt: skip
_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "m": math.fmod, "%": math.fmod, **COMPARE,
}  # fmt: skip
_SPECIAL_TO_A_SHELL = "|&;<>()$`\\\"'*?[# =%"
_STYLE_OR_CHARACTER = re.compile(f"{MARKUP.pattern}|.", re.DOTALL)
# What tmux takes the sixteen named colours to be.
_FIRST_COLORS = (
    *("000000", "800000", "008000", "808000", "000080", "800080", "008080", "c0c0c0"),
    *("808080", "ff0000", "00ff00", "ffff00", "0000ff", "ff00ff", "00ffff", "ffffff"),
)
_DAY = 24 * 60 * 60


def number(text: str, otherwise: int = 0) -> int:
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else otherwise


def matches(pattern: str, text: str, flags: str) -> bool:
    pattern, text = plain(pattern), plain(text)
    if "r" in flags:
        return bool(_regex(pattern, "i" in flags).every_match(text))
    if len(pattern) > MAX_GLOB:  # compiling one takes quadratic time
        raise LimitExceeded(f"the glob is too long: at most {MAX_GLOB} characters")
    pattern = pattern.replace("[^", "[!")
    if "i" in flags:
        pattern, text = pattern.lower(), text.lower()
    return fnmatchcase(text, pattern)


def calculated(left: str, right: str, sign: str = "", flags: str = "", places: str = "") -> str:
    """Nothing if either is not a number, or if there is no answer."""
    whole = "f" not in flags
    try:
        a, b = (float(plain(each) or 0) for each in (left, right))
        result = _ARITHMETIC[sign](int(a), int(b)) if whole else _ARITHMETIC[sign](a, b)
        digits = min(max(number(places, 0 if whole else 2), 0), 100)
        return f"{int(result) if whole else result:.{digits}f}"
    except (ValueError, KeyError, ArithmeticError):
        return ""


def character(text: str) -> str:
    return inert(chr(code)) if 32 <= (code := number(text)) < 127 else ""


def color_digits(text: str) -> str:
    color = color_named(plain(text))
    if color is None or color == DEFAULT:
        return ""
    return _FIRST_COLORS[color] if color < len(_FIRST_COLORS) else f"{rgb_of(color):06x}"


def repeated(text: str, times: int) -> str:
    if len(text) * times > MAX_RESULT:
        raise LimitExceeded(TOO_MUCH)
    return text * times


def _time(value: str, flags: str = "", layout: str = "", *_: str) -> str:
    if not 0 < (seconds := number(value)) < 1 << 40:
        return ""
    if "p" in flags:
        age = time.time() - seconds
        spans = ((_DAY, "%H:%M"), (28 * _DAY, "%a%d"), (365 * _DAY, "%d%b"), (math.inf, "%b%y"))
        layout = next(each for most, each in spans if age < most)
    elif "f" not in flags:
        return time.ctime(seconds)
    return time.strftime(layout.replace("\0", ""), time.localtime(seconds))


def _quoted(value: str, flags: str = "", *_: str) -> str:
    if "h" in flags or "e" in flags:
        return value.replace("#", "##")
    return "".join(
        QUOTING_BACKSLASH + inert(each) if plain(each) in _SPECIAL_TO_A_SHELL else each
        for each in value
    )


def _substituted(value: str, pattern: str = "", replacement: str = "", flags: str = "") -> str:
    """Matches against the plain text, but copies from `value`, so inert text stays inert."""
    parts, at, size = [], 0, 0
    pieces = re.split(r"\\(.)", replacement)
    for found in _regex(plain(pattern), "i" in flags).every_match(plain(value)) if pattern else ():
        parts.append(value[at : found.start()])
        for index, piece in enumerate(pieces):
            is_group = index % 2 and piece in "0123456789" and int(piece) <= found.re.groups
            parts.append(value[slice(*found.span(int(piece)))] if is_group else piece)
            if (size := size + len(parts[-1]) + 1) > MAX_RESULT:
                raise LimitExceeded(TOO_MUCH)
        at = found.end()
    return "".join(parts) + value[at:]


def _columns(value: str) -> int:
    return width(without_styles(value))


def trimmed(value: str, limit: str = "", marker: str = "", *_: str) -> str:
    """Styles take no room, and all of them are kept."""
    room = abs(most := number(limit))
    if not room or _columns(value) <= room:
        return value
    tokens = [found[0] for found in _STYLE_OR_CHARACTER.finditer(value)]
    kept = []
    for token in tokens if most > 0 else reversed(tokens):
        is_style = token.startswith("#[")
        room -= 0 if is_style else width(plain(token[0]))
        if is_style or room >= 0:
            kept.append(token)
    return "".join(kept) + marker if most > 0 else marker + "".join(reversed(kept))


def _padded(value: str, columns: str = "", *_: str) -> str:
    blanks = repeated(" ", abs(number(columns)) - _columns(value))
    return value + blanks if number(columns) > 0 else blanks + value


@lru_cache(maxsize=128)
def _regex(source: str, ignore_case: bool) -> Pattern:
    return Pattern(f"(?i){source}" if ignore_case else source)


# Each gets the value and then its arguments. `E` and `T` are the evaluator's own.
FILTERS: dict[str, Callable[..., str]] = {
    "t": _time,
    "b": lambda value: basename(value.rstrip("/")) or value[:1],
    "d": lambda value: dirname(value.rstrip("/") or value) or ("." if value else ""),
    "q": _quoted,
    "s": lambda value, *arguments: _substituted(value, *arguments[:3]),
    "=": trimmed,
    "p": _padded,
    "n": lambda value: str(len(plain(value).encode(errors="replace"))),
    "w": lambda value: str(_columns(value)),
}
