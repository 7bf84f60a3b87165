"""The names by which the mouse is bound, which are tmux's: `MouseDown3Pane`, `M-WheelUpStatus`."""

import re

from muxd.input.mouse import NO_BUTTON, WHEEL_DOWN, WHEEL_UP, Mouse
from muxproto.text import did_you_mean, quoted
from muxproto.ui.keynames import ALT, CTRL, SHIFT, key_name, split_key
from muxproto.wire.errors import UsageError

_WITH_A_BUTTON = ("MouseDown", "MouseUp", "MouseDrag", "MouseDragEnd", "DoubleClick", "TripleClick")
_WHEELS = {WHEEL_UP: "WheelUp", WHEEL_DOWN: "WheelDown"}
_GESTURES = (*(each + button for each in _WITH_A_BUTTON for button in "123"), *_WHEELS.values())
_PLACES = ("Pane", "Border", "Status", "StatusLeft", "StatusRight", "StatusDefault")
_NAMES = {(each + place).lower(): each + place for each in _GESTURES for place in _PLACES}
_WRITTEN = re.compile(r"(.*[-+])?(\w*(?:mouse.|click|wheel)\w*)", re.IGNORECASE)
_CLICKS = {2: "DoubleClick", 3: "TripleClick"}


def parse_mouse_key(written: str) -> str:
    """The canonical name, or nothing if this is not meant for the mouse."""
    if (found := _WRITTEN.fullmatch(written)) is None:
        return ""
    if (name := _NAMES.get(found[2].lower())) is None:
        guess = did_you_mean(found[2], _NAMES.values())
        raise UsageError(
            f"unknown key {quoted(written)}: {guess}the mouse's keys are like MouseDown1Pane"
        )
    return key_name(name, split_key(f"{found[1] or ''}Up")[1])


def names_of(event: Mouse, place: str, clicks: int, dragged: bool) -> list[str]:
    """The keys that this report could be, the most particular first."""
    number = event.button + 1
    if event.button in _WHEELS:
        gestures = [_WHEELS[event.button]]
    elif event.button >= NO_BUTTON:
        gestures = []
    elif event.released:
        gestures = [f"MouseDragEnd{number}" if dragged else f"MouseUp{number}"]
    elif event.moved:
        gestures = [f"MouseDrag{number}"]
    else:
        gestures = [f"{_CLICKS.get(clicks, 'MouseDown')}{number}", f"MouseDown{number}"]
    modifiers = sum(bit for code, bit in ((4, SHIFT), (8, ALT), (16, CTRL)) if event.code & code)
    return [key_name(gesture + place, modifiers) for gesture in gestures]
