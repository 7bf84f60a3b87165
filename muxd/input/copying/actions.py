"""The one table of what copy mode can do: each action's names, and its default keys."""

import re
from typing import NamedTuple

from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import UsageError


class Action(NamedTuple):
    """`name` is for `[copy_bindings]` and `copy-mode --do`, and `tmux` for `send-keys -X`."""

    name: str
    tmux: str
    emacs_keys: str
    vi_keys: str

    def keys(self, keymap: str) -> list[str]:
        return (self.vi_keys if keymap == "vi" else self.emacs_keys).split()


COPIES = ("copy", "copy-pipe", "copy-stay", "copy-line", "copy-rest-of-line", "copy-output")

# The keys that tmux binds to `send-keys -X`. One that has no name here is the dialect's alone.
SHARED_WITH_TMUX = [
    Action("", "append-selection-and-cancel", "", "A"),
    Action("indentation", "back-to-indentation", "M-m", "^"),
    Action("select-characters", "begin-selection", "", "Space"),
    Action("select-between", "begin-selection", "C-Space", ""),
    Action("bottom-line", "bottom-line", "", "L"),
    Action("cancel", "cancel", "Escape q C-c", "q C-c"),
    Action("clear-selection", "clear-selection", "C-g", "Escape"),
    Action("copy", "copy-pipe-and-cancel", "M-w C-w", "Enter C-j"),
    Action("copy-rest-of-line", "copy-pipe-end-of-line-and-cancel", "C-k", "D"),
    Action("middle-column", "cursor-centre-horizontal", "M-l", ""),
    Action("middle-row", "cursor-centre-vertical", "C-l", ""),
    Action("down", "cursor-down", "Down C-n", "Down j"),
    Action("left", "cursor-left", "Left C-b", "Left h BSpace C-h"),
    Action("right", "cursor-right", "Right C-f", "Right l"),
    Action("up", "cursor-up", "Up C-p", "Up k"),
    Action("line-end", "end-of-line", "", "End $"),
    Action("past-line", "end-of-line", "End C-e", ""),
    Action("half-page-down", "halfpage-down", "M-Down", "C-d"),
    Action("half-page-up", "halfpage-up", "M-Up", "C-u"),
    Action("bottom", "history-bottom", "M->", "G"),
    Action("top", "history-top", "M-<", "g"),
    Action("jump-again", "jump-again", ";", ";"),
    Action("jump-reverse", "jump-reverse", ",", ","),
    Action("jump-to-mark", "jump-to-mark", "M-x", "M-x"),
    Action("middle-line", "middle-line", "M-r", "M"),
    Action("matching-bracket", "next-matching-bracket", "", "%"),
    Action("next-bracket", "next-matching-bracket", "C-M-f", ""),
    Action("next-paragraph", "next-paragraph", "M-}", "}"),
    Action("next-space", "next-space", "", "W"),
    Action("space-end", "next-space-end", "", "E"),
    Action("next-word", "next-word", "", "w"),
    Action("word-end", "next-word-end", "", "e"),
    Action("past-word", "next-word-end", "M-f", ""),
    Action("other-end", "other-end", "", "o"),
    Action("page-down", "page-down", "PageDown Space C-v", "PageDown C-f"),
    Action("page-up", "page-up", "PageUp M-v", "PageUp C-b"),
    Action("previous-bracket", "previous-matching-bracket", "C-M-b", ""),
    Action("previous-paragraph", "previous-paragraph", "M-{", "{"),
    Action("previous-space", "previous-space", "", "B"),
    Action("previous-word", "previous-word", "M-b", "b"),
    Action("select-block", "rectangle-toggle", "R", "v C-v"),
    Action("refresh", "refresh-from-pane", "r", "r"),
    Action("scroll-down", "scroll-down", "C-Down", "C-Down C-e J"),
    Action("centre", "scroll-middle", "", "z"),
    Action("scroll-up", "scroll-up", "C-Up", "C-Up C-y K"),
    Action("search-again", "search-again", "n", "n"),
    Action("search-reverse", "search-reverse", "N", "N"),
    Action("select-lines", "select-line", "", "V"),
    Action("set-mark", "set-mark", "X", "X"),
    Action("line-start", "start-of-line", "Home C-a", "Home 0"),
    Action("toggle-position", "toggle-position", "P", "P"),
    Action("top-line", "top-line", "M-R", "H"),
]
# The keys for which tmux opens a prompt, and those that only muxd has or that differ here.
OWN_ACTIONS = [
    Action("jump-forward", "jump-forward", "f", "f"),
    Action("jump-backward", "jump-backward", "F", "F"),
    Action("jump-to-forward", "jump-to-forward", "t", "t"),
    Action("jump-to-backward", "jump-to-backward", "T", "T"),
    Action("go-to-line", "goto-line", "g", ":"),
    Action("select-characters", "", "", "v"),
    Action("search-down", "search-forward", "C-s", "/"),
    Action("search-up", "search-backward", "C-r", "?"),
    Action("search-word-down", "", "", "*"),
    Action("search-word-up", "", "", "#"),
    Action("copy", "", "", "y"),
    Action("previous-prompt", "", "M-p", "["),
    Action("next-prompt", "", "M-n", "]"),
    Action("copy-output", "", "", "O"),
    Action("first-unread", "", "u", "u"),
    Action("hints", "", "", "s"),
    Action("escape", "", "Escape", "Escape"),
    Action("centre", "", "C-l", ""),
    Action("select-between", "", "C-@", ""),
]
# Those that have no key.
_UNBOUND = [
    Action(name, tmux, "", "")
    for name, tmux in {
        "block-off": "rectangle-off",
        "block-on": "rectangle-on",
        "block-toggle": "",
        "copy-line": "copy-line-and-cancel",
        "next-output": "",
        "past-space": "",
        "previous-output": "",
        "scroll-bottom": "scroll-bottom",
        "scroll-top": "scroll-top",
        "select-words": "select-word",
        "selection-mode": "selection-mode",
        "stop-selection": "stop-selection",
        **{
            f"search-{kind}-{way}": ""
            for kind in ("text", "expression", "typed")
            for way in ("up", "down")
        },
    }.items()
]
# These may be given what they would otherwise ask for, or a shell line.
TAKE_TEXT: tuple[str, ...] = (
    "search-down",
    "search-up",
    "go-to-line",
    "copy-pipe",
    "selection-mode",
)
TAKE_TEXT += tuple(action.name for action in _UNBOUND if action.name.startswith("search"))
# After any other action, a search's matches are no longer highlighted.
_KEEP_MATCHES = re.compile(r"search.*|copy-stay|toggle-position|hints|")
_KEEP_MATCHES_IN_VI = re.compile(
    r"(.*-)?(up|down|left|right|line|word|space|paragraph|end|start)|top|bottom|middle.*|jump(?!.*mark).*"
)
# tmux's names for the ways of copying, which need not have a key.
_COPIES = {
    "copy-selection": "copy-stay",
    "copy-selection-and-cancel": "copy",
    "copy-pipe-and-cancel": "copy-pipe",
    "copy-end-of-line": "copy-rest-of-line",
}

