"""tmux's options and hooks, in the order in which it shows them, with its kinds and defaults.

Where muxd's own table has a row by the same name, that is where the value takes effect. The others
are kept and shown.
"""

from typing import NamedTuple

from muxproto.commands.options import PANE, SERVER, SESSION, SPELLINGS, WINDOW, Option

# The kinds of value, besides a tuple of choices or the range of a number.
TEXT, STYLE, FLAG, KEY, COLOUR, COMMAND = "text", "style", "flag", "key", "colour", "command"
Kind = str | tuple[str, ...] | range


class Row(NamedTuple):
    """One option. An array has a tuple for a `default`, and a value is cut at its `separators`."""

    name: str
    scope: str
    kind: Kind
    default: str | tuple[str, ...]
    separators: str = ","

    @property
    def is_array(self) -> bool:
        return isinstance(self.default, tuple)

    @property
    def core(self) -> Option | None:
        option = SPELLINGS.get(_CORE_NAMES.get(self.name, self.name))
        return option if option and (option.tmux or self.name in _CORE_NAMES) else None


_CORE_NAMES = {"status-fg": "status_fg", "status-bg": "status_bg"}
_INT, _SHORT = range(1 << 31), range(1 << 15)
_ACTION, _VISUAL = ("none", "any", "current", "other"), ("off", "on", "both")
_LINES = ("single", "double", "heavy", "simple")
_BOX = (*_LINES, "rounded", "padded", "none")
_CURSOR = (
    "default",
    *(blinks + shape for shape in ("block", "underline", "bar") for blinks in ("blinking-", "")),
)
_ENTRY = "#I:#W#{?window_flags,#{window_flags}, }"
_LIST = (
    "#[norange default]#[list=on align=#{status-justify}]"
    "#[list=left-marker]<#[list=right-marker]>#[list=on]"
)


def _own_default(text: str) -> str:
    return f"#[push-default]{text}#[pop-default]"


def _side(side: str) -> str:
    text = _own_default(f"#{{T;=/#{{status-{side}-length}}:status-{side}}}")
    return f"align={side} range={side} #{{E:status-{side}-style}}]{text}"


def _current_style(of: str) -> str:
    current = f"#{{E:{of}-status-current-style}}"
    return f"list=focus #{{?#{{!=:{current},default}},{current},#{{E:{of}-status-style}}}}"


def _if_flagged(flag: str, kind: str, otherwise: str = "") -> str:
    style = f"#{{E:window-status-{kind}-style}}"
    return f"#{{?#{{&&:{flag},#{{!=:{style},default}}}}, {style},{otherwise}}}"


def _window_entry(style: str, kind: str, ending: str) -> str:
    quiet = _if_flagged("#{||:#{window_activity_flag},#{window_silence_flag}}", "activity")
    flagged = _if_flagged("#{window_last_flag}", "last") + _if_flagged(
        "#{window_bell_flag}", "bell", quiet
    )
    text = _own_default(f"#{{T:window-status-{kind}format}}")
    after = "#{?loop_last_flag,,#{window-status-separator}}"
    return (
        f"#[range=window|#{{window_index}} {style}{flagged}]{text}#[norange {ending}default]{after}"
    )


def _other_row(of: str, text: str, after: str = "") -> str:
    letter, start, end = of[0].upper(), f"#[range={of}|#{{{of}_id}} ", "#[norange list=on default]"
    plain = f"{start}#{{E:{of}-status-style}}]{_own_default(text + after)}{end}  "
    current = f"{start}{_current_style(of)}]{_own_default(f'{text}*{after}')}{end} "
    indent = "#[align=left]#{R: ,#{n:#{session_name}}}"
    return f"{indent}{letter}: {_LIST}#{{{letter}:{plain},{current}}}"


