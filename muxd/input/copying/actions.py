"""The names of what copy mode can do, for `[copy_bindings]` and `copy-mode --do`."""

from muxd.input.copying.keymaps import KEYMAPS
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import UsageError

# These may be given what they would otherwise ask for, or a shell line.
TAKE_TEXT = ("search-down", "search-up", "go-to-line", "copy-pipe")
ACTIONS = sorted({*KEYMAPS["vi"].values(), *KEYMAPS["emacs"].values(), "copy-pipe", "copy-stay"})
# tmux's names, for those that have another here.
_FROM_TMUX = {
    **{f"cursor-{way}": way for way in ("left", "right", "up", "down")},
    "begin-selection": "select-characters",
    "select-line": "select-lines",
    "rectangle-toggle": "select-block",
    "copy-selection": "copy-stay",
    "copy-selection-and-cancel": "copy",
    "copy-pipe-and-cancel": "copy-pipe",
    "copy-end-of-line": "copy-rest-of-line",
    "start-of-line": "line-start",
    "end-of-line": "line-end",
    "back-to-indentation": "indentation",
    "next-word-end": "word-end",
    "halfpage-up": "half-page-up",
    "halfpage-down": "half-page-down",
    "history-top": "top",
    "history-bottom": "bottom",
    "search-forward": "search-down",
    "search-backward": "search-up",
    "goto-line": "go-to-line",
}


def action_named(written: str) -> str | None:
    action = _FROM_TMUX.get(written.lower(), written.lower())
    return action if action in ACTIONS else None


def find_action(written: str) -> str:
    if (action := action_named(written)) is None:
        guess = did_you_mean(written, [*ACTIONS, *_FROM_TMUX])
        raise UsageError(f"unknown action {quoted(written)}: {guess}see 'bindings --table copy'")
    return action
