"""The way into tmux's dialect, and the options and hooks that only it has."""

from muxproto.commands.arguments import CODE, FLAG, WORD, Arg, Command
from muxproto.commands.option import (
    ANY_NUMBER,
    PANE,
    SERVER,
    SESSION,
    WINDOW,
    Option,
    OptionKind,
    Value,
    array_of,
)
from muxproto.commands.rights import INSPECT

COMMANDS = [
    Command(
        "tmux",
        "Run a command line of tmux's, and return its status",
        Arg("words", "-- WORD…", WORD, "what would follow 'tmux' and its own flags", many=True),
        Arg("script", "", CODE, "commands in the language of tmux's config, in place of the words"),
        Arg("control", "", FLAG, "go on in control mode"),
        Arg("ascii", "", FLAG, "print _ for each character that is not printable ASCII"),
        examples=["tmux -- list-windows -a", "tmux -- set -g status-left hello"],
        spawns=True,
        right=INSPECT,
    ),
]


def _row(name: str, scope: str, kind: OptionKind, default: Value) -> Option:
    """One that only the dialect can set."""
    return Option(name.replace("-", "_"), scope, kind, default, help="")


def _hooks(scope: str, before: str, names: str) -> list[Option]:
    """Their names keep their hyphens, since formats have variables such as `session_created`."""
    return [Option(before + name, scope, "commands", (), help="") for name in names.split()]


_PLAIN_STYLES = ("pane-status-current", "pane-status", "session-status-current", "session-status")
_ALIASES = array_of(
    *("split-pane=split-window", "splitp=split-window"),
    *("server-info=show-messages -JT", "info=show-messages -JT"),
    *("choose-window=choose-tree -w", "choose-session=choose-tree -s"),
)
_FEATURES = array_of(
    "xterm*:clipboard:ccolour:cstyle:focus:title", "screen*:title", "rxvt*:ignorefkeys"
)
_AFTER = """
    bind-key capture-pane copy-mode display-message display-panes kill-pane list-buffers
    list-clients list-keys list-panes list-sessions list-windows load-buffer lock-server new-session
    new-window paste-buffer pipe-pane queue refresh-client rename-session rename-window resize-pane
    resize-window save-buffer select-layout select-pane select-window send-keys set-buffer
    set-environment set-hook set-option show-environment show-messages show-options split-window
    unbind-key
"""
# In the order in which tmux lists them.
HOOKS = [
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
OPTIONS = [
    Option(
        "tmux",
        SERVER,
        "switch",
        False,
        "Read `.tmux.conf`, take tmux's defaults, and let `tmux` in a pane reach muxd",
        "",
    ),
    _row("command-alias", SERVER, "array", _ALIASES),
    _row("codepoint-widths", SERVER, "array", ()),
    _row("default-client-command", SERVER, "command", "new-session"),
    _row("editor", SERVER, "text", "/usr/bin/vi"),
    _row("input-buffer-size", SERVER, range(1 << 20, 1 << 32), 1048576),
    _row("terminal-overrides", SERVER, "array", ("0=linux*:AX@",)),
    _row("terminal-features", SERVER, "array", _FEATURES),
    _row("user-keys", SERVER, "array", ()),
    _row("variation-selector-always-wide", SERVER, "switch", True),
    _row("assume-paste-time", SESSION, ANY_NUMBER, 1),
    _row("default-size", SESSION, "text", "80x24"),
    _row("aggressive-resize", WINDOW, "switch", False),
    _row("automatic-rename", WINDOW, "switch", True),
    _row("pane-colours", PANE, "colors", ()),
    _row("xterm-keys", WINDOW, "switch", True),
    *(_row(f"{name}-style", WINDOW, "style", "default") for name in _PLAIN_STYLES),
    *HOOKS,
]

# What a config can set to no effect: the value that would describe muxd, and the reason.
IGNORED: dict[str, tuple[Value, str]] = {
    "after-queue": ((), "tmux never runs this hook either"),
    "assume-paste-time": (0, "a paste is known by its brackets, and never by its speed"),
    "codepoint-widths": ((), "the widths of characters are Unicode's"),
    "input-buffer-size": (1048576, "each kind of sequence has a fixed limit"),
    "variation-selector-always-wide": (True, "an emoji with that selector is always wide"),
}
