"""The one table of options.

It feeds config.toml, `set` and `get`, formats, Tab completion and the manual. An option's scope is
the narrowest thing that can have a value of its own. Whatever has none inherits from the next wider
thing: a pane from its window, that from its session, and that from the server.
"""

from __future__ import annotations

from muxproto.commands.tmux_names import TMUX_SETTINGS
from muxproto.text import did_you_mean, quoted
from muxproto.wire.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

SERVER, SESSION, WINDOW, PANE = SCOPES = ("server", "session", "window", "pane")


class Option:
    """One row of the table.

    `kind` names a reader in muxd/config/values.py, or is the tuple of choices, or the range of a
    number. `default` is in the form that the reader gives. `tmux` is tmux's name for the option,
    where that is not the same with hyphens; it is empty if tmux has no such option.
    """

    def __init__(
        self,
        name: str,
        scope: str,
        kind: str | tuple[str, ...] | range,
        default: object,
        help: str,
        tmux: str | None = None,
    ) -> None:
        self.name, self.scope, self.kind, self.default, self.help = name, scope, kind, default, help
        self.tmux = name.replace("_", "-") if tmux is None else tmux

    @property
    def choices(self) -> tuple[str, ...]:
        if isinstance(self.kind, tuple):
            return self.kind
        return ("on", "off") if self.kind == "switch" else ()


def _color(name: str, default: int, help: str) -> Option:
    return Option(name, SESSION, "color", default, help, tmux="")


MAX_HISTORY = 1_000_000
_LINES, _INDEX, _SECONDS, _COLUMNS = range(MAX_HISTORY + 1), range(1000), range(86_401), range(1001)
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

