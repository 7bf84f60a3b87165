"""What command lines do, in a newcomer's words. Hints, the palette, menus and `bindings` read this.

A line that is not here goes by the summary of its command. muxd/input/describing.py finds both.
"""

from typing import NamedTuple

from muxproto.commands.bindings import DEFAULT_BINDINGS as _KEYS

PANES, WINDOWS, COPYING, FLOATING, SESSIONS, MORE, YOURS = GROUPS = (
    *("Panes", "Windows", "Copy and paste", "Floating", "Sessions", "More", "Yours"),
)


class Description(NamedTuple):
    """`text` says what the command `line` does, and `keywords` are other words for that.

    The first two keywords count as much as the text's own words. `tmux` is the same line in
    tmux's language. Keys with one `summary` share a row in the hints, and one with no text has only
    that row. Where room is short or matches are equal, those that are `basic` come first.
    """

    text: str
    line: str
    keywords: str = ""
    tmux: str = ""
    summary: str = ""
    basic: bool = False
    group: str = YOURS


def _group(name: str, *descriptions: Description) -> list[Description]:
    return [each._replace(group=name) for each in descriptions]


def _asking(label: str, command: str) -> str:
    return f"prompt --label '{label}' -- {command}"


_D = Description
_CLOSE = "kill delete remove end exit quit stop destroy rid"
_NEW = "add create open make start another"
_GO = "switch select focus jump move change"
# Each way, its key, tmux's flag, and what moving a border that way does to the pane.
_WAYS = (
    ("left", "Left", "L", "narrower"),
    ("right", "Right", "R", "wider"),
    ("up", "Up", "U", "shorter"),
    ("down", "Down", "D", "taller"),
)
_LAYOUTS = {
    "even-horizontal": "Lay out side by side",
    "even-vertical": "Lay out one above another",
    "main-horizontal": "Lay out with one on top",
    "main-vertical": "Lay out with one at the left",
    "tiled": "Lay out in a grid",
}

