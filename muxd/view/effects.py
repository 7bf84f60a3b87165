"""Bells, clipboard writes, notifications and the like that wait for one client's terminal."""

import re
from collections.abc import Callable

from muxd.model.objects import Client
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

    def __init__(self, terminal: ClientTerminal, client: Client) -> None:
        self._terminal = terminal
        self._client = client
        # Who is to hear whether the effects so far arrive, and where in the output those end.
        self._receipts: list[tuple[Callable[[bool], None], int | None]] = []
        self._waiting: list[bytes] = []
        self._set_by: dict[str, Pane] = {}

    def add(self, sequence: bytes) -> None:
        if kind := _REPLACEABLE.match(sequence):
            self._waiting = [each for each in self._waiting if not each.startswith(kind[0])]
        self._waiting = [*self._waiting[1 - _MOST_WAITING :], sequence]

    def pass_on(self, piece: Piece, pane: Pane) -> None:
        if self._client.only_watches:
            return  # what a program copies need not be on the screen
        if piece.setting:
            self._terminal.touch([piece.setting])
            self._set_by[piece.setting] = pane
        self.add(piece.data)

    def end_unless_set_by(self, shown: list[Pane]) -> None:
        """Undo the settings of panes that are no longer shown, which could not undo them later."""
        for setting in [name for name, pane in self._set_by.items() if pane not in shown]:
            del self._set_by[setting]
            self.add(undo([setting], cols=0))

    def send(self) -> None:
        """If the terminal has room."""
        pacer = self._terminal.pacer
        if self._waiting and pacer.room > 0:
            self._terminal.write(b"".join(self._waiting))
            self._waiting = []
            self._receipts = [(tell, end or pacer.total) for tell, end in self._receipts]

    def await_receipt(self, tell: Callable[[bool], None]) -> None:
        """`tell` is called once, with whether the terminal has taken the effects so far."""
        if self._waiting:
            self._receipts.append((tell, None))
        else:
            tell(True)

    def acknowledged(self) -> None:
        pacer = self._terminal.pacer
        while self._receipts and (end := self._receipts[0][1]):
            if end > pacer.total - pacer.in_flight:
                return
            self._receipts.pop(0)[0](True)

    def give_up(self) -> None:
        """The connection has ended."""
        while self._receipts:
            self._receipts.pop(0)[0](False)
