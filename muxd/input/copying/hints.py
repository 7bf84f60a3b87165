"""Labels the URLs, paths and hashes in view, so that typing a label picks one."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from muxd.input.copying.selection import Region
from muxd.input.copying.text import Spot, Text

# The home row first. There is no q, which leaves.
_LETTERS = "asdfjklghwertyuiopzxcvbnm"
# Each kind starts only at the edge of a word, which keeps the search linear.
_WORTH_COPYING = re.compile(
    r"""
    (?<![\w+])(?: [a-z][a-z+]{1,15}:// | git@ ) [^\s<>"'`]++            # a URL
    | (?<![\w.~@+/-]) [\w.~@+-]*+ (?:/[\w.~@+-]++|(?!))++ /? (?::\d++){0,2}  # a path, and a line
    | (?<![\w.-]) [\w-]++ (?:\.[a-zA-Z]\w*+|(?!))++ (?::\d++){1,2}  # a file and a line
    | \b [0-9a-f]{8} (?:-[0-9a-f]{4}){3} -[0-9a-f]{12} \b               # a UUID
    | \b (?=\d*+[a-f]) [0-9a-f]{7,128}+ \b                              # a hash
    | \b (?:\d{1,3}\.){3}\d{1,3} (?::\d++)? \b                          # an IPv4 address
    """,
    re.VERBOSE,
)


class Hint(NamedTuple):
    """One thing to copy, and where it is."""

    label: str
    text: str
    region: Region


def hints_in(text: Text, rows: range) -> list[Hint]:
    """The lowest get the easiest labels, and the same text gets the same label everywhere."""
    found = list(_found(text, rows))[::-1]
    distinct = dict.fromkeys(each for each, _ in found)
    letters = 1 if len(distinct) <= len(_LETTERS) else 2
    labels = dict(zip(distinct, map("".join, product(_LETTERS, repeat=letters)), strict=False))
    return [Hint(labels[each], each, region) for each, region in found if each in labels]


def _found(text: Text, rows: range) -> Iterator[tuple[str, Region]]:
    line, spots = "", list[Spot]()
    for y in rows:
        line += text.string(y, 0, text.length(y))
        spots += text.spots(y, text.length(y))
        if y == rows[-1] or not text.wraps(y):
            for match in _WORTH_COPYING.finditer(line):
                if word := _without_punctuation(match[0]):
                    last = spots[match.start() + len(word) - 1]
                    yield word, Region(spots[match.start()], text.end_of(last))
            line, spots = "", []


def _without_punctuation(word: str) -> str:
    """Leaves off what ends the sentence around it, but not a bracket that the word opened."""
    while word and (word[-1] in ".,;:!?" or _closes_nothing(word)):
        word = word[:-1]
    return word


def _closes_nothing(word: str) -> bool:
    opening = {")": "(", "]": "[", "}": "{"}.get(word[-1])
    return opening is not None and word.count(opening) < word.count(word[-1])
