"""The core's options, by their headings in the manual. A feature's are beside its commands."""

from muxproto.commands.option import ANY_NUMBER, PANE, SERVER, SESSION, WINDOW, Option, TmuxWords
from muxproto.commands.table import formats


def _color(name: str, default: int, help: str) -> Option:
    return Option(name, SESSION, "color", f"colour{default}", help, tmux="")


_BADGE = "#[fg=#{accent_fg} bg=#{accent} bold]"
_WINDOW_ENTRY = (
    "#I:#{=/23/…:window_name}#{?window_active,*,window_last_flag,-}"
    "#{?window_bell_flag,!,window_activity_flag,##}#{?window_silence_flag,~}"
    "#{?window_marked_flag,M}#{?window_zoomed_flag,Z}"
)
_NOTES = (
    f"{_BADGE}#{{?client_table_shown, #{{client_table_shown}} }}"
    "#{?pane_in_mode, COPY }#{?pane_synchronized, SYNC }#[default]"
    "#{?client_readonly, read-only }"
    "#{?session_many_attached, +#{e|-:#{session_attached},1} client"
    "#{?#{e|>:#{session_attached},2},s} }"
)

_UPDATED = (
    *("DISPLAY", "KRB5CCNAME", "MSYSTEM", "SSH_ASKPASS", "SSH_AUTH_SOCK", "SSH_AGENT_PID"),
    *("SSH_CONNECTION", "WINDOWID", "XAUTHORITY"),
)
_STATUS_WORDS: TmuxWords = {
    "off": {"status": "off", "status_rows": 1},
    "on": {"status": "on", "status_rows": 1},
    **{str(rows): {"status": "on", "status_rows": rows} for rows in range(2, 6)},
}
_CLIPBOARD_WORDS: TmuxWords = {
    "off": {"set_clipboard": False, "clipboard_to_buffer": False},
    "external": {"set_clipboard": True, "clipboard_to_buffer": False},
    "on": {"set_clipboard": True, "clipboard_to_buffer": True},
}

