"""Terminal settings that the engine does not give back, or that cannot be undone blindly.

Each is remembered as the last sequence that set it. A terminal is told to undo only those that a
program touched, so that a user's own palette or cursor shape survives.
"""

from collections.abc import Iterable

RESET = "reset"
_UNDO = {
    "shape": b"\x1b[0 q",
    "blink": b"\x1b[?12l",
    "other_keys": b"\x1b[>4;0m",
    "wheel_keys": b"\x1b[?1007l",
    "keyboard": b"\x1b[<8u\x1b[=0u",
    "link": b"\x1b]8;;\x1b\\",
    "origin": b"\x1b[?6l\x1b[999H",
    "charsets": b"\x1b*B\x1b+B",
    "palette": b"\x1b]104\x1b\\",
    "color10": b"\x1b]110\x1b\\",
    "color11": b"\x1b]111\x1b\\",
    "color12": b"\x1b]112\x1b\\",
    "progress": b"\x1b]9;4;0\x1b\\",
    "pointer": b"\x1b]22;\x1b\\",
    "protection": b'\x1b[0"q',
    "theme_reports": b"\x1b[?2031l",
}
# A repaint takes these from the engine, or leaves them out.
_NOT_REPLAYED = {"keyboard", "link", "origin", "charsets", "tabs", "progress", "protection"}
_MAX_PALETTE_BYTES = 16 << 10


class Settings:
    """The sequences by which a program last changed each such setting. A screen owns one."""

    def __init__(self, sequences: dict[str, bytes] | None = None) -> None:
        self.sequences = dict(sequences or {})

    def note(self, name: str, sequence: bytes) -> None:
        if name == RESET:
            self.sequences = dict.fromkeys(self.sequences, b"")
        elif name == "palette" and sequence.rstrip(b"\a\x1b\\;") != b"\x1b]104":
            changes = self.sequences.get(name, b"") + sequence
            start = changes.find(b"\x1b]", max(0, len(changes) - _MAX_PALETTE_BYTES))
            self.sequences[name] = changes[start:] if start >= 0 else b""
        else:
            self.sequences[name] = b"" if name in _NOT_REPLAYED else sequence

    def get(self, name: str) -> bytes:
        return self.sequences.get(name, b"")

    def replay(self) -> bytes:
        return b"".join(self.sequences.values())


def can_undo(name: str) -> bool:
    return name in _UNDO or name == "tabs"


def undo(touched: Iterable[str], cols: int) -> bytes:
    """Puts these settings back to their defaults."""
    return b"".join(
        b"\x1b7%s\x1b8" % tab_stops(range(8, cols, 8)) if name == "tabs" else _UNDO[name]
        for name in touched
    )


def tab_stops(columns: Iterable[int]) -> bytes:
    return b"\x1b[3g" + b"".join(b"\x1b[%dG\x1bH" % (column + 1) for column in columns)
