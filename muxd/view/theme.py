"""The colours of all that muxd draws, for each kind of terminal. Styles name them as variables."""

from collections.abc import Callable
from typing import Any

from muxd.formats.styles import color_name, color_of
from muxd.screen.answers import Appearance
from muxd.screen.style import DEFAULT, rgb_of
from muxproto.commands.option import AUTO

# By option: for a dark terminal, a light one, and the same two with only the basic colours.
# tests/view/test_theme.py checks the contrast of each pair that is drawn together.
PALETTE = {
    "accent": (114, 22, 2, 4),
    "accent_fg": (234, 231, 0, 15),
    "border": (242, 245, DEFAULT, DEFAULT),
    "message_fg": (234, 234, 0, 0),
    "message_bg": (221, 221, 3, 3),
    "status_fg": (252, 235, 7, 0),
    "status_bg": (236, 253, 0, 7),
    "display_panes_colour": (221, 94, 3, 5),
    "display_panes_active_colour": (114, 22, 2, 4),
    "clock_mode_colour": (114, 22, 2, 4),
}
_BACKGROUNDS = {"accent_fg": "accent", "message_fg": "message_bg", "status_fg": "status_bg"}
_DARK_TEXT = 234
_LIGHT_TEXT = 255
# Above this brightness, out of 255, dark text is easier to read than light text.
_BRIGHT = 125


def themed(
    name: str, option: Callable[[str], Any], appearance: Appearance | None, colors: int
) -> str:
    """The colour for an option that is `auto`. Text suits a background that the user has chosen."""
    if name in _BACKGROUNDS and (behind := option(_BACKGROUNDS[name])) != AUTO:
        if (color := color_of(behind)) == DEFAULT:
            return color_name(DEFAULT)
        red, green, blue = rgb_of(color).to_bytes(3)
        is_bright = 0.3 * red + 0.59 * green + 0.11 * blue > _BRIGHT
        return color_name(_DARK_TEXT if is_bright else _LIGHT_TEXT)
    chosen = option("theme")
    is_light = not (appearance or Appearance()).is_dark if chosen == AUTO else chosen == "light"
    return color_name(PALETTE[name][is_light + 2 * (0 < colors < 256)])