# fmt: off
DESCRIPTIONS = [
    *_group(
        PANES,
        _D("Split side by side", _KEYS["%"],
           f"pane right vertical column divide two terminal next new {_NEW}",
           "split-window -h", basic=True),
        _D("Split top and bottom", _KEYS['"'], f"pane down below horizontal row divide new {_NEW}",
           "split-window", basic=True),
        *(_D(f"Go one pane {way}", _KEYS[key], _GO, f"select-pane -{flag}", "Go to a pane", True)
          for way, key, flag, _ in _WAYS),
        _D("Close the pane", _KEYS["x"], f"{_CLOSE} split unsplit", "kill-pane", basic=True),
        _D("Zoom, or back", _KEYS["z"], "pane maximize maximise fullscreen full screen unzoom",
           "resize-pane -Z"),
        _D("Next pane", _KEYS["o"], f"other side {_GO} go cycle", "select-pane -t :.+"),
        _D("Last pane", _KEYS[";"], f"{_GO} go back previous", "last-pane"),
        *(_D(f"Make the pane {result}", _KEYS[f"M-{key}"],
             f"resize size floating window {way} "
             f"{'bigger larger grow' if flag in 'RD' else 'smaller shrink'}",
             f"resize-pane -{flag} 5", "Resize more")
          for way, key, flag, result in _WAYS),
        *(_D("", _KEYS[f"C-{key}"], "", f"resize-pane -{flag}", "Resize")
          for _, key, flag, _ in _WAYS),
        _D("Pane menu", _KEYS[">"], "actions context right click"),
        _D("Next layout", _KEYS["Space"], "arrange rearrange panes", "next-layout"),
        *(_D(text, f"layout {name}", f"layout arrange panes {name} equal even balance same size",
             f"select-layout {name}", "Pick a layout")
          for name, text in _LAYOUTS.items()),
        _D("Swap with the next pane", _KEYS["}"], "exchange move", "swap-pane -D", "Swap panes"),
        _D("Swap with the previous pane", _KEYS["{"], "exchange move", "swap-pane -U",
           "Swap panes"),
        _D("Move to a new window", _KEYS["!"], "break out pane tab", "break-pane"),
        _D("Number the panes", _KEYS["q"], "show pick", "display-panes"),
        _D("Mark the pane", _KEYS["m"], "", "select-pane -m", "Mark, unmark"),
        _D("Unmark the pane", _KEYS["M"], "", "select-pane -M", "Mark, unmark"),
        _D("Rename the pane", _asking("Title of the pane:", "title --"), "title name label"),
        _D("Type in all panes, or stop", "sync", "synchronize synchronise sync broadcast input"),
        _D("Interrupt the program", "keys {pane} C-c", "stop cancel frozen hung stuck abort"),
        _D("Clear the screen", "keys {pane} C-l", "clean wipe"),
        _D("Restart the pane's program",
           "confirm --label 'Restart #{pane_current_command}' -- respawn {pane}", "respawn rerun",
           "respawn-pane -k"),
    ),
    *_group(
        WINDOWS,
        _D("New window", _KEYS["c"], f"tab {_NEW}", "new-window", basic=True),
        _D("Next window", _KEYS["n"], f"tab {_GO} go", "next-window", "Next, previous", True),
        _D("Previous window", _KEYS["p"], f"tab {_GO} go", "previous-window",
           "Next, previous", True),
        _D("", _KEYS["0"], "", "select-window -t :=0", "Go by number"),
        _D("Close the window", _KEYS["&"], f"tab {_CLOSE}", "kill-window", basic=True),
        _D("Rename the window", _KEYS[","], "tab name title label", "rename-window %%"),
        _D("Pick a window", _KEYS["w"], f"tab list choose tree find {_GO}", "choose-tree -w"),
        _D("Last window", _KEYS["l"], f"tab {_GO} go back", "last-window"),
        _D("Window menu", _KEYS["<"], "tab actions context right click"),
        _D("Move the window", _KEYS["."], "tab reorder renumber", "move-window -t %%"),
        _D("Move the window left", "move :-", "tab reorder swap"),
        _D("Move the window right", "move :+", "tab reorder swap"),
    ),
    *_group(
        COPYING,
        _D("Scroll back and copy", _KEYS["["],
           "history scrollback select mode text see earlier old output yank",
           "copy-mode", basic=True),
        _D("Paste", _KEYS["]"], "clipboard buffer insert", "paste-buffer", basic=True),
        _D("Scroll up a page", _KEYS["PageUp"], "history scrollback back", "copy-mode -u"),
        _D("Search all panes", _KEYS["/"], "find grep text history scrollback output everywhere"),
        _D("Search the history", "copy-mode --do search-up",
           "find grep text scrollback output match"),
        _D("Commands run here", _KEYS["h"], "history earlier log rerun again output failed",
           "", "Past commands"),
        _D("Commands run anywhere", _KEYS["H"], "history earlier log rerun again all panes failed",
           "", "Past commands"),
        _D("Copy a URL or path", _KEYS["F"], "link hash hints file"),
        _D("Copy the last output", _KEYS["O"], "command result"),
        _D("Paste an older copy", _KEYS["="], "clipboard buffers list", "choose-buffer"),
        _D("Erase the history", "confirm --label 'Erase the history' -- clear-history {pane}",
           "scrollback delete clear", "clear-history"),
    ),
    *_group(
        FLOATING,
        _D("Show or hide a shell", _KEYS["f"],
           "float floating scratch popup overlay terminal toggle dropdown quake", basic=True),
        _D("New floating pane", _KEYS["*"], f"float shell popup {_NEW}", "new-pane"),
        _D("Hide this floating pane", "float {pane} --hide", "float window minimize minimise"),
        _D("Float or tile a pane", _KEYS["@"], "floating embed dock unfloat toggle"),
        *(_D(f"Move {way}, if floating", _KEYS[f"S-{key}"], "float drag pane window", "", "Move it")
          for way, key, _, _ in _WAYS),
    ),
    *_group(
        SESSIONS,
        _D("Detach; all runs on", _KEYS["d"],
           "quit exit leave disconnect logout background muxd come back later",
           "detach-client", basic=True),
        _D("Pick a session", _KEYS["s"], f"list choose project workspace {_GO}", "choose-tree -s"),
        _D("What needs you", _KEYS["a"], "overview attention agents status states blocked"),
        _D("Next pane that needs you", _KEYS["A"], "attention agents blocked waiting question"),
        _D("Sidebar", _KEYS["b"], "show hide toggle tree panel overview dock", basic=True),
        _D("Rename the session", _KEYS["$"], "name title label", "rename-session %%"),
        _D("Previous session", _KEYS["("], f"{_GO} go", "switch-client -p", "Previous, next"),
        _D("Next session", _KEYS[")"], f"{_GO} go", "switch-client -n", "Previous, next"),
        _D("Last session", _KEYS["L"], f"{_GO} go back", "switch-client -l"),
        _D("New session", _asking("Name of the new session:", "new"), f"project workspace {_NEW}",
           "new-session"),
        _D("Close the session",
           "confirm --label 'Close session #{session_name}, and end its programs' -- "
           "kill -- {session}", _CLOSE, "kill-session"),
        _D("Session menu", "context-menu session", "actions context right click"),
        _D("Save as a workspace file", _asking("Save to the file:", "save -- {session}"),
           "session layout export"),
    ),
    *_group(
        MORE,
        _D("Find any command", _KEYS["?"], "palette", basic=True),
        _D("Type a command", _KEYS[":"], "prompt line run", "command-prompt"),
        _D("List every key", "bindings", "help shortcuts bindings keybindings cheat sheet",
           "list-keys -N"),
        _D("Redraw", _KEYS["r"], "refresh repaint screen", "refresh-client"),
        _D("Suspend", _KEYS["C-z"], "", "suspend-client"),
        _D("List the settings", "get", "options preferences config configuration"),
        _D("Hide the status line", "set status off", "bar bottom tabs remove"),
        _D("Always show the status line", "set status on", "bar bottom tabs"),
        _D("Reload the config", "reload", "settings configuration source"),
        _D("Turn the mouse on or off", "set mouse toggle", "toggle enable disable"),
        _D("Use the light theme", "set theme light", "colours colors appearance"),
        _D("Use the dark theme", "set theme dark", "colours colors appearance"),
        _D("Show the time", "clock", "", "clock-mode"),
        _D("Show earlier messages", "messages", "log errors", "show-messages"),
        _D("End everything, and stop muxd",
           "confirm --label 'End the programs of every session' -- shutdown",
           "quit exit kill server shutdown all", "kill-server"),
    ),
]
# fmt: on
