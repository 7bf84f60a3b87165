"""Bells, clipboard writes, notifications and the like that wait for one client's terminal."""

import re

from muxd.pane.pane import Pane
from muxd.pane.pieces import Piece
from muxd.screen.settings import undo
from muxd.view.client_terminal import ClientTerminal

_MOST_WAITING = 64
# Of these only the last matters: the bell, the clipboard, progress and the pointer's shape.
_REPLACEABLE = re.compile(rb"\a|\x1b\](?:52;|9;4\b|22;)")


class Effects:
    """The effects that wait for one terminal to have room, in order.

    For a terminal that is far behind, the oldest are dropped. Settings such as progress and the
    pointer's shape last until they are undone. `_set_by` has the pane that set each.
    """

    def __init__(self) -> None:
        self._waiting: list[bytes] = []
        self._set_by: dict[str, Pane] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, sequence: bytes) -> None:
        if kind := _REPLACEABLE.match(sequence):
            self._waiting = [each for each in self._waiting if not each.startswith(kind[0])]
        self._waiting = [*self._waiting[1 - _MOST_WAITING :], sequence]

    def pass_on(self, piece: Piece, pane: Pane, terminal: ClientTerminal) -> None:
        if piece.setting:
            terminal.touch([piece.setting])
            self._set_by[piece.setting] = pane
        self.add(piece.data)

    def end_unless_set_by(self, shown: list[Pane]) -> None:
        """Undo the settings of panes that are no longer shown, which could not undo them later."""
        for setting in [name for name, pane in self._set_by.items() if pane not in shown]:
            del self._set_by[setting]
            self.add(undo([setting], cols=0))

    def take(self) -> bytes:
        waiting = self._waiting
        self._waiting = []
        return b"".join(waiting)
