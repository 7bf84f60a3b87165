"""What a client's terminal can show, going by its environment and by what the config says of it."""

import re
from fnmatch import fnmatchcase

from muxd.model.objects import Client
from muxd.screen.answers import Appearance
from muxd.screen.style import TRUE_COLOR
from muxd.settings import Config

_TERMS_OF_16_COLORS = re.compile(rb"linux|ansi|vt\d+|xterm-color|rxvt|screen|.*-(?:8|16)color")
# No query finds out whether a terminal has these, so they go by its name.
_WITH_ITERM2_IMAGES = ("iTerm2", "WezTerm", "mintty", "Rio")
# Every terminal is sent these, since one that lacks any of them ignores it.
_ALWAYS_USED = """
    bpaste ccolour clipboard cstyle extkeys focus hyperlinks mouse osc7 overline strikethrough sync
    title usstyle
"""


def features_of(client: Client, colors: int, config: Config) -> tuple[str, ...]:
    """In tmux's words."""
    of_colors = ("256", "RGB") if colors == TRUE_COLOR else ("256",) if colors == 256 else ()
    of_images = ("sixel",) if _has_sixel(client, config) else ()
    return tuple(sorted((*of_colors, *of_images, *_ALWAYS_USED.split()), key=str.lower))


def colors_of(env: dict[bytes, bytes], config: Config) -> int:
    """True colour unless known otherwise: a missing COLORTERM proves nothing, as ssh drops it."""
    said = _described_as(env.get(b"TERM", b"").decode(errors="replace"), config)
    if said & {"RGB@", "Tc@"}:
        return 256
    if said & {"RGB", "Tc"}:
        return TRUE_COLOR
    if b"STY" in env:  # GNU screen hands on the COLORTERM of the terminal around it
        return 16 if env.get(b"TERM") == b"screen" and "256" not in said else 256
    if env.get(b"COLORTERM") in (b"truecolor", b"24bit"):
        return TRUE_COLOR
    if _TERMS_OF_16_COLORS.fullmatch(env.get(b"TERM", b"")):
        return 256 if "256" in said else 16
    is_screen = env.get(b"TERM", b"").startswith(b"screen") and b"TMUX" not in env
    return 256 if is_screen or env.get(b"TERM_PROGRAM") == b"Apple_Terminal" else TRUE_COLOR


def image_protocol_of(client: Client, config: Config) -> str:
    """A sixel is in pixels, so it needs the size of a cell as well."""
    chosen: str = config.option("image_protocol", client.session.options)
    known = client.appearance or Appearance()
    if chosen != "auto":
        return chosen
    if known.kitty_graphics:
        return "kitty"
    if known.cell and _has_sixel(client, config):
        return "sixel"
    return "iterm2" if known.version.startswith(_WITH_ITERM2_IMAGES) else "blocks"


def _has_sixel(client: Client, config: Config) -> bool:
    has_said_so = bool(client.appearance and client.appearance.sixel_colors)
    return has_said_so or "sixel" in _described_as(client.terminal_type, config)


def _described_as(terminal_type: str, config: Config) -> set[str]:
    """The words that tmux's `terminal-features` and `terminal-overrides` have for a terminal."""
    items = (*config.option("terminal_features"), *config.option("terminal_overrides"))
    lines = (item.partition("=")[2].split(":") for item in items)
    return {word for name, *words in lines if fnmatchcase(terminal_type, name) for word in words}
