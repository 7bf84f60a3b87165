"""What iTerm2, WezTerm and Ghostty say in control mode, going by their sources.

Each has a session $0 to attach to, which `SET_UP` makes. Its pane %0 has history and is on the
alternate screen, and %1 shows each byte that it gets. A step is a line, or a line and a text that
pane %1 must show before the next.
"""

import re

_FULL_SCREEN = r"seq 40; printf 'at\033[?1049h\033[3;9r\033[?1h\033[?1002h\033[5;7H\033[31mred'"
SET_UP = [
    *("new-session", "-d", "-s", "main", "-n", "first", "-x", "80", "-y", "24"),
    *(f"{_FULL_SCREEN}; exec cat", ";"),
    *("new-window", "-d", "-n", "second", "stty raw -echo; printf ready; exec cat -v"),
]


def _pairs(names, pattern, separator):
    return separator.join(pattern.replace("NAME", name) for name in names.split())


_MODES = (
    "insert_flag wrap_flag keypad_flag keypad_cursor_flag mouse_standard_flag mouse_button_flag"
)
_CURSOR = "pane_id cursor_x cursor_y cursor_flag alternate_on alternate_saved_x alternate_saved_y"
_REGION = "mouse_any_flag mouse_sgr_flag scroll_region_upper scroll_region_lower pane_tabs"
_ITERM2_STATE = _pairs(f"{_CURSOR} {_MODES} {_REGION} pane_key_mode", "NAME=#{NAME}", "\t")
_ITERM2_WINDOWS = _pairs(
    "session_name window_id window_name window_width window_height window_layout window_active "
    "window_flags window_visible_layout pane-border-status",
    "#{NAME}",
    "\t",
)
_GHOSTTY_STATE = _pairs(
    f"{_CURSOR} cursor_shape cursor_colour cursor_blinking {_MODES} origin_flag mouse_all_flag "
    f"mouse_utf8_flag focus_flag bracketed_paste {_REGION}",
    "#{NAME}",
    ";",
)
_WEZTERM_PANES = _pairs(
    "session_id window_id pane_id pane_index cursor_x cursor_y pane_width pane_height pane_left "
    "pane_top pane_active",
    "#{NAME}",
    " ",
)
_SIZES = "list-windows -F '#{window_id} #{window_layout} #{window_flags}'"

STEPS = {
    "iTerm2": [
        "phony-command",
        "refresh-client -fpause-after=0,wait-exit",
        "show-window-options -g aggressive-resize",
        "show-option -g -v status",
        'list-sessions -F "\t"',
        "show-options -v -s default-terminal",
        "copy-mode -q",
        "show-window-options pane-border-format",
        "show-options -g message-style",
        "show-options -v -g set-titles",
        "refresh-client -fpause-after=120",
        "show -v -q -t $0 @iterm2_size; show -v -q -t $0 @affinities",
        'set -t $0 @iterm2_id "ABC"; show -v -q -t $0 @iterm2_id',
        'list-sessions -F "#{session_id} #{session_name}"',
        f'list-windows -F "{_ITERM2_WINDOWS}"',
        'capture-pane -peqJN -t "%0" -S -1000',
        'capture-pane -peqJN -a -t "%0" -S -1000',
        'capture-pane -peqJN -a -t "%1" -S -1000',
        'capture-pane -p -P -C -t "%0"',
        f'list-panes -s -t "%0" -F "{_ITERM2_STATE}"',
        "show-options -v -q -p -t %0 @uservars",
        "refresh-client -A '%0:continue'",
        r'refresh-client -r "%0:\033]11;rgb:1e1e/2e2e/3e3e\033\\"',
        "; ".join(f"refresh-client -B 'it{n}:%0:#{{pane_id}}'" for n in range(70)),
        "; ".join(f"refresh-client -B 'it{n}'" for n in range(70)),
        ("send -lt %1 ab; send -t %1 0x20 0x7f 0xe9; send -H -t %1 1b 5b 41", "^[[A"),
        'capture-pane -p -t "%1" -E 0',
        "refresh-client -C 100,30",
        "refresh-client -C @1:70x20",
        _SIZES,
        'split-window -h -t "%1" cat',
        'resize-pane -L -t "%1" 5',
        "new-window -PF '#{window_id}' -n new cat",
        'rename-window -t @2 "third"',
        "select-window -t @1",
        'resize-pane -Z -t "%2"',
        _SIZES,
        'copy-mode -t "%2"',
        'copy-mode -q -t "%2"',
        'kill-pane -t "%2"',
        "unlink-window -k -t @2",
        "refresh-client -C @1:",
        _SIZES,
    ],
    "WezTerm": [
        "list-windows -F '#{session_id} #{window_id} #{window_width} #{window_height} "
        "#{window_active} #{window_name} #{window_layout} #{history_limit}' -t $0",
        f"list-panes -aF '{_WEZTERM_PANES}'",
        "capture-pane -p -t %0 -e -C -S -2000",
        ("send-keys -t %1 0x6C 0x73 0x7F 0xD ", "^M"),
        "capturep -p -t %1 -e -C",
        "refresh-client -C 90x28",
        "resize-window -x 90 -y 28 -t @1",
        "split-window -v -t %1 cat",
        "resize-pane -x 90 -y 9 -t %1",
        "select-window -t @1",
        "select-pane -t %1",
        f"list-panes -aF '{_WEZTERM_PANES}'",
    ],
    "Ghostty": [
        "list-windows -F '#{session_id} #{window_id} #{window_width} #{window_height} "
        "#{window_layout}'",
        *(
            f"capture-pane -p -e -q {screen}{rows}-t {pane}"
            for pane in ("%0", "%1")
            for screen in ("", "-a ")
            for rows in ("-S - -E -1 ", "")
        ),
        f"list-panes -s -F '{_GHOSTTY_STATE}'",
    ],
}
# These come when they will, and a block's first line has only the time and a count.
_UNORDERED = ("%output", "%extended-output", "%subscription-changed", "%begin")
_INVISIBLE_END = re.compile(r"(?: |\x1b\[39m)+$")
_LAST = "display-message -p that-is-all"


def conversation(control, steps, wait_until_shown):
    """For each step, its answers and then the notices that came with it, in sorted order."""
    control.ask(_LAST)
    answers, layouts = [], {}

    def is_news(line):
        """tmux also announces layouts that have not changed."""
        if not line.startswith("%layout-change"):
            return not line.startswith(_UNORDERED)
        _, window, *layout = line.split()[:4]
        before = layouts.get(window)
        layouts[window] = layout
        return layout != before

    for step in steps:
        line, shown = (step, "") if isinstance(step, str) else step
        control.send(line)
        lines = []
        for _ in range(2):  # tmux's notices wait behind the commands that it has read
            control.send(_LAST)
            lines += control.until("that-is-all")[:-1]
            control.until("%end")
        wait_until_shown(shown)
        kept = (re.sub(r"^(%end|%error) .*", r"\1", each) for each in lines)
        kept = [_INVISIBLE_END.sub("", each) for each in kept if is_news(each)]
        notices = {each for each in kept if re.match(r"%(?!end|error)[a-z]", each)}
        answers.append([*(each for each in kept if each not in notices), *sorted(notices)])
    return answers
