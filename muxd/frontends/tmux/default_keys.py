"""What tmux's keys do until they are bound otherwise, in the form that `list-keys` prints."""

from muxd.frontends.tmux.key_names import from_tables, in_tables
from muxd.input.copying.actions import OWN_ACTIONS, SHARED_WITH_TMUX
from muxd.model.presets import PRESETS
from muxd.settings import NOTHING, PREFIX_TABLE, ROOT_TABLE, TMUX, Binding

_WAYS = {"Up": "U", "Down": "D", "Left": "L", "Right": "R"}
_BROWSING = "#{m/r:(copy|view)-mode,#{pane_mode}}"
_OWN_MOUSE = "#{||:#{pane_in_mode},#{mouse_any_flag}}"


def _items(*items: tuple[str, str, str] | None) -> str:
    """A menu's words. None is a separator line."""
    return " ".join(f"{each[0]} {each[1]} {{ {each[2]} }}" if each else "''" for each in items)


def _if_several(things: str, label: str) -> str:
    return f'"#{{?#{{>:#{{{things}}},1}},,-}}{label}"'


def _under_mouse(verb: str, thing: str) -> str:
    return f'"#{{?mouse_{thing},{verb} #[underscore]#{{=/9/...:mouse_{thing}}},}}"'


def _type_and_copy(thing: str, type_key: str, copy_key: str) -> list[tuple[str, str, str]]:
    text = f'"#{{q:mouse_{thing}}}"'
    return [
        (_under_mouse("Type", thing), type_key, f"copy-mode -q ; send-keys -l {text}"),
        (_under_mouse("Copy", thing), copy_key, f"copy-mode -q ; set-buffer {text}"),
    ]


_SWAP_MARKED = '"#{?pane_marked_set,,-}Swap Marked"'
_MARK = ('"#{?pane_marked,Unmark,Mark}"', "m", "select-pane -m")
_RENAME_SESSION = 'command-prompt -I "#S" { rename-session "%%" }'
_SESSION_ITEMS = _items(
    *(("Next", "n", "switch-client -n"), ("Previous", "p", "switch-client -p"), None),
    *(("Renumber", "N", "move-window -r"), ("Rename", "n", _RENAME_SESSION), None),
    *(('"New Session"', "s", "new-session"), ('"New Window"', "w", "new-window")),
)
_WINDOW_ITEMS = _items(
    (_if_several("session_windows", "Swap Left"), "l", "swap-window -t :-1"),
    (_if_several("session_windows", "Swap Right"), "r", "swap-window -t :+1"),
    *((_SWAP_MARKED, "s", "swap-window"), None),
    *(("Kill", "X", "kill-window"), ("Respawn", "R", "respawn-window -k"), _MARK),
    ("Rename", "n", 'command-prompt -F -I "#W" { rename-window -t "#{window_id}" "%%" }'),
    *(None, ('"New After"', "w", "new-window -a"), ('"New At End"', "W", "new-window")),
)
_PANE_ITEMS = _items(
    (f'"#{{?{_BROWSING},Go To Top,}}"', "<", "send-keys -X history-top"),
    (f'"#{{?{_BROWSING},Go To Bottom,}}"', ">", "send-keys -X history-bottom"),
    None,
    (
        _under_mouse("Search For", "word"),
        "C-r",
        f'if-shell -F "#{{?{_BROWSING},0,1}}" "copy-mode -t=" ; '
        'send-keys -X -t = search-backward -- "#{q:mouse_word}"',
    ),
    *_type_and_copy("word", "C-y", "c"),
    ('"#{?mouse_line,Copy Line,}"', "l", 'copy-mode -q ; set-buffer "#{q:mouse_line}"'),
    *(None, *_type_and_copy("hyperlink", "C-h", "h"), None),
    ('"Horizontal Split"', "h", "split-window -h"),
    *(('"Vertical Split"', "v", "split-window -v"), None),
    (_if_several("window_panes", "Swap Up"), "u", "swap-pane -U"),
    (_if_several("window_panes", "Swap Down"), "d", "swap-pane -D"),
    *((_SWAP_MARKED, "s", "swap-pane"), None),
    *(("Kill", "X", "kill-pane"), ("Respawn", "R", "respawn-pane -k"), _MARK),
    (_if_several("window_panes", "#{?window_zoomed_flag,Unzoom,Zoom}"), "z", "resize-pane -Z"),
)
_MENU = 'display-menu -T "#[align=centre]{}"'.format
_SESSION_MENU = _MENU("#{session_name}")
_WINDOW_MENU = _MENU("#{window_index}:#{window_name}")
_PANE_MENU = _MENU("#{pane_index} (#{pane_id})")

