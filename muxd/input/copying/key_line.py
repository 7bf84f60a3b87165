"""The line that says how to select, search and leave, with the keys that are in force."""

import re

from muxd.input.copying.actions import KEYMAPS, action_named
from muxd.input.tables import copy_binding
from muxd.settings import COPY_TABLE, Config
from muxproto.ui.keynames import spelled_out

# What to call it, the actions that do it, and its keys from the easiest to remember.
_SELECT = ("select", "select-characters select-between", "v Space C-Space")
_SEARCH = ("search", "search-up search-down", "? C-r /")
_COPY = ("copy", "copy copy-pipe", "Enter y M-w")
_CLEAR = ("unselect", "escape clear-selection", "Escape C-g")
_LEAVE = ("leave", "cancel", "q Escape C-c")
_ACTION = re.compile(r"(?:--do|-X) ([\w-]+)")


def key_line(config: Config, keymap: str, is_selecting: bool, cols: int) -> str:
    """The less needed parts are left out until it fits. It may be empty."""
    things = (_COPY, _CLEAR, _LEAVE) if is_selecting else (_SELECT, _SEARCH, _LEAVE)
    parts = ["↑↓ move"]
    for name, actions, usual in things:
        keys = (*usual.split(), *config.table(COPY_TABLE))
        if key := next((k for k in keys if _action(config, keymap, k) in actions.split()), ""):
            parts.append(f"{spelled_out(key)} {name}")
    for separator, start in (" · ", 0), (" · ", 1), (" ", 1), (" ", len(parts) - 1):
        if len(line := f" {separator.join(parts[start:])} ") <= cols:
            return line
    return ""


def _action(config: Config, keymap: str, key: str) -> str | None:
    if (binding := copy_binding(config, keymap, key)) is None:
        return None if config.option("tmux") else KEYMAPS[keymap].get(key)
    found = _ACTION.search(" ".join(binding.commands))
    return found and action_named(found[1].removesuffix("-incremental"), keymap)
