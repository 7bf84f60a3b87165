"""Gathers what a slice of a program's output has led to, until the pane announces it."""

from muxd.pane.events import ClipboardAsked, EffectSent, NameAsked, Notified
from muxd.pane.notifications import Notifications
from muxd.pane.pieces import Piece, PieceKind
from muxd.pane.reports import CommandEnded, Report, read_report


class News:
    """The `events` and `reports` of the pane with this id, in the order of their pieces."""

    def __init__(self, pane: str) -> None:
        self._pane = pane
        self._notifications = Notifications()
        self.events: list[EffectSent | Notified | NameAsked | ClipboardAsked] = []
        self.reports: list[Report] = []

    def clear(self) -> None:
        self.events = []
        self.reports = []

    def note(self, piece: Piece) -> None:
        kind, data, setting, _ = piece
        if kind is PieceKind.WINDOW_NAME:
            self.events.append(NameAsked(self._pane, data.decode(errors="replace")))
        elif kind is PieceKind.CLIPBOARD_QUERY:
            self.events.append(ClipboardAsked(self._pane, data))
        elif kind is PieceKind.EFFECT and not setting:
            self.events.append(EffectSent(self._pane, data))
        elif kind is PieceKind.NOTIFICATION and (notification := self._notifications.read(data)):
            self.events.append(Notified(self._pane, *notification))
        elif kind in (PieceKind.STATUS, PieceKind.COMMAND_MARK) or setting == "progress":
            if (report := read_report(data)) is not None:
                self.reports.append(report)
        elif kind is PieceKind.RUN_BOUNDARY and (status := data.partition(b";")[2][:3]).isdigit():
            # The shell's own mark will give the status of muxd's script, and not of the command.
            self.reports.append(CommandEnded(int(status)))
