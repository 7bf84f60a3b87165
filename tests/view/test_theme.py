"""What muxd draws can be read on each kind of terminal."""

import pytest
from harness import wait_until_equal
from harness.desk import shell

from muxd.formats.styles import color_of
from muxd.screen.answers import Appearance
from muxd.screen.style import DEFAULT, TRUE_COLOR, rgb_of
from muxd.settings import DEFAULTS
from muxd.view.theme import themed

# Text, and what it is drawn on. None is the terminal's own background.
PAIRS = [
    ("accent_fg", "accent"),
    ("message_fg", "message_bg"),
    ("status_fg", "status_bg"),
    ("accent", "status_bg"),
    ("accent", None),
    ("display_panes_colour", None),
]


def contrast(*colors):
    """As WCAG defines it. 4.5 is its least for text, and 3 for lines."""

    def luminance(rgb):
        parts = (each / 255 for each in rgb.to_bytes(3))
        linear = (v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in parts)
        return sum(v * weight for v, weight in zip(linear, (0.2126, 0.7152, 0.0722), strict=True))

    darker, lighter = sorted(map(luminance, colors))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("colors", [TRUE_COLOR, 16])
@pytest.mark.parametrize("background", [0x000000, 0xFFFFFF])
def test_every_pair_has_enough_contrast(colors, background):
    appearance = Appearance(0xFFFFFF - background, background)

    def rgb(name, otherwise):
        color = color_of(themed(name, DEFAULTS.option, appearance, colors)) if name else DEFAULT
        assert color < colors
        return otherwise if color == DEFAULT else rgb_of(color)

    for text, behind in PAIRS:
        assert contrast(rgb(text, appearance.foreground), rgb(behind, background)) >= 4.5, text
    assert contrast(rgb("border", appearance.foreground), background) >= 3


@pytest.mark.parametrize("accent", ["yellow", "blue", "#ffc0cb", "colour22"])
def test_text_suits_an_accent_of_the_users(accent):
    option = (DEFAULTS.options | {"accent": accent}).get
    text = themed("accent_fg", option, None, TRUE_COLOR)
    assert contrast(rgb_of(color_of(text)), rgb_of(color_of(accent))) >= 4.5


@pytest.mark.any_server
def test_each_client_gets_the_colours_for_its_terminal(mux):
    dark = shell(mux)
    mux.run("set", "status", "on")
    light = shell(mux)

    def backgrounds():
        return [each.screen.cells()[-1][30].bg for each in (dark, light)]

    wait_until_equal(backgrounds, ["303030", "303030"])
    light.type("\x1b[?997;2n")
    wait_until_equal(backgrounds, ["303030", "dadada"])
    mux.run("set", "theme", "light")
    wait_until_equal(backgrounds, ["dadada", "dadada"])
