"""The names of what copy mode can do, for `[copy_bindings]` and `copy-mode --do`."""

from muxd.keys.copying.keymaps import KEYMAPS
from muxproto.errors import UsageError
from muxproto.text import did_you_mean, quoted

# These may be given what they would otherwise ask for, or a shell line.
TAKE_TEXT = ("search-down", "search-up", "go-to-line", "copy-pipe")
ACTIONS = sorted({*KEYMAPS["vi"].values(), *KEYMAPS["emacs"].values(), "copy-pipe", "copy-stay"})


def find_action(written: str) -> str:
    if (action := written.lower()) not in ACTIONS:
        guess = did_you_mean(action, ACTIONS)
        raise UsageError(f"unknown action {quoted(written)}: {guess}see 'bindings --table copy'")
    return action