# Each with the note that `list-keys -N` shows.
_PREFIX = {
    "Space": ("next-layout", "Go on to the next layout"),
    "!": ("break-pane", "Give the pane a window of its own"),
    '"': ("split-window", "Split the pane, top and bottom"),
    "#": ("list-buffers", "List the buffers"),
    "$": (_RENAME_SESSION, "Rename the session"),
    "%": ("split-window -h", "Split the pane, left and right"),
    "&": ('confirm-before -p "kill-window #W? (y/n)" kill-window', "Kill the window"),
    "'": (
        'command-prompt -T window-target -p index { select-window -t ":%%" }',
        "Ask which window to go to",
    ),
    "(": ("switch-client -p", "Go to the session before"),
    ")": ("switch-client -n", "Go to the next session"),
    ",": ('command-prompt -I "#W" { rename-window "%%" }', "Rename the window"),
    "-": ("delete-buffer", "Delete the newest buffer"),
    ".": ('command-prompt -T target { move-window -t "%%" }', "Move the window"),
    "/": ('command-prompt -k -p key { list-keys -1N "%%" }', "Say what a key does"),
    **{str(n): (f"select-window -t :={n}", f"Go to window {n}") for n in range(10)},
    ":": ("command-prompt", "Ask for a command"),
    ";": ("last-pane", "Go back to the last pane"),
    "<": (f"{_WINDOW_MENU} -x W -y W {_WINDOW_ITEMS}", "Open the window's menu"),
    "=": ("choose-buffer -Z", "Pick a buffer to paste"),
    ">": (f"{_PANE_MENU} -x P -y P {_PANE_ITEMS}", "Open the pane's menu"),
    "?": ("list-keys -N", "List the keys"),
    "C": ("customize-mode -Z", "Edit the options"),
    "D": ("choose-client -Z", "Pick a client to detach"),
    "E": ("select-layout -E", "Even out the panes"),
    "L": ("switch-client -l", "Go back to the last session"),
    "M": ("select-pane -M", "Unmark the marked pane"),
    "[": ("copy-mode", "Open copy mode"),
    "]": ("paste-buffer -p", "Paste the newest buffer"),
    "c": ("new-window", "Add a window"),
    "d": ("detach-client", "Detach"),
    "f": ('command-prompt { find-window -Z "%%" }', "Look for a pane"),
    "i": ("display-message", "Say which window this is"),
    "l": ("last-window", "Go back to the last window"),
    "m": ("select-pane -m", "Mark the pane, or unmark it"),
    "n": ("next-window", "Go to the next window"),
    "o": ("select-pane -t :.+", "Go to the next pane"),
    "p": ("previous-window", "Go to the window before"),
    "q": ("display-panes", "Show the panes' numbers"),
    "r": ("refresh-client", "Paint the terminal afresh"),
    "s": ("choose-tree -Zs", "Pick a session"),
    "t": ("clock-mode", "Show the time"),
    "w": ("choose-tree -Zw", "Pick a window"),
    "x": ('confirm-before -p "kill-pane #P? (y/n)" kill-pane', "Kill the pane"),
    "z": ("resize-pane -Z", "Zoom the pane, or put it back"),
    "{": ("swap-pane -U", "Swap the pane with the one before"),
    "}": ("swap-pane -D", "Swap the pane with the next"),
    "~": ("show-messages", "List the messages"),
    "PPage": ("copy-mode -u", "Open copy mode, a page up"),
    **{
        f"M-{n}": (f"select-layout {name}", f"Lay out as {name}")
        for n, name in enumerate(sorted(PRESETS, key=lambda name: "mirrored" in name), 1)
    },
    "M-n": ("next-window -a", "Go to the next window that is flagged"),
    "M-o": ("rotate-window -D", "Move every pane one place on"),
    "M-p": ("previous-window -a", "Go to the flagged window before"),
    "C-b": ("send-prefix", "Send the prefix to the program"),
    "C-o": ("rotate-window", "Move every pane one place back"),
    "C-z": ("suspend-client", "Suspend the client"),
}
_REPEATING = {
    "DC": ("refresh-client -c", "Let the view follow the cursor"),
    **{
        modifier + key: (line.format(flag), note.format(key.lower()))
        for key, flag in _WAYS.items()
        for modifier, line, note in (
            ("", "select-pane -{}", "Go one pane {}"),
            ("C-", "resize-pane -{}", "Move the border {}"),
            ("M-", "resize-pane -{} 5", "Move the border {} by 5"),
            ("S-", "refresh-client -{} 10", "Move the view {}"),
        )
    },
}

