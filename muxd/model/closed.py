"""What is left of the panes that closed last, so that a script or a user can still read them."""

import os
import zlib
from typing import NamedTuple

from muxd.base.events import EventStream
from muxd.pane.pane import Pane
from muxd.pane.program import Program
from muxd.pane.ring import Ring, new_ring_file
from muxd.screen.screen import Screen
from muxd.screen.steps import at_once

MAX_CLOSED = 64
_OUTPUT_KEPT = 32 << 10
# A closed pane is saved in one message to the keeper. A larger screen is kept without its styles.
_MOST_PAINTED = 2 << 20


class ClosedPane(NamedTuple):
    """A pane's last screen as compressed escape sequences, and the output that ended at `end`."""

    number: int
    serial: int
    cols: int
    rows: int
    status: int | None
    painted: bytes
    end: int
    output: bytes
    session: str = ""

    def reopened(self) -> Pane:
        """A pane that has ended and belongs to no session, for one command to read."""
        screen = Screen.blank(self.cols, self.rows, history=0)
        with os.fdopen(new_ring_file(len(self.output) or 1), "rb") as file:
            ring = Ring(file.fileno())
        ring.end = self.end - len(self.output)
        ring.append(self.output)
        pane = Pane(self.number, Program(0, "", None, self.status), ring, screen, EventStream())
        screen.feed(zlib.decompress(self.painted))
        pane.close()
        return pane


class ClosedPanes:
    """The latest panes to close, by id. The registry owns this.

    For a few seconds after a restart, `lingering` holds the earlier server's panes whole, for the
    scripts that were following one and may come back only after it has closed.
    """

    def __init__(self) -> None:
        self.by_id: dict[str, ClosedPane] = {}
        self.lingering: dict[str, Pane] = {}

    def keep(self, pane: Pane, session: str) -> tuple[ClosedPane, ClosedPane | None]:
        """Returns what is kept of the pane, and what had to be dropped to make room."""
        ring, screen = pane.ring, pane.screen
        painted = at_once(pane.screen.frozen(0).painted(0))[1]
        if len(painted) > _MOST_PAINTED:
            painted = screen.text().replace("\n", "\r\n").encode()[-_MOST_PAINTED:]
        closed = ClosedPane(
            pane.number,
            serial=max((each.serial for each in self.by_id.values()), default=0) + 1,
            cols=screen.cols,
            rows=screen.rows,
            status=pane.program.status,
            painted=zlib.compress(painted, 1),
            end=ring.end,
            output=ring.read(max(ring.end - _OUTPUT_KEPT, ring.start), ring.end),
            session=session,
        )
        return closed, self.adopt(closed)

    def adopt(self, closed: ClosedPane) -> ClosedPane | None:
        """Returns what had to be dropped to make room."""
        self.by_id[f"%{closed.number}"] = closed
        if len(self.by_id) <= MAX_CLOSED:
            return None
        return self.by_id.pop(min(self.by_id, key=lambda id: self.by_id[id].serial))
