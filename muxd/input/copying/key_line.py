"""The line that says how to select, search and leave, with the keys that are in force."""

import re
from itertools import islice

from muxd.input.copying.actions import KEYMAPS, action_named
from muxd.input.tables import copy_binding
from muxd.settings import COPY_TABLE, Config
from muxproto.ui.keynames import spelled_out

# How far the user has got.
SCROLLED, MOVING, SEARCHING, SELECTING = "scrolled", "moving", "searching", "selecting"
# What to call it, the actions that do it, and its keys from the easiest to remember.
_SELECT = ("select", "select-characters select-between", "v Space C-Space")
_SEARCH = ("search", "search-up search-down", "? C-r /")
_NEXT = ("next", "search-again", "n")
_BACK = ("back", "search-reverse", "N")
_COPY = ("copy", "copy copy-pipe", "Enter y M-w")
_CLEAR = ("unselect", "escape clear-selection", "Escape C-g")
_LEAVE = ("leave", "cancel", "q Escape C-c")
# For each stage: what needs no key of its own, and the rest from the most needed.
_OFFERED = {
    SCROLLED: ("type to go back", (_SEARCH,)),
    MOVING: ("↑↓ move", (_SELECT, _SEARCH)),
    SEARCHING: ("", (_NEXT, _BACK, _SELECT)),
    SELECTING: ("↑↓ extend", (_COPY, _CLEAR)),
}
_ACTION = re.compile(r"(?:--do|-X) ([\w-]+)")


def key_line(config: Config, keymap: str, stage: str, cols: int, label: str = "") -> str:
    """The less needed parts are left out until it fits. It may be empty."""

    def named(name: str, actions: str, usual: str) -> list[str]:
        keys = (*usual.split(), *config.table(COPY_TABLE))
        found = (key for key in keys if _action(config, keymap, key) in actions.split())
        return [f"{spelled_out(key)} {name}" for key in islice(found, 1)]

    first, things = _OFFERED[stage]
    middle, last = [part for each in things for part in named(*each)], named(*_LEAVE)
    choices = [[first, *middle], *(middle[:count] for count in range(len(middle), -1, -1))]
    lines = (f" {label}{' · '.join(filter(None, parts + last))} " for parts in choices)
    return next((line for line in lines if len(line) <= cols), "")


def _action(config: Config, keymap: str, key: str) -> str | None:
    if (binding := copy_binding(config, keymap, key)) is None:
        return None if config.option("tmux") else KEYMAPS[keymap].get(key)
    found = _ACTION.search(" ".join(binding.commands))
    return found and action_named(found[1].removesuffix("-incremental"), keymap)
