"""Gives a client's paste to each pane as that pane's own modes ask, and leaves none open."""

from collections.abc import Iterable
from weakref import WeakKeyDictionary

from muxd.input.actions import Action, Send
from muxd.pane.pane import Pane
from muxproto.ui.keys import PASTE_END, PASTE_START, Event


class Pastes:
    """The paste that one client is making, which may come in many events."""

    def __init__(self) -> None:
        # The panes that are getting it, and whether each has been given the opening bracket.
        self._is_open_in: WeakKeyDictionary[Pane, bool] = WeakKeyDictionary()
        self._is_interrupted = False

    @property
    def open_in(self) -> tuple[str, ...]:
        panes = self._is_open_in
        return tuple(pane.id for pane in panes if panes[pane]) if panes else ()

    def inherit(self, open_in: Iterable[Pane]) -> None:
        self._is_open_in.update(dict.fromkeys(open_in, True))

    def part(self, event: Event, panes: list[Pane], is_direct: bool) -> list[Action]:
        """Send one part. In the direct view, a pane and the terminal share their modes."""
        sends: list[Action] = []
        for pane in panes:
            is_bracketed = was_open = self._is_open_in.get(pane, False)
            if pane not in self._is_open_in:
                is_as_sent = is_direct and len(panes) == 1 and event.raw == PASTE_START
                is_bracketed = is_as_sent or pane.screen.modes.brackets_pastes
                self._is_open_in[pane] = is_bracketed
            start = PASTE_START if is_bracketed and not was_open else b""
            end = PASTE_END if is_bracketed and event.ends_paste else b""
            sends.append(Send(pane, start + event.pasted + end))
        if event.ends_paste:
            left_out = (pane for pane in self._open_panes() if pane not in panes)
            sends += (Send(pane, PASTE_END) for pane in left_out)
            self._is_open_in.clear()
        return sends

    def interrupt(self, is_for_good: bool) -> None:
        """The client has gone. If it may come back, the paste ends only when others type."""
        self.resume()
        self._is_interrupted = True
        for pane in self._open_panes():
            pane.input.abandon_paste(at_once=is_for_good)

    def resume(self) -> None:
        """Where the paste was ended meanwhile, the rest of it is a new one."""
        for pane in self._open_panes() if self._is_interrupted else ():
            if not pane.input.reclaim_paste():
                del self._is_open_in[pane]
        self._is_interrupted = False

    def _open_panes(self) -> list[Pane]:
        return [pane for pane, is_open in self._is_open_in.items() if is_open]
