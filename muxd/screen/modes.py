"""What a program has asked of its terminal: how keys, pastes and the mouse should reach it."""

from typing import NamedTuple

from muxd.screen import keyboard
from muxd.screen.engine import Terminal
from muxd.screen.repaint import input_modes
from muxd.screen.rewrites import MOUSE_CELLS, MOUSE_PIXELS, OUTSIDE_THE_RING
from muxd.screen.settings import Settings
from muxd.screen.snapshot import Snapshot
from muxproto.ui.modes import MOUSE_FORMATS, MOUSE_TRACKING

THEME_REPORTS = 2031
_KITTY_EVENT_TYPES = 2
_KITTY_ALL_KEYS = 8
_MIRRORED = (1, 1004, 2004, *MOUSE_TRACKING, *MOUSE_FORMATS)


class Modes(NamedTuple):
    """The modes that a client's terminal must copy: what its keys send, and the cursor's look."""

    private: frozenset[int] = frozenset()
    keypad: bool = False
    kitty_keyboard: int = 0
    other_keys: bytes = b""
    shape: bytes = b""
    cursor_color: bytes = b""


class MouseRequest(NamedTuple):
    """The numbers of the modes by which a program asked for mouse reports and their form, or 0.

    If it asked for positions in pixels, `cell` is the size of a cell.
    """

    tracking: int
    format: int
    cell: tuple[int, int] | None


class LiveModes:
    """Reads a screen's current modes from the engine."""

    def __init__(self, terminal: Terminal, settings: Settings) -> None:
        self._terminal = terminal
        self._settings = settings

    @property
    def brackets_pastes(self) -> bool:
        return self._terminal.mode(2004)

    @property
    def reports_focus(self) -> bool:
        return self._terminal.mode(1004)

    @property
    def reports_releases(self) -> bool:
        return bool(self.kitty_keyboard & _KITTY_EVENT_TYPES)

    @property
    def reports_modifiers(self) -> bool:
        """Whether a modifier that is pressed by itself counts as a key."""
        return bool(self.kitty_keyboard & _KITTY_ALL_KEYS)

    @property
    def reports_theme(self) -> bool:
        return self._terminal.mode(THEME_REPORTS)

    @property
    def mid_update(self) -> bool:
        """Whether the program has begun a synchronized update, and not yet ended it."""
        return self._terminal.mode(2026)

    @property
    def inserts(self) -> bool:
        """Whether printed text pushes the rest of its row to the right."""
        return self._terminal.mode(4, ansi=True)

    @property
    def translates_text(self) -> bool:
        """Whether letters print as something else, such as lines. Only a snapshot tells that."""
        terminal = self._terminal
        return Snapshot(terminal, 0).screens[terminal.alternate].cursor.translates_text

    @property
    def mouse(self) -> MouseRequest:
        is_set = self._terminal.mode
        tracking = max(filter(is_set, MOUSE_TRACKING), default=0)
        if is_set(MOUSE_PIXELS):
            return MouseRequest(tracking, MOUSE_CELLS, self._terminal.cell)
        return MouseRequest(tracking, next(filter(is_set, (MOUSE_CELLS, 1015, 1005)), 0), None)

    def is_set(self, mode: int, *, ansi: bool = False) -> bool:
        return self._terminal.mode(mode, ansi=ansi)

    @property
    def kitty_keyboard(self) -> int:
        """The flags of the kitty keyboard protocol."""
        return self._terminal.number("KITTY_KEYBOARD_FLAGS")

    def other_keys_level(self, style: keyboard.KeyStyle) -> int:
        return keyboard.other_keys_level(self._settings, style)

    def encode_key(self, name: str, style: keyboard.KeyStyle) -> bytes:
        """The bytes that this key sends to the program. Raises UsageError for an unknown name."""
        return keyboard.encode_key(name, self._terminal, self._settings, style)

    def arrow(self, up: bool) -> bytes:
        """The up or down arrow, as a terminal sends it for the wheel."""
        return (b"\x1bO" if self._terminal.mode(1) else b"\x1b[") + (b"A" if up else b"B")

    def to_mirror(self) -> Modes:
        terminal = self._terminal
        return Modes(
            frozenset(filter(terminal.mode, _MIRRORED)),
            terminal.mode(66),
            terminal.number("KITTY_KEYBOARD_FLAGS"),
            self._settings.get("other_keys"),
            self._settings.get("shape"),
            color if (color := self._settings.get("color12")).startswith(b"\x1b]12;") else b"",
        )

    def as_sequences(self) -> bytes:
        """The sequences that give a new screen the modes that the program counts on."""
        return input_modes(self._terminal, self._settings)

    def outside_the_ring(self) -> list[int]:
        """The modes that are set, of those that no replay of the output would set."""
        return list(filter(self._terminal.mode, OUTSIDE_THE_RING))

    def restore_outside_the_ring(self, modes: list[int]) -> None:
        for mode in OUTSIDE_THE_RING:
            if (mode in modes) != self._terminal.mode(mode):
                self._terminal.set_mode(mode, mode in modes)