_NAMED = [action for action in (*SHARED_WITH_TMUX, *OWN_ACTIONS, *_UNBOUND) if action.name]
ACTIONS = sorted({*(action.name for action in _NAMED), *_COPIES.values()})
OWN_KEYS = {
    keymap: {key: action.name for action in _NAMED for key in action.keys(keymap)}
    for keymap in ("vi", "emacs")
}
# Each also has the keys that only the other binds, unless the user has a use for them.
KEYMAPS = {"vi": OWN_KEYS["emacs"] | OWN_KEYS["vi"], "emacs": OWN_KEYS["vi"] | OWN_KEYS["emacs"]}


def hides_matches(action: str, keymap: str) -> bool:
    is_movement = keymap == "vi" and _KEEP_MATCHES_IN_VI.fullmatch(action)
    return not (is_movement or _KEEP_MATCHES.fullmatch(action))


def action_named(written: str, keymap: str = "vi") -> str | None:
    """A few of tmux's names mean one action with vi's keys, and another with emacs's."""
    word = written.lower()
    meant = [action for action in _NAMED if action.tmux == word]
    meant.sort(key=lambda action: not action.keys(keymap))
    return _COPIES.get(word) or (meant[0].name if meant else word if word in ACTIONS else None)


def find_action(written: str) -> str:
    if (action := action_named(written)) is None:
        guess = did_you_mean(written, [*ACTIONS, *(action.tmux for action in _NAMED)])
        raise UsageError(f"unknown action {quoted(written)}: {guess}see 'bindings --table copy'")
    return action
