"""Works out which program a key was typed for, when the user had not yet seen the focus move.

Whenever the destination of a client's keys changes, the client is sent a token. It returns the last
one that it had with each key. Moves that the user's own keys made are no reason to treat a key
differently: whoever types `Ctrl-b c` and then `ls` means the new window, seen or not. Any other
move starts a new *period*, and keys from an earlier period belong where that one ended.
"""

import random
from typing import NamedTuple

from muxd.base.records import BadState, decode

# A client that has missed more moves than this has its keys judged by their token alone.
_MOST_PERIODS = 64


class Destination(NamedTuple):
    """A pane and its program's pid, or 0 if that has ended. A dialog or copy mode may cover it."""

    pane: str
    pid: int
    is_covered: bool


NOWHERE = Destination("", 0, False)


class FocusToken(NamedTuple):
    """What a client is told, and gives back. Its form is no part of the protocol."""

    period: int
    destination: Destination


class SightState(NamedTuple):
    """A `Sight` as it is saved. The last of its `periods` is the present one."""

    destination: Destination
    periods: tuple[tuple[int, Destination | None], ...]
    typed_at: FocusToken | None


class Sight:
    """What one client's user has seen of the focus. `typed_at` came with the keys being routed."""

    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        # Where each period's keys belong, oldest first. With None, they follow the focus.
        self._periods: dict[int, Destination | None] = {_new_period(): None}
        self.typed_at: FocusToken | None = None

    @property
    def token(self) -> FocusToken:
        return FocusToken(next(reversed(self._periods)), self._destination)

    def move(self, destination: Destination, by_the_user: bool) -> bool:
        """Returns whether there is a new token."""
        before = self._destination
        self._destination = destination
        if before != destination and not by_the_user:
            self.end_period(before)
        return before != destination

    def end_period(self, destination: Destination) -> None:
        """What the user types until they have seen the next token belongs to this destination."""
        oldest = list(self._periods.items())[: _MOST_PERIODS - 1]
        self._periods = {period: meant or destination for period, meant in oldest}
        self._periods[_new_period()] = None

    def keys_have(self, token: FocusToken | None) -> None:
        """The keys that follow came with this token, or from a client that gives none."""
        if token and token != self.typed_at:
            if token.period not in self._periods:  # the client had been forgotten
                self._periods = {token.period: token.destination} | self._periods
            while (oldest := next(iter(self._periods))) != token.period:
                del self._periods[oldest]
        self.typed_at = token

    @property
    def meant(self) -> Destination | None:
        """Where the keys being routed belong, unless that is where the focus is."""
        meant = self._periods.get(self.typed_at.period) if self.typed_at else None
        if meant == self._destination:
            self.follow_focus()
            return None
        return meant

    def follow_focus(self) -> None:
        """The keys being routed have chosen their own destination, which the rest of them share."""
        if self.typed_at and self.typed_at.period in self._periods:
            self._periods[self.typed_at.period] = None

    def state(self) -> SightState:
        return SightState(self._destination, tuple(self._periods.items()), self.typed_at)

    def inherit(self, state: SightState) -> None:
        self._destination = state.destination
        self.typed_at = state.typed_at
        self._periods = dict(state.periods) or self._periods


def token_from(sent: object) -> FocusToken | None:
    """A bad one counts as none."""
    try:
        return None if sent is None else decode(FocusToken, sent)
    except BadState:
        return None


def _new_period() -> int:
    """Random, since a counter would repeat on a server that has forgotten the client."""
    return random.getrandbits(48)
