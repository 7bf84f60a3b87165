"""Gathers what a slice of a program's output has led to, until the pane announces it."""

from collections.abc import Iterator

from muxd.pane.events import (
    BellRang,
    ClipboardAsked,
    EffectSent,
    ImageRefused,
    ImagesChanged,
    NameAsked,
    Notified,
    Reported,
    TitleChanged,
)
from muxd.pane.notifications import Notifications
from muxd.pane.pieces import Piece, PieceKind
from muxd.pane.reports import CommandEnded, Report, read_report
from muxd.screen.screen import Screen


class News:
    """The `events` and `reports` of the pane with this id, in the order of their pieces."""

    def __init__(self, pane: str) -> None:
        self._pane = pane
        self._notifications = Notifications()
        self.events: list[object] = []
        self.reports: list[Report] = []

    def clear(self, screen: Screen) -> None:
        screen.happened.clear()
        self.events = []
        self.reports = []

    def all_events(self, screen: Screen) -> Iterator[object]:
        """Those of the screen, then those of the pieces, and the reports as one."""
        if "BELL" in screen.happened:
            yield BellRang(self._pane)
        if "TITLE_CHANGED" in screen.happened:
            yield TitleChanged(self._pane, screen.title)
        if "IMAGES_CHANGED" in screen.happened:
            yield ImagesChanged(self._pane)
        yield from self.events
        if self.reports:
            yield Reported(self._pane, self.reports)

    def note_refusals(self, untold: list[str]) -> None:
        while untold:
            self.events.append(ImageRefused(self._pane, untold.pop()))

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
