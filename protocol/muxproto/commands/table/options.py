"""The core's options, by their headings in the manual. A feature's are beside its commands."""

from muxproto.commands.option import ANY_NUMBER, PANE, SERVER, SESSION, WINDOW, Option, TmuxWords
from muxproto.commands.table import formats, looks

_UPDATED = (
    *("DISPLAY", "KRB5CCNAME", "MSYSTEM", "SSH_ASKPASS", "SSH_AUTH_SOCK", "SSH_AGENT_PID"),
    *("SSH_CONNECTION", "WINDOWID", "XAUTHORITY"),
)
_OF_PROGRAMS = ("clipboard_to_buffer", "clipboard_to_program")
_CLIPBOARD_WORDS: TmuxWords = {
    "off": {"set_clipboard": False, **dict.fromkeys(_OF_PROGRAMS, False)},
    "external": {"set_clipboard": True, **dict.fromkeys(_OF_PROGRAMS, False)},
    "on": {"set_clipboard": True, **dict.fromkeys(_OF_PROGRAMS, True)},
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
        Option("shell_integration", SESSION, "switch", True,
               "Have a new bash, zsh or fish tell muxd of its commands, and keep `muxctl` and "
               "`tmux` on its PATH", ""),
        Option("update_environment", SESSION, "words", (),
               "Variables that a session's environment takes from each client that attaches",
               in_tmux=_UPDATED),
        Option("remain_on_exit", PANE, ("off", "on", "failed", "key"), "off",
               "Keep a pane after its program has exited, for `respawn`, or until Enter"),
        Option("keep_exited", SESSION, "switch", True,
               "Keep a session that ends with nobody attached in the list, with its screen, and "
               "tell of a pane that fails", "", in_tmux=False),
        Option("terminal_type", SERVER, "text", "xterm-256color",
               "`TERM` in new panes. They get the keys of tmux, screen, linux or rxvt if it starts "
               "so, and else xterm's", "default-terminal",
               in_tmux="tmux-256color"),
        Option("history", SESSION, ANY_NUMBER, 10_000, "Lines of history a pane", "history-limit",
               in_tmux=2000),
        Option("attach_history", SERVER, range(1_000_001), 1000,
               "The most lines of history sent to the terminal's own scrollback on attach", ""),
        Option("ring", SERVER, "size", 1 << 20,
               "Recent output kept for each new pane, 256 KiB to 256 MiB. A client that is "
               "further behind skips ahead", ""),
    ],
    "What programs may do": [
        Option("allow_set_title", PANE, "switch", True, "Set their pane's title"),
        Option("allow_rename", PANE, "switch", False, "Name their window, by `ESC k`"),
        Option("allow_passthrough", PANE, ("off", "on", "all"), "all",
               "Use tmux's passthrough: never, while in view, or always", in_tmux="off"),
        Option("alternate_screen", PANE, "switch", True, "Use the alternate screen"),
        Option("scroll_on_clear", PANE, "switch", True,
               "Move a screen that they clear into the history"),
    ],
    "Images": [
        Option("image_protocol", SESSION, ("auto", "kitty", "sixel", "iterm2", "blocks"), "auto",
               "How its clients are sent images: in the best way that each terminal has, or in "
               "this one", ""),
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
        Option("initial_repeat_time", SESSION, range(2_000_001), 0,
               "The same after its first press; 0 is `repeat_time`"),
        Option("prefix_timeout", SERVER, ANY_NUMBER, 0,
               "Milliseconds after which a prefix with no key is forgotten; 0 is never"),
        Option("hints", SESSION, "switch", True,
               "Say which keys there are: after a pause in a key table, in copy mode, on the "
               "status line and on a floating pane", "", in_tmux=False),
        Option("hint_delay", SESSION, range(60_001), 500, "The milliseconds of that pause", ""),
        Option("escape_time", SERVER, ANY_NUMBER, 5,
               "Milliseconds for which Escape waits, in case it starts another key", in_tmux=10),
        Option("predict", SESSION, "switch", True,
               "Over a slow link, show keys before their echo has come back", ""),
        Option("predict_above", SESSION, range(60_001), 30,
               "The milliseconds of a round trip above which a link counts as slow", ""),
        Option("extended_keys", SERVER, ("off", "on", "always"), "on",
               "Keys such as `S-Enter` by modifyOtherKeys: for no program, for one that asks, or "
               "for all", in_tmux="off"),
        Option("extended_keys_format", SERVER, ("csi-u", "xterm"), "xterm", "How those are sent"),
        Option("backspace", SERVER, "key", "BSpace", "What a program gets for Backspace"),
        Option("mouse", SESSION, "switch", True,
               "Whether muxd uses the mouse in the composed view", in_tmux=False),
        Option("focus_events", SERVER, "switch", True,
               "Tell a program that asks when its pane gains or loses the focus", in_tmux=False),
        Option("copy_keys", WINDOW, ("emacs", "vi", "auto"), "auto",
               "Copy mode's keys. `auto` is vi if the name of your editor contains `vi`",
               "mode-keys", in_tmux="emacs"),
        Option("word_separators", SESSION, "text", "!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~",
               "What ends a word besides a blank, in copy mode and at a prompt"),
        Option("wrap_search", WINDOW, "switch", True, "A search goes on round the history's ends"),
        Option("status_keys", SESSION, ("emacs", "vi"), "emacs", "The editing keys of a prompt"),
        Option("prompt_history_limit", SERVER, ANY_NUMBER, 100,
               "How many lines are remembered for each kind of prompt"),
        Option("history_file", SERVER, "text", "", "A file that keeps those lines between servers"),
        Option("message_limit", SERVER, ANY_NUMBER, 1000, "How many messages `messages` lists"),
        Option("copy_command", SERVER, "shell line", "",
               "A shell line that gets each copy on its standard input"),
        Option("set_clipboard", SERVER, "switch", True,
               "Let copies, and programs, set the terminal's clipboard by OSC 52",
               tmux_words=_CLIPBOARD_WORDS),
        Option("clipboard_to_buffer", SERVER, "switch", False,
               "What a program puts on the clipboard also becomes a buffer", ""),
        Option("clipboard_to_program", SERVER, "switch", False,
               "A program that asks for the clipboard by OSC 52 gets the newest buffer", ""),
        Option("buffer_limit", SERVER, ANY_NUMBER[1:], 50, "How many unnamed buffers are kept"),
    ],
    **looks.GROUPS,
}
# fmt: on
