"""A client's input, from offsets on the wire to panes and commands.

Events are taken strictly in order. While a key's command runs, later keys wait, so that what is
typed straight after `Ctrl-b c` lands in the new window.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

from muxd.keys.actions import Run, Send, Work
from muxd.keys.router import Router
from muxd.pump import Parcel
from muxproto import keys, prefix
from muxproto.errors import ProtocolError
from muxproto.messages import INPUT_CREDIT, Resumption


class Intake:
    """`typed` hears of each keystroke first. `start` begins a job, and later calls `resume`."""

    def __init__(
        self,
        router: Router,
        reader: prefix.PrefixReader,
        *,
        typed: Callable[[], None],
        start: Callable[[Run | Work], None],
        changed: Callable[[], None],
        acknowledge: Callable[[int], None],
        read_only: bool,
    ) -> None:
        self._router, self.reader, self._read_only = router, reader, read_only
        self._typed, self._start, self._changed = typed, start, changed
        self._send_acknowledgement = acknowledge
        self.received = self.acknowledged = 0
        # Where each piece of input starts that is queued for a pane and not yet written.
        self._unwritten: deque[int] = deque()
        self.paused = False

    @property
    def taken(self) -> int:
        return self.received - len(self.reader.decoder.held)

    def state(self) -> dict[str, Any]:
        return {
            "taken": self.taken,
            "pending": self.reader.pending,
            "pasted": self.reader.decoder.pasted,
        }

    def resume_from(self, was: Resumption, state: dict[str, Any] | None) -> None:
        """An upgrade tells how far the old server got. After a crash only the client knows."""
        self.received = self.acknowledged = was.input
        self.reader.pending = was.prefix_pending
        self.reader.decoder.pasted = was.paste_tail if was.pasting else None
        if state and state["taken"] >= was.input:
            self.received, self.reader.pending = state["taken"], state["pending"]
            self.reader.decoder.pasted = state["pasted"]

    def take(self, offset: int, data: bytes) -> None:
        if not 0 <= offset <= self.received:
            raise ProtocolError(f"input at offset {offset} leaves a gap after {self.received}")
        data = data[self.received - offset :]
        if self.received + len(data) - self.acknowledged > INPUT_CREDIT:
            raise ProtocolError("the client sent more input than its credit allows")
        start, self.received = self.received, self.received + len(data)
        if (
            data
            and not self.paused
            and self.reader.is_plain(data)
            and (pane := self._router.passes_text_to)
        ):
            self._typed()
            self._deliver([Send(pane, data)], start)
        else:
            self.reader.decoder.feed(data)
            self._route()

    def resume(self) -> None:
        self.paused = False
        self._route()

    def _route(self) -> None:
        router, reader = self._router, self.reader
        start, sends = self.taken, list[Send]()
        while not self.paused:
            watched = router.wants_each_key or reader.pending
            if (found := reader.take(each_key=watched, flush=True)) is None:
                break
            role, event = found
            if event.kind in (keys.KEY, keys.TEXT, keys.PASTE):
                self._typed()
            action = router.take(role, event)
            if watched or not isinstance(action, Send):
                self._changed()
            if isinstance(action, Send):
                same_pane = sends and sends[-1].pane is action.pane
                sends.append(
                    Send(action.pane, sends.pop().data + action.data) if same_pane else action
                )
                continue
            reader.claim(event)
            if action:
                self.paused = True
                self._start(action)
        self._deliver(sends, start)

    def _deliver(self, sends: list[Send], start: int) -> None:
        for pane, data in [] if self._read_only else sends:
            if parcel := pane.input.relay(data):
                self._await(parcel, start)
        self._acknowledge()

    def _await(self, parcel: Parcel, offset: int) -> None:
        def moved(_: int) -> None:
            if not parcel.rest:
                self._unwritten.remove(offset)
                self._acknowledge()

        self._unwritten.append(offset)
        parcel.moved = moved

    def _acknowledge(self) -> None:
        done = self._unwritten[0] if self._unwritten else self.taken
        if done > self.acknowledged:
            self.acknowledged = done
            self._send_acknowledgement(done)