# fmt: off
GROUPS = {
    "Programs": [
        Option("shell", SESSION, "program", (),
               "What a new pane runs when given no program: `$SHELL` if this is empty. A string "
               "is split as by a shell, and only a leading `~` is expanded", ""),
        Option("default_shell", SESSION, "text", "", "The path of a shell to use for `$SHELL`"),
        Option("default_command", SESSION, "shell line", "",
               "A line for that shell, which a new pane runs if `shell` is empty"),
        Option("login_shell", SESSION, "switch", False, "Start the shell with `-l`", "",
               in_tmux=True),
        Option("update_environment", SESSION, "words", (),
               "Variables that a session's environment takes from each client that attaches",
               in_tmux=_UPDATED),
        Option("remain_on_exit", PANE, ("off", "on", "failed"), "off",
               "Keep a pane after its program has exited, for `respawn`"),
        Option("keep_exited", SESSION, "switch", True,
               "Keep a session that ends with nobody attached in the list, with its screen, and "
               "tell of a pane that fails", "", in_tmux=False),
        Option("terminal_type", SERVER, "text", "xterm-256color",
               "`TERM` in new panes. Its keys must be xterm's", "default-terminal",
               in_tmux="tmux-256color"),
        Option("history", SESSION, ANY_NUMBER, 10_000, "Lines of history a pane", "history-limit",
               in_tmux=2000),
        Option("attach_history", SERVER, range(1_000_001), 1000,
               "The most lines of history sent to the terminal's own scrollback on attach", ""),
        Option("ring", SERVER, "size", 1 << 20,
               "Recent output kept for each new pane, 256 KiB to 256 MiB. A client that is "
               "further behind skips ahead", ""),
    ],
    "The life of sessions": [
        Option("shared_focus", SESSION, "switch", False,
               "A session's clients are all on the same window and pane", "", in_tmux=True),
        Option("detach_on_destroy", SESSION, ("off", "on", "no-detached", "previous", "next"), "on",
               "Whether clients leave when their session ends, or to which other they move"),
        Option("destroy_unattached", SESSION, ("off", "on", "keep-last", "keep-group"), "off",
               "End a session when its last client leaves. The last two spare a group's last "
               "session, and `keep-last` also one that is in no group"),
        Option("exit_empty", SERVER, "switch", False, "Stop the server with its last session",
               in_tmux=True),
        Option("exit_unattached", SERVER, "switch", False, "Stop the server with its last client"),
    ],
    "Layouts": [
        Option("window_size", WINDOW, ("largest", "smallest", "manual", "latest"), "latest",
               "Whose size a window takes, of the clients that view it"),
        Option("main_pane_width", WINDOW, "text", "60%",
               "In `main-vertical`, the main pane's columns or percentage", in_tmux="80"),
        Option("main_pane_height", WINDOW, "text", "60%", "The same for `main-horizontal`",
               in_tmux="24"),
        Option("other_pane_width", WINDOW, "text", "0",
               "In `main-vertical`, the most that the other panes get; 0 is any"),
        Option("other_pane_height", WINDOW, "text", "0", "The same for `main-horizontal`"),
        Option("tiled_layout_max_columns", WINDOW, range(1 << 16), 0,
               "In `tiled`, the most panes side by side; 0 is any number"),
    ],
    "Windows and panes": [
        Option("base_index", SESSION, ANY_NUMBER, 0, "The number of a session's first window"),
        Option("pane_base_index", WINDOW, range(1 << 16), 0, "The number of a window's first pane"),
        Option("renumber_windows", SESSION, "switch", False,
               "Close the gap in the numbers when a window leaves"),
        Option("synchronize_panes", PANE, "switch", False,
               "What is typed into one such pane goes to all those in its window; see `sync`"),
        Option("input_off", PANE, "switch", False, "Drop what clients type or paste into it", ""),
        Option("automatic_rename_format", WINDOW, "format", "",
               "The `#{window_name}` of a window that has no name. If empty, its program's",
               in_tmux=formats.AUTOMATIC_NAME),
    ],
    "Keys and copying": [
        Option("prefix", SESSION, "key", "C-b",
               "The key before a binding, or `none`. Pressed twice, it goes to the program, "
               "unless it has a binding"),
        Option("prefix2", SESSION, "key", "", "A second prefix"),
        Option("key_table", SESSION, "text", "root", "The table for keys without a prefix"),
        Option("repeat_time", SESSION, range(2_000_001), 500,
               "Milliseconds for which a repeating key may be pressed again without the prefix"),
        Option("mouse", SESSION, "switch", True,
               "Whether muxd uses the mouse in the composed view", in_tmux=False),
        Option("focus_events", SERVER, "switch", True,
               "Tell a program that asks when its pane gains or loses the focus", in_tmux=False),
        Option("copy_keys", WINDOW, ("emacs", "vi", "auto"), "auto",
               "Copy mode's keys. `auto` is vi if the name of your editor contains `vi`",
               "mode-keys", in_tmux="emacs"),
        Option("copy_command", SERVER, "shell line", "",
               "A shell line that gets each copy on its standard input"),
        Option("set_clipboard", SERVER, "switch", True,
               "Let copies, and programs, set the terminal's clipboard by OSC 52",
               tmux_words=_CLIPBOARD_WORDS),
        Option("clipboard_to_buffer", SERVER, "switch", False,
               "What a program puts on the clipboard also becomes a buffer", ""),
        Option("buffer_limit", SERVER, ANY_NUMBER[1:], 50, "How many unnamed buffers are kept"),
    ],
    "The status line": [
        Option("status", SESSION, ("auto", "on", "off"), "auto",
               "`auto` leaves the line out of a session with one pane", in_tmux="on",
               tmux_words=_STATUS_WORDS),
        Option("status_rows", SESSION, range(1, 6), 1, "How many rows it has", ""),
        Option("status_format", SESSION, "formats", (),
               "A format for each whole row, with `#[align=right]` and the like. If the first is "
               "empty, that row is made from the options below", in_tmux=formats.STATUS_FORMAT),
        Option("status_position", SESSION, ("top", "bottom"), "bottom", "Where the line is"),
        Option("status_justify", SESSION, ("left", "centre", "right", "absolute-centre"), "left",
               "Where the windows' entries are"),
        Option("status_interval", SESSION, ANY_NUMBER, 15,
               "Seconds between runs of a `#(job)`; 0 runs it only when its command changes"),
        Option("display_time", SESSION, ANY_NUMBER, 3000,
               "Milliseconds for which a message shows; 0 is until the next key", in_tmux=750),
        Option("status_left", SESSION, "format", f"{_BADGE} #{{=/23/…:session_name}} #[default] ",
               "What comes before the windows", in_tmux="[#{session_name}] "),
        Option("status_right", SESSION, "format", _NOTES, "What comes after the windows",
               in_tmux=formats.STATUS_RIGHT),
        Option("status_left_length", SESSION, range(1 << 15), 0,
               "The most columns of `status_left`; 0 is any number", in_tmux=10),
        Option("status_right_length", SESSION, range(1 << 15), 0,
               "The most columns of `status_right`; 0 is any number", in_tmux=40),
        Option("window_status_format", WINDOW, "format", _WINDOW_ENTRY, "A window's entry",
               in_tmux=formats.WINDOW_ENTRY),
        Option("window_status_current_format", WINDOW, "format", "#{T:window_status_format}",
               "The entry of the window in view", in_tmux=formats.WINDOW_ENTRY),
        Option("window_status_separator", WINDOW, "format", " ", "What parts the entries"),
    ],
    "Titles": [
        Option("pane_border_status", WINDOW, ("off", "top", "bottom"), "off",
               "Give each pane a title, on this border"),
        Option("pane_border_lines", WINDOW, ("single", "double", "heavy", "simple", "spaces"),
               "single", "What the borders are drawn with"),
        Option("pane_border_format", PANE, "format",
               " #P #{?pane_title,#T,#{pane_current_command}} ", "A pane's title there",
               in_tmux=formats.BORDER_TITLE),
        Option("set_titles", SESSION, "switch", True, "Whether `terminal_title` is used",
               in_tmux=False),
        Option("terminal_title", SESSION, "format", "",
               "The terminal's title. If empty, it is the pane's own", "set-titles-string",
               in_tmux='#S:#I:#W - "#T" #{session_alerts}'),
    ],
    "Styles": [
        Option("status_style", SESSION, "style", "fg=#{status_fg},bg=#{status_bg}",
               "The whole status line", in_tmux="bg=green,fg=black"),
        Option("status_left_style", SESSION, "style", "", "The left part", in_tmux="default"),
        Option("status_right_style", SESSION, "style", "", "The right part", in_tmux="default"),
        Option("window_status_style", WINDOW, "style", "", "A window's entry", in_tmux="default"),
        Option("window_status_current_style", WINDOW, "style", "fg=#{accent},bold",
               "The entry of the window in view", in_tmux="default"),
        Option("window_status_last_style", WINDOW, "style", "", "The entry of the last window",
               in_tmux="default"),
        Option("window_status_activity_style", WINDOW, "style", "",
               "The entry of a window with activity or silence", in_tmux="reverse"),
        Option("window_status_bell_style", WINDOW, "style", "fg=#{message_bg}",
               "The entry of a window that rang", in_tmux="reverse"),
        Option("pane_border_style", WINDOW, "style", "fg=#{border}", "Borders", in_tmux="default"),
        Option("pane_active_border_style", WINDOW, "style", "fg=#{accent}",
               "The focused pane's border", in_tmux=formats.ACTIVE_BORDER),
        Option("attention_style", SESSION, "style", "fg=#{message_fg},bg=#{message_bg},bold",
               "The marks of what needs you", ""),
        Option("window_style", PANE, "style", "",
               "The colours of a pane's plain text, in the composed view", in_tmux="default"),
        Option("window_active_style", PANE, "style", "", "The same, for the focused pane",
               in_tmux="default"),
        Option("mode_style", WINDOW, "style", "fg=black,bg=yellow", "Copy mode's selection",
               in_tmux="noattr,bg=yellow,fg=black"),
        Option("popup_border_style", WINDOW, "style", "fg=#{accent}",
               "The frame of a popup or a menu", in_tmux="default"),
        Option("message_style", SESSION, "style", "fg=#{message_fg},bg=#{message_bg}",
               "Messages and prompts", in_tmux="bg=yellow,fg=black"),
        Option("menu_selected_style", WINDOW, "style", "fg=#{accent_fg},bg=#{accent},bold",
               "The selection in a menu or the chooser", in_tmux="bg=yellow,fg=black"),
    ],
    "Colours": [
        Option("status_fg", SESSION, "color", "colour252", "The status line's text",
               in_tmux="default"),
        Option("status_bg", SESSION, "color", "colour236", "The status line's background",
               in_tmux="default"),
        _color("accent", 114, "The focused pane's border, the current window, badges, selections"),
        _color("accent_fg", 234, "Text on the accent"),
        _color("border", 240, "Other borders"),
        _color("message_fg", 234, "A message's text"),
        _color("message_bg", 221, "A message's background, and the entry of a window that rang"),
    ],
}
# fmt: on