STATUS_FORMAT = (
    f"#[{_side('left')}{_LIST}#{{W:{_window_entry('#{E:window-status-style}', '', '')},"
    f"{_window_entry(_current_style('window'), 'current-', 'list=on ')}}}"
    f"#[nolist {_side('right')}#[norange default]",
    _other_row("pane", "#P[#{pane_width}x#{pane_height}]"),
    _other_row("session", "#S", "#{session_alert}"),
)
_ALIASES = (
    *("split-pane=split-window", "splitp=split-window"),
    *("server-info=show-messages -JT", "info=show-messages -JT"),
    *("choose-window=choose-tree -w", "choose-session=choose-tree -s"),
)
_FEATURES = ("xterm*:clipboard:ccolour:cstyle:focus:title", "screen*:title", "rxvt*:ignorefkeys")
_UPDATED = (
    *("DISPLAY", "KRB5CCNAME", "MSYSTEM", "SSH_ASKPASS", "SSH_AUTH_SOCK", "SSH_AGENT_PID"),
    *("SSH_CONNECTION", "WINDOWID", "XAUTHORITY"),
)
_STATUS_RIGHT = (
    '#{?window_bigger,[#{window_offset_x}#,#{window_offset_y}] ,}"#{=21:pane_title}" %H:%M %d-%b-%y'
)
_POSITION = (
    "#[align=right]#{t/p:top_line_time}#{?#{e|>:#{top_line_time},0}, ,}"
    "[#{scroll_position}/#{history_size}]#{?search_timed_out, (timed out),"
    "#{?search_count, (#{search_count}#{?search_count_partial,+,} results),}}"
)
_DEAD = (
    "Pane is dead (#{?#{!=:#{pane_dead_status},},status #{pane_dead_status},}"
    "#{?#{!=:#{pane_dead_signal},},signal #{pane_dead_signal},}, #{t:pane_dead_time})"
)
_AUTOMATIC_NAME = "#{?pane_in_mode,[tmux],#{pane_current_command}}#{?pane_dead,[dead],}"
_ACTIVE_BORDER = "#{?pane_in_mode,fg=yellow,#{?synchronize-panes,fg=red,fg=green}}"
_BORDER_TITLE = '#{?pane_active,#[reverse],}#{pane_index}#[default] "#{pane_title}"'


def _styles(scope: str, *names: str) -> list[Row]:
    return [Row(f"{name}-style", scope, STYLE, "default") for name in names]


def _hooks(scope: str, before: str, names: str) -> list[Row]:
    return [Row(before + name, scope, COMMAND, (), "") for name in names.split()]


