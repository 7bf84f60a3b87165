"""The core's options that say how things are drawn, by their headings in the manual."""

from muxproto.commands.option import ANY_NUMBER, AUTO, PANE, SESSION, WINDOW, Option, TmuxWords
from muxproto.commands.table import formats


def _color(name: str, help: str) -> Option:
    return Option(name, SESSION, "color", AUTO, help, tmux="")


_ON_THE_ACCENT = "fg=#{accent_fg},bg=#{accent}"
_AS_A_MESSAGE = "fg=#{message_fg},bg=#{message_bg}"
_AS_THE_STATUS = "fg=#{status_fg},bg=#{status_bg}"
_BADGE = "#[fg=#{accent_fg} bg=#{accent}]"
_WINDOW_ENTRY = (
    "#I:#{=/23/…:window_name}#{?window_active,*,window_last_flag,-}"
    "#{?window_bell_flag,!,window_activity_flag,##}#{?window_silence_flag,~}"
    "#{?window_marked_flag,M}#{?window_zoomed_flag,Z}"
)
_HELP = "#[range=user|help] #{client_help_keys} help #[range=right]"
# Each window's entry takes some 8 columns, and the session's name and the help 24.
_HAS_ROOM_FOR_HELP = "#{e|>=:#{client_width},#{e|+:24,#{e|*:8,#{session_windows}}}}"
_NOTES = (
    f"#{{?#{{&&:#{{client_help_keys}},{_HAS_ROOM_FOR_HELP}}},{_HELP}}}"
    f"{_BADGE}#{{?client_table_shown, #{{client_table_shown}} }}"
    "#{?pane_in_mode, COPY }#{?pane_synchronized, SYNC }#[default]"
    "#{?client_readonly, read-only }"
    "#{?session_guests, #{session_guests} guest#{?#{e|>:#{session_guests},1},s} }"
    "#{?session_many_attached, +#{e|-:#{session_attached},1} client"
    "#{?#{e|>:#{session_attached},2},s} }"
)

_PANE_TITLE = (
    "#{?pane_active,#[fg=#{accent_fg} bg=#{accent}],#[fg=terminal]} #P "
    "#{?#{&&:#{pane_floating_flag},#{pane_name}},#{pane_name}: }"
    "#{pane_current_command}#{?pane_title, · #T} #[default]"
)

_STATUS_WORDS: TmuxWords = {
    "off": {"status": "off", "status_rows": 1},
    "on": {"status": "on", "status_rows": 1},
    **{str(rows): {"status": "on", "status_rows": rows} for rows in range(2, 6)},
}
_POSITION = (
    "#[align=right][#{scroll_position}/#{copy_position_limit}]"
    "#{?search_present, #{search_count}#{?search_count_partial,+} found}"
)
BOXES = ("single", "double", "heavy", "simple", "rounded", "padded", "none")
CURSOR_SHAPES = (
    "default",
    *(blinks + shape for shape in ("block", "underline", "bar") for blinks in ("blinking-", "")),
)

