"""Gathers what a slice of a program's output has led to, until the pane announces it."""

from collections.abc import Iterator

from muxd.base.events import EventStream
from muxd.pane.command_log import LoggedCommand
from muxd.pane.directory import Directory
from muxd.pane.events import (
    BellRang,
    ClipboardAsked,
    CommandEnded,
    CommandStarted,
    EffectSent,
    ImageRefused,
    ImagesChanged,
    LogChanged,
    NameAsked,
    Notified,
    Reported,
    TitleChanged,
)
from muxd.pane.notifications import Notifications
from muxd.pane.pieces import Piece, PieceKind
from muxd.pane.reports import Ended, Report, Reset, Started, read_report
from muxd.screen.rewrites import FULL_RESET
from muxd.screen.screen import Screen


class News:
    """The `events` and `reports` of the pane with this id, in the order of their pieces."""

    def __init__(self, pane: str, stream: EventStream) -> None:
        self._pane = pane
        self._stream = stream
        self._notifications = Notifications()
        self.events: list[object] = []
        self.reports: list[Report] = []
        self.is_log_changed = False

    def announce(self, screen: Screen, directory: Directory) -> None:
        """Only between slices of output, since a subscriber may read or resize the screen."""
        if screen.happened or self.events or self.reports or self.is_log_changed:
            with self._stream.deferred():
                if "PWD_CHANGED" in screen.happened:
                    directory.reported()
                for event in self._all_events(screen):
                    self._stream.announce(event)
                self.clear(screen)

    def clear(self, screen: Screen) -> None:
        screen.happened.clear()
        self.events = []
        self.reports = []
        self.is_log_changed = False

    def _all_events(self, screen: Screen) -> Iterator[object]:
        """Those of the screen, then those of the pieces, and the reports as one."""
        if "BELL" in screen.happened:
            yield BellRang(self._pane)
        if "TITLE_CHANGED" in screen.happened:
            yield TitleChanged(self._pane, screen.title)
        if "IMAGES_CHANGED" in screen.happened:
            yield ImagesChanged(self._pane)
        if self.is_log_changed:
            yield LogChanged(self._pane)
        yield from self.events
        if self.reports:
            yield Reported(self._pane, self.reports)

    def note_refusals(self, untold: list[str]) -> None:
        while untold:
            self.events.append(ImageRefused(self._pane, untold.pop()))

    def note_command(self, command: LoggedCommand) -> None:
        about = self._pane, command.id, command.line or None, command.cwd
        if command.is_running:
            self.events.append(CommandStarted(*about))
        else:
            self.events.append(CommandEnded(*about, command.status, round(command.duration, 3)))
        self.reports.append(Started(command) if command.is_running else Ended(command))
        self.is_log_changed = True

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
        elif kind is PieceKind.STATUS or setting == "progress":
            if (report := read_report(data)) is not None:
                self.reports.append(report)
        elif kind is PieceKind.REWRITTEN and data == FULL_RESET:
            self.reports.append(Reset())
