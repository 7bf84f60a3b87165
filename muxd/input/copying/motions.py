"""Where the cursor goes next. A motion with nowhere to go returns the spot that it was given."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from muxd.input.copying.text import Spot, Text
from muxd.screen.steps import Steps

Motion = Callable[[Text, Spot], Steps[Spot]]
# Sorts characters into kinds, in place of `Text.kind`.
Kind = Callable[[str], int]
_OPENING = "([{"
_CLOSING = ")]}"


def spaced_kind(character: str) -> int:
    return not character.isspace()


def word_edge(
    text: Text, spot: Spot, step: int, kind: Kind | None = None, rows: range | None = None
) -> Steps[Spot]:
    """The last character of the word at a spot, or with a step of -1 its first."""
    kind = kind or text.kind
    own = kind(text.character(spot))
    edge, _ = yield from text.run(spot, step, lambda c: c != "\n" and kind(c) == own, rows)
    return edge


def _next_word(text: Text, spot: Spot, kind: Kind | None = None) -> Steps[Spot]:
    end = spot if text.character(spot).isspace() else (yield from word_edge(text, spot, 1, kind))
    _, start = yield from text.run(end, 1, str.isspace)
    return start or end


def _far_end_of_word(text: Text, spot: Spot, step: int, kind: Kind | None = None) -> Steps[Spot]:
    _, near = yield from text.run(spot, step, str.isspace)
    return (yield from word_edge(text, near, step, kind)) if near else spot


def _past_word(text: Text, spot: Spot, kind: Kind | None = None) -> Steps[Spot]:
    inside: Spot | None = spot
    if text.character(spot).isspace():
        _, inside = yield from text.run(spot, 1, str.isspace)
    return text.end_of((yield from word_edge(text, inside, 1, kind))) if inside else spot


def line_start(text: Text, spot: Spot) -> Steps[Spot]:
    return Spot((yield from text.edge_row(spot.y, -1)), 0)


def past_line(text: Text, spot: Spot) -> Steps[Spot]:
    y = yield from text.edge_row(spot.y, 1)
    return Spot(y, text.length(y))


def _indentation(text: Text, spot: Spot) -> Steps[Spot]:
    start = yield from line_start(text, spot)
    first: Spot | None = start
    if text.character(start) == " ":
        _, first = yield from text.run(start, 1, lambda character: character == " ")
    return first if first and text.character(first) != "\n" else spot


def _paragraph(text: Text, spot: Spot, step: int) -> Steps[Spot]:
    y = spot.y
    for in_text in (False, True):
        while y + step in text.rows and bool(text.length(y)) == in_text:
            y += step
            yield None
    return Spot(y, text.length(y) if step > 0 else 0)


def _matching_bracket(text: Text, spot: Spot) -> Steps[Spot]:
    """From the bracket under the cursor, or else the next one on its line."""
    start: Spot | None = spot
    stops = _OPENING + _CLOSING + "\n"
    if text.character(spot) not in stops:
        _, start = yield from text.run(spot, 1, lambda character: character not in stops)
    if start is None or (bracket := text.character(start)) == "\n":
        return spot
    partner = (_CLOSING + _OPENING)[stops.index(bracket)]
    depth = 1

    def unmatched(character: str) -> bool:
        nonlocal depth
        depth += (character == bracket) - (character == partner)
        return depth > 0

    _, found = yield from text.run(start, 1 if bracket in _OPENING else -1, unmatched)
    return found or spot


def _bracket_beside(text: Text, spot: Spot, step: int) -> Steps[Spot]:
    """emacs's way: from a bracket at the cursor or beside it, or else on by a word."""
    brackets = _OPENING if step > 0 else _CLOSING
    for start in (spot, Spot(spot.y, max(spot.x + step, 0))):
        if text.character(start) in brackets:
            return (yield from _matching_bracket(text, start))

    def kind(character: str) -> int:
        return 0 if character.isspace() else 1 + (character in brackets)

    if step > 0:
        return (yield from _past_word(text, spot, kind))
    return (yield from _far_end_of_word(text, spot, step, kind))


class Jump(NamedTuple):
    """To a character on the same line, or with `short` to the one before it."""

    step: int
    short: bool
    target: str = ""

    def motion(self, text: Text, spot: Spot) -> Steps[Spot]:
        start, passed = spot, text.character(spot) if self.step > 0 else ""
        if self.short and passed != "\n":
            # Skipping the neighbour lets a repeat get past the target that it stopped at.
            start, passed = next(text.walk(spot, self.step), (spot, "\n"))
        if passed == "\n":
            return spot
        before, found = yield from text.run(
            start, self.step, lambda character: character not in (self.target, "\n")
        )
        if found is None or text.character(found) != self.target:
            return spot
        return before if self.short else found


MOTIONS: dict[str, Motion] = {
    "next-word": _next_word,
    "next-space": partial(_next_word, kind=spaced_kind),
    "word-end": partial(_far_end_of_word, step=1),
    "space-end": partial(_far_end_of_word, step=1, kind=spaced_kind),
    "previous-word": partial(_far_end_of_word, step=-1),
    "previous-space": partial(_far_end_of_word, step=-1, kind=spaced_kind),
    "past-word": _past_word,
    "past-space": partial(_past_word, kind=spaced_kind),
    "line-start": line_start,
    "line-end": past_line,
    "past-line": past_line,
    "indentation": _indentation,
}
# These can go far, so the view shows some of what lies beyond where they end.
LEAPS: dict[str, Motion] = {
    "next-paragraph": partial(_paragraph, step=1),
    "previous-paragraph": partial(_paragraph, step=-1),
    "matching-bracket": _matching_bracket,
    "next-bracket": partial(_bracket_beside, step=1),
    "previous-bracket": partial(_bracket_beside, step=-1),
}
JUMPS = {
    "jump-forward": Jump(1, short=False),
    "jump-backward": Jump(-1, short=False),
    "jump-to-forward": Jump(1, short=True),
    "jump-to-backward": Jump(-1, short=True),
}
