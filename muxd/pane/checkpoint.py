"""Saves a pane's screen, and brings it back: first the checkpoint, then the ring from there on."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, NotRequired, TypedDict

from muxd.pane.pane import Pane
from muxd.screen.saving import LoadedScreen, ScreenRecord, compressed, record_of
from muxd.screen.steps import Steps
from muxproto.ui.modes import BASELINE

_BOUNDARY = re.compile(rb"\n|\x1b[^\\]")
_REPLAY_BATCH = 64 << 10


class Checkpoint(ScreenRecord):
    """A screen as it was at this `offset` in the ring, after the resize with this serial."""

    offset: int
    resizes: int


class SizeChange(NamedTuple):
    """A size that a pane took on at this offset in its ring. Serials count up."""

    serial: int
    offset: int
    cols: int
    rows: int


class Essentials(TypedDict):
    """What the ring cannot bring back. It is small, so it is saved far more often than a screen."""

    modes: bytes
    served: list[int]
    titles: list[str]
    cursor_on_primary: NotRequired[tuple[int, int] | None]
    history_on_primary: NotRequired[int | None]


class ReplayStep(NamedTuple):
    """Something to do at this offset of a replay, after the resize with this serial.

    It is told whether the screen is just as it was then.
    """

    offset: int
    resizes: int
    act: Callable[[bool], None]


class Opened(NamedTuple):
    """A checkpoint whose screen has been loaded."""

    loaded: LoadedScreen
    offset: int
    resizes: int

    @classmethod
    def of(cls, saved: Checkpoint) -> "Opened":
        return cls(LoadedScreen(saved), saved["offset"], saved["resizes"])


def checkpoint(pane: Pane, resizes: Callable[[], int], portable: bool) -> Steps[Checkpoint]:
    """The pane's screen as it is now, in a form that a new server can load."""
    yield from pane.screen.whole_history()
    offset, serial = pane.ring.end, resizes()
    record = yield from record_of(pane.screen, portable)
    if record["snapshot"] is None and not portable:
        return (yield from checkpoint(pane, resizes, portable=True))
    return {**record, "offset": offset, "resizes": serial}


def packed(saved: Checkpoint) -> Checkpoint:
    """The checkpoint with its snapshot compressed. Any thread may do this."""
    return {**compressed(saved), "offset": saved["offset"], "resizes": saved["resizes"]}


def essentials(pane: Pane) -> Essentials:
    screen = pane.screen
    return Essentials(
        modes=screen.modes.as_sequences(),
        served=screen.modes.outside_the_ring(),
        titles=list(pane.output.titles),
        cursor_on_primary=screen.cursor_on_primary,
        history_on_primary=screen.history_on_primary if screen.alternate else None,
    )


def catch_up(
    pane: Pane,
    offset: int,
    resizes: list[SizeChange],
    saved: Essentials,
    steps: Sequence[ReplayStep] = (),
) -> bool:
    """Replay the ring from `offset`, with the resizes since. Returns whether nothing was lost."""
    ring = pane.ring
    exact = ring.start <= offset <= ring.end
    # These come first, since the ring may hold a later switch to the alternate screen.
    pane.screen.cursor_on_primary = saved.get("cursor_on_primary")
    if pane.screen.alternate:
        pane.screen.history_on_primary = saved.get("history_on_primary")
    if not exact:
        for step in (each for each in steps if each.offset == offset):
            step.act(True)
        steps = [each for each in steps if each.offset != offset]
        pane.output.replay(b"\x1b[?1049l" + BASELINE + b"\x1b[=0u\r\n" + saved["modes"])
        found = _BOUNDARY.search(ring.read(ring.start, min(ring.start + _REPLAY_BATCH, ring.end)))
        offset = ring.start + (found.start() if found and ring.start else 0)
    stops: list[SizeChange | ReplayStep] = [*resizes, *steps]
    stops.sort(key=_order)
    for stop in (*stops, None):
        until = min(stop.offset, ring.end) if stop else ring.end
        if offset < until:
            pane.output.replay(ring.read(offset, until))
            offset = until
        if isinstance(stop, ReplayStep):
            stop.act(stop.offset == offset)
        elif stop:
            pane.make_room(stop.cols)
            pane.screen.resize(stop.cols, stop.rows)
    pane.screen.modes.restore_outside_the_ring(saved["served"])
    pane.output.titles.extend(saved["titles"])
    return exact


def _order(stop: SizeChange | ReplayStep) -> tuple[int, bool, int]:
    if isinstance(stop, ReplayStep):
        return stop.resizes, True, stop.offset
    return stop.serial, False, stop.offset
