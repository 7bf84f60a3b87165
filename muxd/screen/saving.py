"""A screen as a record that a new server can load, and the way back."""

from typing import NotRequired, TypedDict

from muxd.base import compression
from muxd.screen.engine import Terminal
from muxd.screen.frozen import ALL
from muxd.screen.grid import Grid
from muxd.screen.joining import feed_painted
from muxd.screen.library import ENGINE, EngineError
from muxd.screen.numbering import Anchor
from muxd.screen.screen import Screen
from muxd.screen.settings import Settings
from muxd.screen.steps import Steps

# What saving a screen can raise, for want of memory or descriptors.
SAVING_ERRORS = (OSError, MemoryError, EngineError)


class ForeignEngine(Exception):
    """The snapshot is another engine release's, and has no painted form beside it."""


class ScreenRecord(TypedDict):
    """A screen as the snapshot of one release of the engine, as escape sequences, or as both."""

    size: tuple[int, int]
    scrolled: int
    erased: NotRequired[tuple[int, int]]
    anchor: NotRequired[Anchor | None]
    widest: int
    settings: dict[str, bytes]
    engine: str
    snapshot: bytes | None
    painted: bytes | None


def record_of(screen: Screen, portable: bool) -> Steps[ScreenRecord]:
    """The screen as it is now. If `portable` it is also painted, which any engine can read."""
    record = ScreenRecord(
        size=screen.size,
        scrolled=screen.scrolled,
        erased=(screen.erasures, screen.erased_up_to),
        anchor=screen.anchor,
        widest=screen.widest,
        settings=dict(screen.settings.sequences),
        engine=ENGINE,
        snapshot=None,
        painted=None,
    )
    frozen = screen.frozen(ALL) if portable else None
    record["snapshot"] = yield from screen.snapshot()
    if frozen:
        history, rest = yield from frozen.painted(ALL)
        record["painted"] = b"".join(history) + rest
    return record


def as_output(screen: Screen, history: int) -> Steps[tuple[bytes, int]]:
    """See `FrozenScreen.as_output`. It also gives the number of the first line in that."""
    if not screen.alternate:
        screen.line_numbers()  # which brings the anchor within the copy
    frozen, scrolled, anchor = screen.frozen(history), screen.scrolled, screen.anchor
    painted = yield from frozen.as_output(history)
    copy = Grid((yield from frozen.terminal()), scrolled, None, anchor).primary()
    return painted, copy.line_numbers().line_at(max(copy.history - history, 0))


def compressed(record: ScreenRecord) -> ScreenRecord:
    """The record with its snapshot compressed. Any thread may do this."""
    kept = record.copy()
    kept["snapshot"] = record["snapshot"] and compression.compress(record["snapshot"])
    return kept


class LoadedScreen:
    """A compressed record, read into an engine. That is slow, so an upgrade does it beforehand."""

    def __init__(self, record: ScreenRecord) -> None:
        if record["engine"] == ENGINE and record["snapshot"]:
            snapshot = compression.decompress(record["snapshot"])
            *_, self._terminal = Terminal.decoding(snapshot, whole=True)
        elif record["painted"] is not None:
            self._terminal = Terminal.blank(*record["size"])
            self._terminal.limit_history(ALL)
            feed_painted(self._terminal, record["painted"])
        else:
            raise ForeignEngine if record["engine"] != ENGINE else EngineError("no snapshot")
        self._settings = Settings(record["settings"])
        self._scrolled = record["scrolled"]
        self._widest = record["widest"]
        self._erased = record.get("erased", (0, 0))
        self._anchor = record.get("anchor")

    def screen(self, history: int) -> Screen:
        """Makes the live screen. Call this only once."""
        screen = Screen(self._terminal, history, self._widest, self._settings)
        screen.scrolled = self._scrolled
        screen.erasures, screen.erased_up_to = self._erased
        screen.anchor = self._anchor
        return screen
