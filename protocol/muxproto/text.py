"""Keeps text from outside (titles, names, paths) from acting on a terminal or a log."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

# Two swapped letters in a word of four pass, and 'import' for 'format' does not.
_LEAST_LIKENESS = 0.72
_ESCAPES = {
    **{code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))},
    # Line separators and the controls that reorder what follows them.
    **{code: f"\\u{code:04x}" for code in (*range(0x2028, 0x202F), *range(0x2066, 0x206A))},
}


def printable(text: str | bytes) -> str:
    """The text on one line, with control characters spelled out."""
    if isinstance(text, bytes):
        text = text.decode(errors="backslashreplace")
    return text.translate(_ESCAPES).encode(errors="backslashreplace").decode()


def quoted(text: str | bytes) -> str:
    """The text for use inside an error message: printable, short and in quotes."""
    return f"'{printable(text[:140])}{'…' if len(text) > 140 else ''}'"


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is a likely slip for, or the start of."""
    from difflib import get_close_matches

    word, spellings = word[:60].lower(), {choice.lower(): choice for choice in choices}
    found = get_close_matches(word, spellings, n=1, cutoff=_LEAST_LIKENESS)
    begun = [each for each in spellings if each.startswith(word) and len(word.lstrip("-")) > 1]
    return spellings[(found or begun)[0]] if found or len(begun) == 1 else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """That question and a space, for inside an error message, or nothing if no choice is near."""
    meant = nearest(word, choices)
    return "" if meant is None else f"did you mean {quoted(meant)}? "


def width(text: str) -> int:
    """How many terminal columns printable text takes."""
    return len(text) if text.isascii() else sum(columns for _, columns in clusters(text))


def width_by_code_point(text: str) -> int:
    """The same in a terminal that joins no emoji."""
    from unicodedata import category, east_asian_width

    spacing = (c for c in text if category(c) not in ("Mn", "Me", "Cf"))
    # Hangul's vowels and finals join the consonant before them.
    visible = (c for c in spacing if not ("\u1160" <= c <= "\u11ff" or "\ud7b0" <= c <= "\ud7ff"))
    return sum(2 if east_asian_width(c) in "WF" else 1 for c in visible)


def may_join(character: str) -> bool:
    """Whether it may become part of the cell before it, and leave that cell's width as it is."""
    return character >= "\u0900" or not width_by_code_point(character)


def clusters(text: str) -> Iterator[tuple[str, int]]:
    """Each character with its marks, or each whole emoji, and the columns that it takes."""
    cluster, columns = "", 0
    for character in text:
        own = width_by_code_point(character)
        if cluster and _makes_one_emoji(cluster, character):
            cluster, columns = cluster + character, 2
        elif cluster and not own:
            cluster += character
        else:
            if cluster:
                yield cluster, columns
            cluster, columns = character, own
    if cluster:
        yield cluster, columns


def _makes_one_emoji(cluster: str, character: str) -> bool:
    from unicodedata import category

    if _is_flag_half(character):
        return len(cluster) == 1 and _is_flag_half(cluster)
    is_picture = category(cluster[0]) in ("So", "Cn")  # the second for one newer than this Python
    if character == "\ufe0f":
        return is_picture or cluster in "#*0123456789\u203c\u2049\u2139\u2194\u2934\u2935"
    is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    is_joined = cluster[-1] == "\u200d" and category(character) in ("So", "Sm", "Cn")
    return is_picture and (is_skin_tone or is_joined)


def _is_flag_half(character: str) -> bool:
    return "\U0001f1e6" <= character <= "\U0001f1ff"


def fitted(text: str, columns: int) -> str:
    """The text made printable, and cut to so many columns."""
    text = printable(text[: 4 * columns])
    if text.isascii():
        return text[:columns]
    kept = ""
    for cluster, needed in clusters(text):
        if (columns := columns - needed) < 0:
            break
        kept += cluster
    return kept


def shortened(text: str, columns: int) -> str:
    """Like `fitted`, with an ellipsis where something is cut off."""
    kept = fitted(text, max(columns, 0))
    return kept if kept == printable(text) or columns < 1 else f"{fitted(text, columns - 1)}…"


def date_and_time(unix_time: float | None) -> str:
    """In the local zone, to the minute. None is now."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(unix_time))


def duration(seconds: float) -> str:
    """In its largest whole unit, such as `3m`."""
    size, letter = unit_of(seconds)
    return f"{max(seconds, 0) // size:.0f}{letter}"


def exact_duration(seconds: float) -> str:
    """To two figures or so, such as `12ms`, `3.5s` or `4m12s`."""
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f}ms"
    if seconds < 60:
        return f"{seconds:.{int(seconds < 9.95)}f}s"
    size, letter = unit_of(seconds)
    smaller, its_letter = unit_of(size - 1)
    return f"{seconds // size:.0f}{letter}{seconds % size // smaller:02.0f}{its_letter}"


def unit_of(seconds: float) -> tuple[int, str]:
    units = ((86_400, "d"), (3600, "h"), (60, "m"))
    return next((unit for unit in units if seconds >= unit[0]), (1, "s"))