_OPTIONS = [
    Row("backspace", SERVER, KEY, "C-?"),
    Row("buffer-limit", SERVER, _INT[1:], "50"),
    Row("command-alias", SERVER, TEXT, _ALIASES),
    Row("codepoint-widths", SERVER, TEXT, ()),
    Row("copy-command", SERVER, TEXT, ""),
    Row("cursor-colour", PANE, COLOUR, "none"),
    Row("cursor-style", PANE, _CURSOR, "default"),
    Row("default-client-command", SERVER, COMMAND, "new-session"),
    Row("default-terminal", SERVER, TEXT, "tmux-256color"),
    Row("editor", SERVER, TEXT, "/usr/bin/vi"),
    Row("escape-time", SERVER, _INT, "10"),
    Row("exit-empty", SERVER, FLAG, "on"),
    Row("exit-unattached", SERVER, FLAG, "off"),
    Row("extended-keys", SERVER, ("off", "on", "always"), "off"),
    Row("extended-keys-format", SERVER, ("csi-u", "xterm"), "xterm"),
    Row("focus-events", SERVER, FLAG, "off"),
    Row("history-file", SERVER, TEXT, ""),
    Row("input-buffer-size", SERVER, range(1 << 20, 1 << 32), "1048576"),
    *_styles(WINDOW, "menu"),
    Row("menu-selected-style", WINDOW, STYLE, "bg=yellow,fg=black"),
    *_styles(WINDOW, "menu-border"),
    Row("menu-border-lines", WINDOW, _BOX, "single"),
    Row("message-limit", SERVER, _INT, "1000"),
    Row("prefix-timeout", SERVER, _INT, "0"),
    Row("prompt-history-limit", SERVER, _INT, "100"),
    Row("set-clipboard", SERVER, ("off", "external", "on"), "external"),
    Row("terminal-overrides", SERVER, TEXT, ("linux*:AX@",)),
    Row("terminal-features", SERVER, TEXT, _FEATURES),
    Row("user-keys", SERVER, TEXT, ()),
    Row("variation-selector-always-wide", SERVER, FLAG, "on"),
    Row("activity-action", SESSION, _ACTION, "other"),
    Row("assume-paste-time", SESSION, _INT, "1"),
    Row("base-index", SESSION, _INT, "0"),
    Row("bell-action", SESSION, _ACTION, "any"),
    Row("default-command", SESSION, TEXT, ""),
    Row("default-shell", SESSION, TEXT, "/bin/sh"),
    Row("default-size", SESSION, TEXT, "80x24"),
    Row("destroy-unattached", SESSION, ("off", "on", "keep-last", "keep-group"), "off"),
    Row("detach-on-destroy", SESSION, ("off", "on", "no-detached", "previous", "next"), "on"),
    Row("display-panes-active-colour", SESSION, COLOUR, "red"),
    Row("display-panes-colour", SESSION, COLOUR, "blue"),
    Row("display-panes-time", SESSION, _INT[1:], "1000"),
    Row("display-time", SESSION, _INT, "750"),
    Row("history-limit", SESSION, _INT, "2000"),
    Row("initial-repeat-time", SESSION, range(2_000_001), "0"),
    Row("key-table", SESSION, TEXT, "root"),
    Row("lock-after-time", SESSION, _INT, "0"),
    Row("lock-command", SESSION, TEXT, "lock -np"),
    Row("message-command-style", SESSION, STYLE, "bg=black,fg=yellow"),
    Row("message-line", SESSION, tuple("01234"), "0"),
    Row("message-style", SESSION, STYLE, "bg=yellow,fg=black"),
    Row("mouse", SESSION, FLAG, "off"),
    Row("prefix", SESSION, KEY, "C-b"),
    Row("prefix2", SESSION, KEY, "None"),
    Row("renumber-windows", SESSION, FLAG, "off"),
    Row("repeat-time", SESSION, range(2_000_001), "500"),
    Row("set-titles", SESSION, FLAG, "off"),
    Row("set-titles-string", SESSION, TEXT, '#S:#I:#W - "#T" #{session_alerts}'),
    Row("silence-action", SESSION, _ACTION, "other"),
    Row("status", SESSION, ("off", "on", *"2345"), "on"),
    Row("status-bg", SESSION, COLOUR, "default"),
    Row("status-fg", SESSION, COLOUR, "default"),
    Row("status-format", SESSION, TEXT, STATUS_FORMAT, " ,"),
    Row("status-interval", SESSION, _INT, "15"),
    Row("status-justify", SESSION, ("left", "centre", "right", "absolute-centre"), "left"),
    Row("status-keys", SESSION, ("emacs", "vi"), "emacs"),
    Row("status-left", SESSION, TEXT, "[#{session_name}] "),
    Row("status-left-length", SESSION, _SHORT, "10"),
    *_styles(SESSION, "status-left"),
    Row("status-position", SESSION, ("top", "bottom"), "bottom"),
    Row("status-right", SESSION, TEXT, _STATUS_RIGHT),
    Row("status-right-length", SESSION, _SHORT, "40"),
    *_styles(SESSION, "status-right"),
    Row("status-style", SESSION, STYLE, "bg=green,fg=black"),
    *_styles(WINDOW, "pane-status-current", "pane-status"),
    Row("prompt-cursor-colour", SESSION, COLOUR, "cyan"),
    Row("prompt-cursor-style", SESSION, _CURSOR, "default"),
    *_styles(WINDOW, "session-status-current", "session-status"),
    Row("update-environment", SESSION, TEXT, _UPDATED, " ,"),
    *(Row(f"visual-{each}", SESSION, _VISUAL, "off") for each in ("activity", "bell", "silence")),
    Row("word-separators", SESSION, TEXT, "!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~"),
    Row("aggressive-resize", WINDOW, FLAG, "off"),
    Row("allow-passthrough", PANE, ("off", "on", "all"), "off"),
    Row("allow-rename", PANE, FLAG, "off"),
    Row("allow-set-title", PANE, FLAG, "on"),
    Row("alternate-screen", PANE, FLAG, "on"),
    Row("automatic-rename", WINDOW, FLAG, "on"),
    Row("automatic-rename-format", WINDOW, TEXT, _AUTOMATIC_NAME),
    Row("clock-mode-colour", WINDOW, COLOUR, "blue"),
    Row("clock-mode-style", WINDOW, ("12", "24", "12-with-seconds", "24-with-seconds"), "24"),
    Row("copy-mode-match-style", WINDOW, STYLE, "bg=cyan,fg=black"),
    Row("copy-mode-current-match-style", WINDOW, STYLE, "bg=magenta,fg=black"),
    Row("copy-mode-mark-style", WINDOW, STYLE, "bg=red,fg=black"),
    Row("copy-mode-position-format", PANE, TEXT, _POSITION),
    Row("copy-mode-position-style", WINDOW, STYLE, "#{E:mode-style}"),
    Row("copy-mode-selection-style", WINDOW, STYLE, "#{E:mode-style}"),
    Row("fill-character", WINDOW, TEXT, ""),
    Row("main-pane-height", WINDOW, TEXT, "24"),
    Row("main-pane-width", WINDOW, TEXT, "80"),
    Row("mode-keys", WINDOW, ("emacs", "vi"), "emacs"),
    Row("mode-style", WINDOW, STYLE, "noattr,bg=yellow,fg=black"),
    Row("monitor-activity", WINDOW, FLAG, "off"),
    Row("monitor-bell", WINDOW, FLAG, "on"),
    Row("monitor-silence", WINDOW, _INT, "0"),
    Row("other-pane-height", WINDOW, TEXT, "0"),
    Row("other-pane-width", WINDOW, TEXT, "0"),
    Row("pane-active-border-style", WINDOW, STYLE, _ACTIVE_BORDER),
    Row("pane-base-index", WINDOW, range(1 << 16), "0"),
    Row("pane-border-format", PANE, TEXT, _BORDER_TITLE),
    Row("pane-border-indicators", WINDOW, ("off", "colour", "arrows", "both"), "colour"),
    Row("pane-border-lines", WINDOW, (*_LINES, "number", "spaces"), "single"),
    Row("pane-border-status", WINDOW, ("off", "top", "bottom"), "off"),
    *_styles(WINDOW, "pane-border"),
    Row("pane-colours", PANE, COLOUR, (), " ,"),
    Row("pane-scrollbars", WINDOW, ("off", "modal", "on"), "off"),
    Row("pane-scrollbars-style", PANE, STYLE, "bg=black,fg=white,width=1,pad=0"),
    Row("pane-scrollbars-position", WINDOW, ("right", "left"), "right"),
    *_styles(WINDOW, "popup", "popup-border"),
    Row("popup-border-lines", WINDOW, _BOX, "single"),
    Row("remain-on-exit", PANE, ("off", "on", "failed"), "off"),
    Row("remain-on-exit-format", PANE, TEXT, _DEAD),
    Row("scroll-on-clear", PANE, FLAG, "on"),
    Row("synchronize-panes", PANE, FLAG, "off"),
    Row("tiled-layout-max-columns", WINDOW, range(1 << 16), "0"),
    *_styles(PANE, "window-active"),
    Row("window-size", WINDOW, ("largest", "smallest", "manual", "latest"), "latest"),
    *_styles(PANE, "window"),
    Row("window-status-activity-style", WINDOW, STYLE, "reverse"),
    Row("window-status-bell-style", WINDOW, STYLE, "reverse"),
    Row("window-status-current-format", WINDOW, TEXT, _ENTRY),
    *_styles(WINDOW, "window-status-current"),
    Row("window-status-format", WINDOW, TEXT, _ENTRY),
    *_styles(WINDOW, "window-status-last"),
    Row("window-status-separator", WINDOW, TEXT, " "),
    *_styles(WINDOW, "window-status"),
    Row("wrap-search", WINDOW, FLAG, "on"),
    Row("xterm-keys", WINDOW, FLAG, "on"),
]
_AFTER = """
    bind-key capture-pane copy-mode display-message display-panes kill-pane list-buffers
    list-clients list-keys list-panes list-sessions list-windows load-buffer lock-server new-session
    new-window paste-buffer pipe-pane queue refresh-client rename-session rename-window resize-pane
    resize-window save-buffer select-layout select-pane select-window send-keys set-buffer
    set-environment set-hook set-option show-environment show-messages show-options split-window
    unbind-key
"""
_HOOKS = [
    *_hooks(SESSION, "after-", _AFTER),
    *_hooks(SESSION, "alert-", "activity bell silence"),
    *_hooks(SESSION, "client-", "active attached detached focus-in focus-out resized"),
    *_hooks(SESSION, "client-", "session-changed light-theme dark-theme"),
    *_hooks(SESSION, "command-", "error"),
    *_hooks(PANE, "pane-", "died exited focus-in focus-out mode-changed set-clipboard"),
    *_hooks(PANE, "pane-", "title-changed"),
    *_hooks(SESSION, "session-", "closed created renamed window-changed"),
    *_hooks(WINDOW, "window-", "layout-changed"),
    *_hooks(SESSION, "window-", "linked"),
    *_hooks(WINDOW, "window-", "pane-changed renamed resized"),
    *_hooks(SESSION, "window-", "unlinked"),
]
HOOKS = {row.name: row for row in _HOOKS}
ROWS = {row.name: row for row in _OPTIONS} | HOOKS
# For the manual: these have no row in muxd's own table, and the dialect itself acts on them.
OWN_EFFECT = (
    *("automatic-rename", "clock-mode-style", "command-alias", "default-client-command"),
    *("default-size", "display-panes-time"),
)
