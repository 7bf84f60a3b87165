"""Sends a key's repeats and its release to where its press went, in the kitty keyboard protocol."""

from weakref import ReferenceType, ref

from muxd.input.actions import Action, Send
from muxd.pane.pane import Pane
from muxproto.ui.keys import Event

# More keys than anyone can hold down. A terminal that sends no releases would add to them for ever.
_MOST_KEYS_DOWN = 32


class Releases:
    """Remembers which panes were given the press of each key that one client holds down."""

    def __init__(self) -> None:
        self._pressed_in: dict[bytes, list[ReferenceType[Pane]]] = {}

    def pressed(self, event: Event, panes: list[Pane]) -> None:
        """With no panes, the press was muxd's own."""
        if event.button and not event.is_repeat:
            self._pressed_in.pop(event.button, None)
            self._pressed_in[event.button] = list(map(ref, panes))
            if len(self._pressed_in) > _MOST_KEYS_DOWN:
                del self._pressed_in[next(iter(self._pressed_in))]

    def began_in(self, event: Event, pane: Pane) -> bool:
        """Whether this key is a press, or repeats one that the pane was given."""
        known = self._pressed_in.get(event.button) if event.is_repeat else None
        return known is None or ref(pane) in known

    def take(self, event: Event, focused: list[Pane]) -> list[Action]:
        """For a repeat, a release, or a modifier's press. `focused` would be given a key now."""
        if not (event.is_release or event.is_repeat):
            panes = [pane for pane in focused if pane.screen.modes.reports_modifiers]
            self.pressed(event, panes)
            return [Send(pane, event.raw) for pane in panes]
        # A shifted symbol that came as text does not say which key it was on.
        known = self._pressed_in.get(event.button)
        if event.is_release:
            self._pressed_in.pop(event.button, None)
        panes = focused if known is None else [pane for each in known if (pane := each())]
        return [Send(pane, event.raw) for pane in panes if pane.screen.modes.reports_releases]
