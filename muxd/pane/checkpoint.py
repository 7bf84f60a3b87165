"""A pane's screen as plain data, and the way back: a checkpoint, then the ring from there on."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.pane.ring import Ring
from muxd.screen.engine import Terminal
from muxd.screen.frozen import ALL
from muxd.screen.library import ENGINE, EngineError
from muxd.screen.repaint import input_modes
from muxd.screen.rewrites import MOUSE_PIXELS, SERVED_MODES
from muxd.screen.settings import Settings
from muxd.screen.steps import LongCall, Steps
from muxproto.modes import BASELINE

_SERVED_MODES = (*SERVED_MODES, MOUSE_PIXELS)
# Version 0.1.0 fails on a setting that it does not know, and a keeper may fall back to it. So
# these are saved under a key that it does not read.
_NEWER_SETTINGS = ("pointer", "protection")
_BOUNDARY = re.compile(rb"\n|\x1b[^\\]")
_REPLAY_BATCH = 64 << 10

Data = dict[str, Any]


class ForeignEngine(Exception):
    """The snapshot is another engine release's, and has no painted form beside it."""


def checkpoint(pane: Pane, resizes: Callable[[], int], portable: bool) -> Steps[Data]:
    """Of this moment. The painted form is slow to make, but any engine can read it."""
    screen, terminal = pane.screen, pane.screen.terminal
    terminal.reclaim()
    settings = dict(screen.settings.sequences)
    newer = {name: settings.pop(name) for name in _NEWER_SETTINGS if name in settings}
    data: Data = {
        "offset": pane.ring.end,
        "resizes": resizes(),
        "size": pane.size,
        "scrolled": screen.scrolled,
        "erased": (screen.erasures, screen.erased_up_to),
        "widest": screen.widest,
        "settings": settings,
        "newer_settings": newer,
        "engine": ENGINE,
        "painted": None,
    }
    frozen = screen.frozen(ALL) if portable else None

    def take() -> None:
        data["snapshot"] = terminal.snapshot()

    yield LongCall(terminal, take)
    if data["snapshot"] is None and frozen is None:
        return (yield from checkpoint(pane, resizes, portable=True))
    if frozen:
        history, rest = yield from frozen.painted(ALL)
        data["painted"] = b"".join(history) + rest
    return data


def packed(data: Data) -> Data:
    """As it is kept. Any thread may do this."""
    return data | {"snapshot": data["snapshot"] and zlib.compress(data["snapshot"], 1)}


def essentials(pane: Pane) -> Data:
    """What the ring cannot bring back. It is small, so it can be saved far more often."""
    terminal = pane.screen.terminal
    return {
        "modes": input_modes(terminal, pane.screen.settings),
        "served": [mode for mode in _SERVED_MODES if terminal.mode(mode)],
        "titles": list(pane.output.titles),
    }


@dataclass
class Opened:
    """A checkpoint, decoded. Without one, a pane starts from its first size at offset 0."""

    terminal: Terminal
    offset: int = 0
    resizes: int = 0
    scrolled: int = 0
    widest: int = 0
    settings: dict[str, bytes] | None = None
    erasures: int = 0
    erased_up_to: int = 0

    @classmethod
    def of(cls, data: Data) -> "Opened":
        terminal = None
        if data["engine"] == ENGINE and data["snapshot"]:
            *_, terminal = Terminal.decoding(zlib.decompress(data["snapshot"]), whole=True)
        elif data["painted"] is not None:
            terminal = Terminal.blank(*data["size"])
            terminal.limit_history(ALL)
            terminal.feed(data["painted"])
        if terminal is None:
            raise ForeignEngine if data["engine"] != ENGINE else EngineError("no snapshot")
        settings = data["settings"] | data.get("newer_settings", {})
        counts = data["offset"], data["resizes"], data["scrolled"], data["widest"]
        return cls(terminal, *counts, settings, *data.get("erased", ()))

    def pane(self, number: int, program: Program, ring: Ring, history: int) -> Pane:
        pane = Pane(number, program, ring, self.terminal, history, self.widest)
        pane.screen.scrolled, pane.screen.settings = self.scrolled, Settings(self.settings)
        pane.screen.erasures, pane.screen.erased_up_to = self.erasures, self.erased_up_to
        return pane


def catch_up(pane: Pane, opened: Opened, record: Data) -> bool:
    """Bring the screen from the checkpoint to the ring's end. Returns whether nothing was lost."""
    ring, offset = pane.ring, opened.offset
    exact = ring.start <= offset <= ring.end
    if not exact:
        pane.output.replay(b"\x1b[?1049l" + BASELINE + b"\x1b[=0u\r\n" + record.get("modes", b""))
        found = _BOUNDARY.search(ring.read(ring.start, min(ring.start + _REPLAY_BATCH, ring.end)))
        offset = ring.start + (found.start() if found and ring.start else 0)
    later = [size for serial, *size in record.get("sizes", []) if serial > opened.resizes]
    for until, *size in [*later, (ring.end,)]:
        if offset < (until := min(until, ring.end)):
            pane.output.replay(ring.read(offset, until))
            offset = until
        if size:
            pane.make_room(size[0])
            pane.screen.resize(*size)
    for mode in _SERVED_MODES:
        on = mode in record.get("served", ())
        if on != pane.screen.terminal.mode(mode):
            pane.screen.terminal.set_mode(mode, on)
    pane.output.titles.extend(record.get("titles", ()))
    return exact
