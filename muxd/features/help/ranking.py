"""Puts the palette's entries in order of how well they suit some everyday words."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from muxproto.ui.listing import Choice

# People type whole questions. These words say nothing of what they want.
_FILLERS = """
    a an the this that my to of in on for and or i do how can want please current it is me make get
    each
"""
# What a word is worth if it is, or only starts, one of the entry's own words or keywords.
_OWN_WORD = 8
_KEYWORD = 7
_START_OF_OWN = 5
_START_OF_KEYWORD = 3


class Entry(NamedTuple):
    """A choice, and the words that find it. Its score is multiplied by its `weight`."""

    choice: Choice
    words: frozenset[str]
    keywords: frozenset[str]
    weight: float = 1.0


class Matches(NamedTuple):
    """The best first. They `are_partial` if none has all the words as they were typed."""

    choices: list[Choice]
    are_partial: bool = False


def words_of(text: str) -> frozenset[str]:
    """Without case or the s of a plural."""
    found = re.findall(r"\w+", text.casefold())
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in found)


def ranked(entries: Sequence[Entry], typed: str) -> Matches:
    """Those that have the most of the words. Of equally good ones, the earlier comes first."""
    wanted = words_of(typed)
    wanted = wanted - words_of(_FILLERS) or wanted
    if not wanted:  # punctuation, which may be a key
        choices = (each.choice for each in entries)
        return Matches([each for each in choices if each.remark.endswith(f" {typed.strip()}")])
    scores = [[_score(word, each) for each in entries] for word in wanted]
    is_guessed = not all(map(any, scores))
    for word, column in zip(wanted, scores, strict=True):
        if not any(column) and (meant := _corrected(word, entries)):
            column[:] = (_score(meant, each) for each in entries)
    rows = list(zip(*scores, strict=True))
    most = max((sum(map(bool, row)) for row in rows), default=0)
    found = [
        (-sum(row) * entries[at].weight, at)
        for at, row in enumerate(rows)
        if most and sum(map(bool, row)) == most
    ]
    return Matches(
        [entries[at].choice for _, at in sorted(found)], is_guessed or most < len(wanted)
    )


def _score(word: str, entry: Entry) -> int:
    if word in entry.words:
        return _OWN_WORD
    if word in entry.keywords:
        return _KEYWORD
    if any(each.startswith(word) for each in entry.words):
        return _START_OF_OWN
    return _START_OF_KEYWORD * any(each.startswith(word) for each in entry.keywords)


def _corrected(word: str, entries: Sequence[Entry]) -> str:
    """The word that a misspelt one most likely stands for, or nothing."""
    known = {each for entry in entries for each in (*entry.words, *entry.keywords)}
    near = [each for each in known if each[0] == word[0]]
    return next(iter(get_close_matches(word, near, 1, cutoff=0.75)), "")