_PANE_MENU_AT_MOUSE = f"{_PANE_MENU} -t = -x M -y M {_PANE_ITEMS}"
_ROOT = {
    "MouseDown2Pane": (
        f'select-pane -t = ; if-shell -F "{_OWN_MOUSE}" {{ send-keys -M }} {{ paste-buffer -p }}'
    ),
    "MouseDown3Pane": (
        'if-shell -F -t = "#{||:#{mouse_any_flag},#{&&:#{pane_in_mode},'
        f'#{{?{_BROWSING},0,1}}}}}}" {{ select-pane -t = ; send-keys -M }} '
        f"{{ {_PANE_MENU_AT_MOUSE} }}"
    ),
    "M-MouseDown3Pane": _PANE_MENU_AT_MOUSE,
    **dict.fromkeys(
        ("MouseDown3Status", "M-MouseDown3Status"), f"{_WINDOW_MENU} -t = -x W -y W {_WINDOW_ITEMS}"
    ),
    **dict.fromkeys(
        ("MouseDown3StatusLeft", "M-MouseDown3StatusLeft"),
        f"{_SESSION_MENU} -t = -x M -y W {_SESSION_ITEMS}",
    ),
    "WheelUpStatus": "previous-window",
    "WheelDownStatus": "next-window",
}
_CLICKS = {
    f"{clicks}Click1Pane": (
        f"send-keys -X select-{thing} ; run-shell -d 0.3 ; send-keys -X copy-pipe-and-cancel"
    )
    for clicks, thing in (("Double", "word"), ("Triple", "line"))
}
_ROOT |= {
    "MouseDown1Pane": "select-pane -t = ; send-keys -M",
    "MouseDown1Status": "switch-client -t =",
    "MouseDown1ScrollbarUp": "copy-mode -u",
    "MouseDown1ScrollbarDown": "copy-mode -d",
    "MouseDrag1Pane": f'if-shell -F "{_OWN_MOUSE}" {{ send-keys -M }} {{ copy-mode -M }}',
    "MouseDrag1ScrollbarSlider": "copy-mode -S",
    "MouseDrag1Border": "resize-pane -M",
    "WheelUpPane": (
        'if-shell -F "#{||:#{alternate_on},#{pane_in_mode},#{mouse_any_flag}}" '
        "{ send-keys -M } { copy-mode -e }"
    ),
    **{
        key: f'select-pane -t = ; if-shell -F "{_OWN_MOUSE}" '
        f"{{ send-keys -M }} {{ copy-mode -H ; {line} }}"
        for key, line in _CLICKS.items()
    },
}


def _asking(flags: str, label: str, action: str) -> str:
    return f'command-prompt {flags}-p "({label})" {{ send-keys -X {action} -- "%%" }}'


def _copy_table(is_vi: bool) -> dict[str, Binding]:
    lines = {
        "MouseDown1Pane": "select-pane",
        "MouseDrag1Pane": "select-pane ; send-keys -X begin-selection",
        "MouseDragEnd1Pane": "send-keys -X copy-pipe-and-cancel",
        "WheelUpPane": "select-pane ; send-keys -X -N 5 scroll-up",
        "WheelDownPane": "select-pane ; send-keys -X -N 5 scroll-down",
        **{key: f"select-pane ; {line}" for key, line in _CLICKS.items()},
        **{
            action.vi_keys: _asking("-1 ", action.tmux.replace("-", " "), action.tmux)
            for action in OWN_ACTIONS
            if action.tmux.startswith("jump-")
        },
        ":" if is_vi else "g": _asking("", "goto line", "goto-line"),
    }
    for digit in "123456789":
        line = f'command-prompt -N -I {digit} -p (repeat) {{ send-keys -N "%%" }}'
        lines[digit if is_vi else f"M-{digit}"] = line
    for way, word, keys in (("forward", "down", "/ * C-s"), ("backward", "up", "? # C-r")):
        asks, by_word, as_typed = keys.split()
        if is_vi:
            lines[asks] = _asking("-T search ", f"search {word}", f"search-{way}")
            lines[by_word] = f'send-keys -FX search-{way} -- "#{{copy_cursor_word}}"'
        else:
            flags = '-i -I "#{pane_search_string}" -T search '
            lines[as_typed] = _asking(flags, f"search {word}", f"search-{way}-incremental")
    lines |= {
        from_tables(key): f"send-keys -X {action.tmux}"
        for action in SHARED_WITH_TMUX
        for key in action.keys("vi" if is_vi else "emacs")
    }
    return _table(lines)


def _table(lines: dict[str, str]) -> dict[str, Binding]:
    return {in_tables(key): Binding((line,), TMUX) for key, line in lines.items()}


# tmux leaves these keys free. `list-keys` omits their bindings, so that plugins still take them.
OWN_KEYS = {
    key: Binding((line,), NOTHING)
    for key, line in {
        "a": "overview",
        "A": "next-waiting",
        "h": "choose-command",
        "H": "choose-command --everywhere",
        "S": "choose-line",
    }.items()
}


def default_keys() -> dict[str, dict[str, Binding]]:
    return {
        PREFIX_TABLE: OWN_KEYS
        | {
            in_tables(key): Binding((line,), TMUX, key in _REPEATING, note=note)
            for key, (line, note) in (_PREFIX | _REPEATING).items()
        },
        ROOT_TABLE: _table(_ROOT),
        "copy-mode": _copy_table(is_vi=False),
        "copy-mode-vi": _copy_table(is_vi=True),
    }
