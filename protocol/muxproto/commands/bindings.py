"""What each key does after the prefix, unless the config says otherwise. Most are tmux's."""

_ARROWS = ("Left", "Right", "Up", "Down")

DEFAULT_BINDINGS = {
    "%": "split --right",
    '"': "split --down",
    "c": "window",
    "n": "focus --window --next",
    "p": "focus --window --previous",
    "l": "focus --window --last",
    "w": "choose windows",
    "s": "choose sessions",
    "a": "overview",
    "A": "next-waiting",
    "(": "switch --previous",
    ")": "switch --next",
    "L": "switch --last",
    "$": "prompt --label 'Session name:' --selected --initial {session} -- rename -- {session}",
    ",": "prompt --label 'Window name:' --selected --initial {window_name} -- rename -- {window}",
    "&": "confirm --label 'Close window #{window_index} (#{window_name})' -- kill -- {window}",
    "x": "confirm --label 'Close this pane (#{pane_current_command})' -- kill {pane}",
    "o": "focus --next",
    ";": "focus --last",
    "z": "zoom",
    "{": "swap --previous",
    "}": "swap",
    "!": "break",
    "q": "numbers",
    "Space": "layout",
    **{
        f"M-{digit}": f"layout {name}"
        for digit, name in enumerate(
            ("even-horizontal", "even-vertical", "main-horizontal", "main-vertical", "tiled"), 1
        )
    },
    **{arrow: f"focus --{arrow.lower()}" for arrow in _ARROWS},
    **{f"C-{arrow}": f"resize-pane --{arrow.lower()} 1" for arrow in _ARROWS},
    **{f"M-{arrow}": f"resize-pane --{arrow.lower()} 5" for arrow in _ARROWS},
    "f": "float",
    "*": "float --new",
    "@": "float-pane",
    **{
        f"S-{arrow}": f"move-pane --{arrow.lower()} {cells}"
        for arrow, cells in zip(_ARROWS, (4, 4, 2, 2), strict=True)
    },
    "[": "copy-mode",
    "PageUp": "copy-mode --page-up",
    "F": "copy-mode --do hints",
    "O": "copy-mode --do copy-output",
    "h": "choose-command",
    "H": "choose-command --everywhere",
    "/": "choose-line",
    "]": "paste",
    "=": "choose buffers",
    "m": "mark",
    "M": "mark --clear",
    ".": "prompt --label 'Move the window to a number or a session:' -- move -- {window}",
    ":": "prompt",
    "?": "palette",
    "b": "sidebar",
    "<": "context-menu window",
    ">": "context-menu pane",
    "r": "redraw",
    "d": "detach",
    "C-z": "suspend",
    **{str(digit): f"focus :{digit}" for digit in range(10)},
}


def repeats(line: str) -> bool:
    """Whether a key with this line repeats, unless its binding says otherwise."""
    by_arrow = (f"focus --{arrow.lower()}" for arrow in _ARROWS)
    return line.startswith(("resize-pane ", "move-pane ", *by_arrow))
