"""The names by which the mouse is bound, which are tmux's: `MouseDown3Pane`, `M-WheelUpStatus`."""

import re
from functools import cache

from muxd.input.mouse import WHEEL_DOWN, WHEEL_UP, Mouse
from muxproto.text import did_you_mean, quoted
from muxproto.ui.keynames import ALT, CTRL, SHIFT, key_name, split_key
from muxproto.wire.errors import UsageError

_WITH_A_BUTTON: tuple[str, ...] = ("MouseDown", "MouseUp", "MouseDrag", "MouseDragEnd")
_WITH_A_BUTTON += ("SecondClick", "DoubleClick", "TripleClick")
# The number in a key's name, by xterm's code for the button.
_NUMBERS = {0: 1, 1: 2, 2: 3, 66: 6, 67: 7, 128: 8, 129: 9, 130: 10, 131: 11}
_WHEELS = {WHEEL_UP: "WheelUp", WHEEL_DOWN: "WheelDown"}
_GESTURES = [f"{each}{number}" for each in _WITH_A_BUTTON for number in _NUMBERS.values()]
_GESTURES += ("MouseMove", *_WHEELS.values())
_PLACES = (
    "Pane",
    "Border",
    "Status",
    "StatusLeft",
    "StatusRight",
    "StatusDefault",
    "ScrollbarUp",
    "ScrollbarSlider",
    "ScrollbarDown",
)
_WRITTEN = re.compile(r"(.*[-+])?(\w*(?:mouse.|click|wheel)\w*)", re.IGNORECASE)
_CLICKS = {1: "MouseDown", 2: "SecondClick", 3: "TripleClick"}


@cache
def _names() -> dict[str, str]:
    return {(each + place).lower(): each + place for each in _GESTURES for place in _PLACES}


def parse_mouse_key(written: str) -> str:
    """The canonical name, or nothing if this is not meant for the mouse."""
    if (found := _WRITTEN.fullmatch(written)) is None:
        return ""
    if (name := _names().get(found[2].lower())) is None:
        guess = did_you_mean(found[2], _names().values())
        raise UsageError(
            f"unknown key {quoted(written)}: {guess}the mouse's keys are like MouseDown1Pane"
        )
    return key_name(name, split_key(f"{found[1] or ''}Up")[1])


def name_of(event: Mouse, place: str, dragged: bool, gesture: str = "") -> str:
    """The key that this report is. `gesture` stands in for the one of a press."""
    number = _NUMBERS.get(event.button)
    if event.button in _WHEELS or number is None:
        name = _WHEELS.get(event.button, "MouseMove")
    elif event.released:
        name = f"MouseDragEnd{number}" if dragged else f"MouseUp{number}"
    else:
        name = f"{'MouseDrag' if event.moved else gesture or _CLICKS[event.clicks]}{number}"
    modifiers = sum(bit for code, bit in ((4, SHIFT), (8, ALT), (16, CTRL)) if event.code & code)
    return key_name(name + place, modifiers)