# fmt: off
GROUPS = {
    "Programs": [
        Option("shell", SESSION, "program", (),
               "What a new pane runs when given no program: `$SHELL` if this is empty. A string "
               "is split as by a shell, and only a leading `~` is expanded", ""),
        Option("default_shell", SESSION, "text", "", "The path of a shell to use for `$SHELL`"),
        Option("default_command", SESSION, "shell line", "",
               "A line for that shell, which a new pane runs if `shell` is empty"),
        Option("login_shell", SESSION, "switch", False, "Start the shell with `-l`", ""),
        Option("update_environment", SESSION, "words", (),
               "Variables that a session's environment takes from each client that attaches"),
        Option("remain_on_exit", PANE, ("off", "failed", "on"), "off",
               "Keep a pane after its program has exited, for `respawn`"),
        Option("keep_exited", SESSION, "switch", True,
               "Keep a session that ends with nobody attached in the list, with its screen, and "
               "tell of a pane that fails", ""),
        Option("terminal_type", SERVER, "text", "xterm-256color",
               "`TERM` in new panes. Its keys must be xterm's", "default-terminal"),
        Option("history", SESSION, _LINES, 10_000, "Lines of history a pane", "history-limit"),
        Option("attach_history", SERVER, _LINES, 1000,
               "The most lines of history sent to the terminal's own scrollback on attach", ""),
        Option("ring", SERVER, "size", 1 << 20,
               "Recent output kept for each new pane, 256 KiB to 256 MiB. A client that is "
               "further behind skips ahead", ""),
    ],
    "tmux, and sessions": [
        Option("tmux", SERVER, "switch", False,
               "Read `.tmux.conf`, take tmux's defaults, and let `tmux` in a pane reach muxd", ""),
        Option("shared_focus", SESSION, "switch", False,
               "A session's clients are all on the same window and pane", ""),
        Option("detach_on_destroy", SESSION, ("on", "off", "no-detached", "previous", "next"), "on",
               "Whether clients leave when their session ends, or to which other they move"),
        Option("destroy_unattached", SESSION, ("off", "on", "keep-last", "keep-group"), "off",
               "End a session when its last client leaves. The last two spare a group's last "
               "session, and `keep-last` also one that is in no group"),
        Option("exit_empty", SERVER, "switch", False, "Stop the server with its last session"),
        Option("exit_unattached", SERVER, "switch", False, "Stop the server with its last client"),
    ],
    "Saving and restoring": [
        Option("save_sessions", SERVER, "switch", True,
               "Keep a save on the disk, from which sessions come back after a reboot", ""),
        Option("save_history", PANE, "switch", False,
               "Save the screen and the history too, with any secrets in them", ""),
        Option("restore_commands", SERVER, "words", (),
               "Commands that a restored pane runs without waiting for Enter, by their first words",
               ""),
        Option("pane_name", PANE, "text", "", "The name by which a workspace file knows the pane",
               ""),
    ],
    "Layouts": [
        Option("window_size", WINDOW, ("latest", "smallest", "largest", "manual"), "latest",
               "Whose size a window takes, of the clients that view it"),
        Option("exact_layout", WINDOW, "switch", False,
               "Split and resize by tmux's rules, cell for cell, and not in proportion", ""),
        Option("main_pane_width", WINDOW, "text", "80",
               "In an exact `main-vertical`, the main pane's columns or percentage"),
        Option("main_pane_height", WINDOW, "text", "24", "The same for `main-horizontal`"),
        Option("other_pane_width", WINDOW, "text", "0",
               "In an exact `main-vertical`, the most that the other panes get; 0 is any"),
        Option("other_pane_height", WINDOW, "text", "0", "The same for `main-horizontal`"),
        Option("tiled_layout_max_columns", WINDOW, _COLUMNS, 0,
               "In an exact `tiled`, the most panes side by side; 0 is any number"),
    ],
    "Windows and panes": [
        Option("base_index", SESSION, _INDEX, 0, "The number of a session's first window"),
        Option("pane_base_index", WINDOW, _INDEX, 0, "The number of a window's first pane"),
        Option("renumber_windows", SESSION, "switch", False,
               "Close the gap in the numbers when a window leaves"),
        Option("synchronize_panes", PANE, "switch", False,
               "What is typed into one such pane goes to all those in its window; see `sync`"),
        Option("input_off", PANE, "switch", False, "Drop what clients type or paste into it", ""),
        Option("automatic_rename_format", WINDOW, "format", "",
               "The `#{window_name}` of a window that has no name. If empty, its program's"),
        Option("monitor_activity", WINDOW, "switch", True,
               "Flag a window that prints while out of view"),
        Option("monitor_bell", WINDOW, "switch", True,
               "Flag a window that rings while out of view"),
        Option("monitor_silence", WINDOW, _SECONDS, 0,
               "Flag a window that has printed nothing for so many seconds; 0 is never"),
        Option("visual_activity", SESSION, "switch", False, "Also show a message for activity"),
        Option("visual_silence", SESSION, "switch", False, "Also show a message for silence"),
    ],
    "Attention": [
        Option("done_after", PANE, _SECONDS, 10,
               "Seconds that a command must run for its end to count as `done`", ""),
        Option("attention_marks", SESSION, "switch", True,
               "Mark what needs you in the status line and on borders", ""),
        Option("notify_blocked", PANE, "switch", True, "Notify when a pane becomes `blocked`", ""),
        Option("notify_error", PANE, "switch", True, "The same for `error`", ""),
        Option("notify_done", PANE, "switch", True, "The same for `done`", ""),
        Option("notify_in_focus", PANE, "switch", False,
               "Send those three even for a pane that a client has focused", ""),
        Option("notify_program", PANE, "switch", True,
               "Pass on a program's own notifications: OSC 9, 99 and 777", ""),
        Option("notify_command", PANE, "switch", True, "Pass on those of `muxctl notify`", ""),
        Option("notify_with", SESSION,
               ("auto", "osc777", "osc9", "osc99", "bell", "message", "none"), "auto",
               "How the session's clients get a notification. `auto` goes by the terminal's name",
               ""),
    ],
    "Keys and copying": [
        Option("prefix", SESSION, "key", "C-b",
               "The key before a binding, or `none`. Pressed twice, it goes to the program, "
               "unless it has a binding"),
        Option("prefix2", SESSION, "key", "", "A second prefix"),
        Option("key_table", SESSION, "text", "root", "The table for keys without a prefix"),
        Option("repeat_time", SESSION, range(60_001), 500,
               "Milliseconds for which a repeating key may be pressed again without the prefix"),
        Option("mouse", SESSION, "switch", True,
               "Whether muxd uses the mouse in the composed view"),
        Option("focus_events", SERVER, "switch", True,
               "Tell a program that asks when its pane gains or loses the focus"),
        Option("copy_keys", WINDOW, ("auto", "vi", "emacs"), "auto",
               "Copy mode's keys. `auto` is vi if the name of your editor contains `vi`",
               "mode-keys"),
        Option("copy_command", SERVER, "shell line", "",
               "A shell line that gets each copy on its standard input"),
        Option("set_clipboard", SERVER, "switch", True,
               "Let copies, and programs, set the terminal's clipboard by OSC 52"),
        Option("clipboard_to_buffer", SERVER, "switch", False,
               "What a program puts on the clipboard also becomes a buffer", ""),
        Option("buffer_limit", SERVER, range(1, 101), 50, "How many unnamed buffers are kept"),
    ],
    "The status line": [
        Option("status", SESSION, ("auto", "on", "off"), "auto",
               "`auto` leaves the line out of a session with one pane"),
        Option("status_rows", SESSION, range(1, 6), 1, "How many rows it has", ""),
        Option("status_format", SESSION, "formats", (),
               "A format for each whole row, with `#[align=right]` and the like. If the first is "
               "empty, that row is made from the options below"),
        Option("status_position", SESSION, ("bottom", "top"), "bottom", "Where the line is"),
        Option("status_justify", SESSION, ("left", "centre", "right", "absolute-centre"), "left",
               "Where the windows' entries are"),
        Option("status_interval", SESSION, _SECONDS, 15,
               "Seconds between runs of a `#(job)`; 0 runs it only when its command changes"),
        Option("display_time", SESSION, range(3_600_001), 3000,
               "Milliseconds for which a message shows; 0 is until the next key"),
        Option("status_left", SESSION, "format", f"{_BADGE} #{{=/23/…:session_name}} #[default] ",
               "What comes before the windows"),
        Option("status_right", SESSION, "format", _NOTES, "What comes after the windows"),
        Option("status_left_length", SESSION, _COLUMNS, 0,
               "The most columns of `status_left`; 0 is any number"),
        Option("status_right_length", SESSION, _COLUMNS, 0,
               "The most columns of `status_right`; 0 is any number"),
        Option("window_status_format", WINDOW, "format", _WINDOW_ENTRY, "A window's entry"),
        Option("window_status_current_format", WINDOW, "format", "#{T:window_status_format}",
               "The entry of the window in view"),
        Option("window_status_separator", WINDOW, "format", " ", "What parts the entries"),
    ],
    "Titles": [
        Option("pane_border_status", WINDOW, ("off", "top", "bottom"), "off",
               "Give each pane a title, on this border"),
        Option("pane_border_lines", WINDOW, ("single", "double", "heavy", "simple", "spaces"),
               "single", "What the borders are drawn with"),
        Option("pane_border_format", PANE, "format",
               " #P #{?pane_title,#T,#{pane_current_command}} ", "A pane's title there"),
        Option("set_titles", SESSION, "switch", True, "Whether `terminal_title` is used"),
        Option("terminal_title", SESSION, "format", "",
               "The terminal's title. If empty, it is the pane's own", "set-titles-string"),
    ],
    "Styles": [
        Option("status_style", SESSION, "style", "fg=#{status_fg},bg=#{status_bg}",
               "The whole status line"),
        Option("status_left_style", SESSION, "style", "", "The left part"),
        Option("status_right_style", SESSION, "style", "", "The right part"),
        Option("window_status_style", WINDOW, "style", "", "A window's entry"),
        Option("window_status_current_style", WINDOW, "style", "fg=#{accent},bold",
               "The entry of the window in view"),
        Option("window_status_last_style", WINDOW, "style", "", "The entry of the last window"),
        Option("window_status_activity_style", WINDOW, "style", "",
               "The entry of a window with activity or silence"),
        Option("window_status_bell_style", WINDOW, "style", "fg=#{message_bg}",
               "The entry of a window that rang"),
        Option("pane_border_style", WINDOW, "style", "fg=#{border}", "Borders"),
        Option("pane_active_border_style", WINDOW, "style", "fg=#{accent}",
               "The focused pane's border"),
        Option("attention_style", SESSION, "style", "fg=#{message_fg},bg=#{message_bg},bold",
               "The marks of what needs you", ""),
        Option("window_style", PANE, "style", "",
               "The colours of a pane's plain text, in the composed view"),
        Option("window_active_style", PANE, "style", "", "The same, for the focused pane"),
        Option("mode_style", WINDOW, "style", "fg=black,bg=yellow", "Copy mode's selection"),
        Option("popup_border_style", WINDOW, "style", "fg=#{accent}",
               "The frame of a popup or a menu"),
        Option("message_style", SESSION, "style", "fg=#{message_fg},bg=#{message_bg}",
               "Messages and prompts"),
        Option("menu_selected_style", WINDOW, "style", "fg=#{accent_fg},bg=#{accent},bold",
               "The selection in a menu or the chooser"),
    ],
    "Colours": [
        _color("status_fg", 252, "The status line's text"),
        _color("status_bg", 236, "The status line's background"),
        _color("accent", 114, "The focused pane's border, the current window, badges, selections"),
        _color("accent_fg", 234, "Text on the accent"),
        _color("border", 240, "Other borders"),
        _color("message_fg", 234, "A message's text"),
        _color("message_bg", 221, "A message's background, and the entry of a window that rang"),
    ],
}
# fmt: on
OPTIONS = {option.name: option for group in GROUPS.values() for option in group}
# Each option under every name that a format may use for it.
SPELLINGS = {option.tmux: option for option in OPTIONS.values() if option.tmux} | OPTIONS


def normal_name(written: str) -> str:
    """In a name, letter case does not matter, and a hyphen is an underscore."""
    return written.strip().lower().replace("-", "_")


def known_option(written: str) -> Option | None:
    """The row for a name, or for tmux's. A name that starts with @ is the user's own."""
    if written.startswith("@") and 1 < len(written) <= 128 and written.isprintable():
        return Option(written, PANE, "own", "", "")
    name = normal_name(written)
    return OPTIONS.get(name) or SPELLINGS.get(name.replace("_", "-"))


def find_option(written: str) -> Option:
    if option := known_option(written):
        return option
    raise UsageError(f"unknown option {quoted(written)}: {advice_on(written, OPTIONS)}")


def advice_on(written: str, known: Iterable[str]) -> str:
    """What to say of a name that is no option."""
    name = normal_name(written)
    guess = did_you_mean(name, known) + "'muxctl get' lists them all"
    return TMUX_SETTINGS.get(name.replace("_", "-"), guess)
