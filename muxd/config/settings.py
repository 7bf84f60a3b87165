"""The settings and their defaults."""

from dataclasses import dataclass, field

from muxproto.bindings import DEFAULT_BINDINGS


@dataclass(frozen=True)
class Colors:
    """The colours of muxd's own lines and borders.

    Each is a colour in the form of `muxd.screen.style`.
    """

    status_fg: int = 252
    status_bg: int = 236
    accent: int = 114
    accent_fg: int = 234
    border: int = 240
    message_fg: int = 234
    message_bg: int = 221


@dataclass(frozen=True)
class Config:
    """Every setting in force. The registry holds one, and `reload` replaces it whole."""

    prefix: str = "C-b"
    shell: tuple[str, ...] = ()
    history: int = 10_000
    attach_history: int = 1000
    ring: int = 1 << 20
    mouse: bool = True
    status: str = "auto"
    copy_keys: str = "auto"
    colors: Colors = Colors()
    # The canonical name of a key after the prefix, and the command line that it runs.
    bindings: dict[str, str] = field(default_factory=lambda: dict(DEFAULT_BINDINGS))
    # Likely mistakes in the file that do not keep it from loading.
    warnings: list[str] = field(default_factory=list)