# fmt: off
GROUPS = {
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
        Option("message_line", SESSION, ("0", "1", "2", "3", "4"), "0",
               "Which of its rows a message or a prompt takes"),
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
    "Borders and titles": [
        Option("pane_border_status", WINDOW, ("off", "top", "bottom", "auto"), "auto",
               "Give each pane a title, on this border. `auto` is `top` once a terminal has "
               "viewed the window while it is split", in_tmux="off"),
        Option("pane_border_lines", WINDOW,
               ("single", "double", "heavy", "simple", "number", "spaces"), "single",
               "What the borders are drawn with"),
        Option("pane_border_indicators", WINDOW, ("off", "colour", "arrows", "both", "auto"),
               "auto", "What else shows the focus: half of the border between two panes, or "
               "arrows. `auto` is `colour` where there are no titles", in_tmux="colour"),
        Option("pane_scrollbars", WINDOW, ("off", "modal", "on"), "off",
               "Give each pane a scrollbar; with `modal`, only in copy mode"),
        Option("pane_scrollbars_position", WINDOW, ("right", "left"), "right", "Its side"),
        Option("fill_character", WINDOW, "text", "",
               "What fills a terminal outside a smaller window, in place of dots"),
        Option("remain_on_exit_format", PANE, "format", "",
               "The last row of a pane that remains. If empty, muxd says how to go on",
               in_tmux=formats.DEAD),
        Option("pane_border_format", PANE, "format",
               _PANE_TITLE, "A pane's title, there or on its frame",
               in_tmux=formats.BORDER_TITLE),
        Option("set_titles", SESSION, "switch", True, "Whether `terminal_title` is used",
               in_tmux=False),
        Option("terminal_title", SESSION, "format", "",
               "The terminal's title. If empty, it is the pane's own", "set-titles-string",
               in_tmux='#S:#I:#W - "#T" #{session_alerts}'),
    ],
    "Popups, menus and modes": [
        Option("popup_border_lines", WINDOW, BOXES, "rounded",
               "The frame of a popup or a floating pane", in_tmux="single"),
        Option("menu_border_lines", WINDOW, BOXES, "rounded", "A menu's frame", in_tmux="single"),
        Option("copy_mode_position_format", PANE, "format", _POSITION,
               "What copy mode shows over its top row", in_tmux=formats.POSITION),
        Option("display_panes_time", SESSION, ANY_NUMBER[1:], 3000,
               "Milliseconds for which `numbers` shows", in_tmux=1000),
        Option("clock_mode_style", WINDOW, ("12", "24", "12-with-seconds", "24-with-seconds"), "24",
               "How `clock` shows the time"),
        Option("cursor_style", PANE, CURSOR_SHAPES, "default",
               "The cursor's shape, unless a program has chosen one"),
        Option("prompt_cursor_style", SESSION, CURSOR_SHAPES, "default",
               "The cursor's shape at a prompt"),
    ],
    "Styles": [
        Option("status_style", SESSION, "style", _AS_THE_STATUS,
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
        Option("window_status_bell_style", WINDOW, "style", _AS_A_MESSAGE,
               "The entry of a window that rang", in_tmux="reverse"),
        Option("pane_border_style", PANE, "style", "fg=#{border}", "Borders", in_tmux="default"),
        Option("pane_active_border_style", PANE, "style", "fg=#{accent}",
               "The focused pane's border", in_tmux=formats.ACTIVE_BORDER),
        Option("attention_style", SESSION, "style", _AS_A_MESSAGE,
               "The marks of what needs you", ""),
        Option("window_style", PANE, "style", "",
               "The colours of a pane's plain text, in the composed view", in_tmux="default"),
        Option("window_active_style", PANE, "style", "", "The same, for the focused pane",
               in_tmux="default"),
        Option("mode_style", WINDOW, "style", _AS_A_MESSAGE,
               "What the next two are by default, and the selection in tmux's lists",
               in_tmux="noattr,bg=yellow,fg=black"),
        Option("copy_mode_selection_style", WINDOW, "style", "#{E:mode-style}",
               "Copy mode's selection"),
        Option("copy_mode_position_style", WINDOW, "style", "#{E:mode-style}", "Its position"),
        Option("copy_mode_match_style", WINDOW, "style", _ON_THE_ACCENT, "A search's matches",
               in_tmux="bg=cyan,fg=black"),
        Option("copy_mode_current_match_style", WINDOW, "style",
               "fg=#{status_bg},bg=#{status_fg},underscore",
               "The match at the cursor", in_tmux="bg=magenta,fg=black"),
        Option("copy_mode_mark_style", WINDOW, "style", f"{_AS_THE_STATUS},underscore",
               "The marked row", in_tmux="bg=red,fg=black"),
        Option("pane_scrollbars_style", PANE, "style", f"{_AS_THE_STATUS},width=1,pad=0",
               "A scrollbar, whose slider has the `fg`, and the columns that it takes",
               in_tmux="bg=black,fg=white,width=1,pad=0"),
        Option("popup_style", WINDOW, "style", "", "The colours of a popup's plain text",
               in_tmux="default"),
        Option("popup_border_style", WINDOW, "style", "fg=#{accent}",
               "The frame of a popup, and of muxd's own panels", in_tmux="default"),
        Option("menu_style", WINDOW, "style", "", "A menu's items", in_tmux="default"),
        Option("menu_border_style", WINDOW, "style", "#{E:popup_border_style}", "A menu's frame",
               in_tmux="default"),
        Option("message_style", SESSION, "style", _AS_A_MESSAGE,
               "Messages and prompts", in_tmux="bg=yellow,fg=black"),
        Option("message_command_style", SESSION, "style", _AS_THE_STATUS,
               "A prompt, in the command mode of vi's keys", in_tmux="bg=black,fg=yellow"),
        Option("menu_selected_style", WINDOW, "style", _ON_THE_ACCENT,
               "The selection in a menu or the chooser", in_tmux="bg=yellow,fg=black"),
    ],
    "Colours": [
        Option("theme", SESSION, ("auto", "dark", "light"), "auto",
               "The colours of all that is `auto` below: those for each client's terminal, or for "
               "a dark or a light one", ""),
        Option("status_fg", SESSION, "color", AUTO, "The status line's text",
               in_tmux="default"),
        Option("status_bg", SESSION, "color", AUTO, "The status line's background",
               in_tmux="default"),
        Option("display_panes_colour", SESSION, "color", AUTO, "The digits of `numbers`",
               in_tmux="blue"),
        Option("display_panes_active_colour", SESSION, "color", AUTO,
               "The same, for the focused pane", in_tmux="red"),
        Option("clock_mode_colour", WINDOW, "color", AUTO, "The clock", in_tmux="blue"),
        Option("cursor_colour", PANE, "color", "default",
               "The cursor, unless a program has chosen its colour", in_tmux="none"),
        Option("prompt_cursor_colour", SESSION, "color", "default", "The cursor at a prompt",
               in_tmux="cyan"),
        _color("accent", "The focused pane's border, the current window, badges, selections"),
        _color("accent_fg", "Text on the accent"),
        _color("border", "Other borders"),
        _color("message_fg", "A message's text"),
        _color("message_bg", "A message's background, and the entry of a window that rang"),
    ],
}
# fmt: on
