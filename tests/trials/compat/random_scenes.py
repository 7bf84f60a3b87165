"""Makes a scene from a seed: some of the options that draw, and then some things to do."""

import re
from itertools import chain
from random import Random

from harness.scenes import DOWN, ESC, ITEMS, LINES, PROSE, SHOW_BUFFER, UP, P
from harness.stage import Command, Scene

# When tmux wraps a line afresh, it counts a wide character as three columns.
_PROSE = PROSE.replace("漢字", "")
_COLOURS = ("red", "brightblue", "colour33", "colour240", "#ff8800", "default", "green", "black")
_ATTRIBUTES = ("bold", "reverse", "italics", "underscore", "dim", "none")
_BOXES = ("single", "double", "heavy", "simple", "rounded", "padded", "none")
_STYLES = """
    status status-left status-right window-status window-status-current window-status-last
    pane-border pane-active-border message message-command mode menu menu-selected menu-border
    popup popup-border copy-mode-match copy-mode-current-match copy-mode-mark copy-mode-position
    copy-mode-selection window window-active pane-scrollbars
""".split()  # noqa: SIM905
_FORMATS = """
    status-left status-right window-status-format window-status-current-format
    window-status-separator pane-border-format copy-mode-position-format
""".split()  # noqa: SIM905
_CHOICES = {
    "status": ("off", "on", "2", "3"),
    "status-position": ("top", "bottom"),
    "status-justify": ("left", "centre", "right", "absolute-centre"),
    "status-left-length": (3, 10, 40),
    "status-right-length": (5, 40),
    "status-keys": ("vi", "emacs"),
    "message-line": (0, 1, 4),
    "pane-border-status": ("top", "bottom"),
    "pane-border-lines": ("single", "double", "heavy", "simple", "number", "spaces"),
    "pane-border-indicators": ("off", "colour", "arrows", "both"),
    "pane-scrollbars": ("on", "modal"),
    "pane-base-index": (1, 9),
    "base-index": (1, 9),
    "menu-border-lines": _BOXES,
    "popup-border-lines": _BOXES,
    "display-panes-colour": [f"'{each}'" for each in _COLOURS],
    "display-panes-active-colour": [f"'{each}'" for each in _COLOURS],
    "wrap-search": ("on", "off"),
    "word-separators": ("' '", "'.()'"),
}
_WORDS = ("#S", "#I", "#W", "#P", "#F", "#T", " ", "|", "漢", "a longer piece", "##")
# Each is a few steps. What is typed before tmux has opened a prompt does not reach it.
_VI_KEYS = [*"hjklbe0$^HMLg{ VvonNX\x15\x19", ["kk"], [P + P], ["?", "ba\r"], ["?", "e.\r"]]
_EMACS_KEYS = [[key] for key in (UP, UP * 4, DOWN, "\x1bb", "\x1bv", "\x1b<")]
_EMACS_KEYS += [*"\x01\x05\x06\x00RXn", ["\x12", "li", "\r"]]


def random_scene(seed):
    random = Random(seed)
    is_vi = random.random() < 0.5
    options = {name: random.choice(values) for name, values in _CHOICES.items()}
    options |= {f"{name}-style": f"'{_style(random)}'" for name in _STYLES}
    options |= {name: f"'{_format(random)}'" for name in _FORMATS}
    # tmux expands this one with no session.
    position = options["copy-mode-position-format"]
    options["copy-mode-position-format"] = re.sub("#[SIF]", "#P", position)
    chosen = [
        *random.sample(sorted(options.items()), 14),
        ("mode-keys", "vi" if is_vi else "emacs"),
    ]
    steps = [step for _ in range(3) for step in _arranging(random)]
    steps += [step for _ in range(3) for step in _opening(random, is_vi)]
    config = "".join(f"set -g {name} {value}\n" for name, value in chosen)
    size = (random.randrange(60, 100), random.randrange(22, 32))
    return Scene(config, steps, random.choice((LINES, _PROSE)), size)


def _style(random):
    words = [f"fg={random.choice(_COLOURS)}", f"bg={random.choice(_COLOURS)}"]
    return ",".join(random.sample([*words, random.choice(_ATTRIBUTES)], random.randint(1, 3)))


def _format(random):
    def piece():
        markup = random.choice((_style(random), "default", "", "", ""))
        return (markup and f"#[{markup}]") + random.choice(_WORDS)

    return "".join(piece() for _ in range(random.randint(1, 4)))


def _arranging(random):
    return [P + random.choice('%%""co;lmz')]


def _opening(random, is_vi):
    keys = chain(*random.choices(_VI_KEYS if is_vi else _EMACS_KEYS, k=6))
    return random.choice(
        [
            [P + "[", *keys, Command("send -X copy-selection-and-cancel"), SHOW_BUFFER, "x"],
            [P + "q", "1"],
            [P + ":", "kill-\t", "\t", "q", "\x03"],
            [Command(f"display '{_format(random)}'"), "x"],
            [Command(f"menu -T '{_format(random)}' {ITEMS}"), DOWN, "q"],
            [Command(f"popup -T '{_format(random)}' cat"), "inside", ESC],
            [P + random.choice("sw"), *random.choices("jklhtOv", k=3), "q"],
        ]
    )
