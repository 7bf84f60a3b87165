"""Writes a desktop notification in the form that the user's terminal understands."""

import os

# Past so many in a second, the rest wait and go as one summary.
MOST_A_SECOND = 10
# A little over a second, so that a terminal that counts too has seen one pass.
PAUSE_SECONDS = 1.1
# By a part of the terminal's name. Any other terminal gets OSC 777, which most of them read.
_FORMS = {
    b"tmux": "bell",
    b"screen": "bell",
    b"kitty": "osc99",
    b"iterm": "osc9",
    b"alacritty": "bell",
    b"apple_terminal": "bell",
    b"linux": "bell",
}


def form_for(env: dict[bytes, bytes]) -> str:
    """TERM comes first, since the others may be left over from a terminal further out."""
    names = (env.get(name, b"").lower() for name in (b"TERM", b"TERM_PROGRAM", b"LC_TERMINAL"))
    return next((form for name in names for part, form in _FORMS.items() if part in name), "osc777")


def drops_bursts(env: dict[bytes, bytes]) -> bool:
    """Ghostty shows one notification a second, and drops the others."""
    return any(b"ghostty" in env.get(name, b"").lower() for name in (b"TERM", b"TERM_PROGRAM"))


def notification_sequence(form: str, title: str, body: str) -> bytes:
    """Both texts must be printable. In OSC 9, a title that starts with a digit is a command."""
    if form == "osc99":
        start = f"\x1b]99;i={os.urandom(8).hex()}"
        return f"{start}:d=0;{title}\x1b\\{start}:p=body;{body}\x1b\\".encode()
    if form == "osc9":
        return f"\x1b]9;{title}: {body}\x1b\\".encode()
    # The bell is for terminals that are known to have no notifications, which a release may add.
    bell = "\a" if form == "bell" else ""
    return f"\x1b]777;notify;{title.replace(';', ',')};{body}\x1b\\{bell}".encode()
