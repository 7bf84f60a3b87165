"""What to type in place of tmux's commands, flags and options, for the error that each gets."""

_INSTEAD = {
    "split-window splitw": "split [--right | --down]",
    "new-window neww": "window [--name NAME]",
    "new-session": "new NAME",
    "attach-session a at": "attach NAME",
    "detach-client": "detach",
    "list-sessions": "list",
    "has-session has": "panes SESSION",
    "list-panes lsp": "panes",
    "list-windows lsw": "windows",
    "list-clients lsc": "clients",
    "list-keys lsk": "bindings",
    "kill-session": "kill SESSION",
    "kill-window killw": "kill :WINDOW",
    "kill-pane killp": "kill :.PANE",
    "kill-server": "shutdown",
    "rename-session": "rename SESSION NEW",
    "rename-window renamew": "rename : NEW",
    "select-window select-pane selectw selectp": "focus TARGET",
    "next-window next": "focus --window --next",
    "previous-window prev": "focus --window --previous",
    "last-window last": "focus --window --last",
    "last-pane lastp": "focus --last",
    "display-panes displayp": "numbers",
    "choose-tree": "choose windows",
    "command-prompt": "prompt",
    "confirm-before": "confirm",
    "select-layout selectl": "layout LAYOUT",
    "next-layout nextl": "layout",
    "resizep": "resize-pane",
    "resize-window resizew": "resize :WINDOW COLSxROWS",
    "swap-pane swapp": "swap",
    "break-pane breakp": "break",
    "join-pane joinp": "join SOURCE",
    "switch-client switchc": "switch TARGET",
    "capture-pane capturep": "capture",
    "paste-buffer pasteb": "paste",
    "show-buffer showb": "buffer",
    "pipe-pane pipep": "tail -f",
    "source-file source": "reload",
    "set-option setw set-window-option": "set OPTION VALUE [TARGET]",
    "show-options show": "get [OPTION] [TARGET]",
    "bind-key": "bind KEY COMMAND",
    "unbind-key": "unbind KEY",
    "set-hook": "hook EVENT COMMAND",
    "set-environment setenv show-environment showenv": "env [SESSION] [-e K=V]",
    "move-window movew": "move TARGET DESTINATION",
    "swap-window swapw": "move --swap TARGET DESTINATION",
    "respawn-pane respawnp respawn-window": "respawn",
    "clearhist": "clear-history",
    "display-popup": "popup",
    "display-menu": "menu",
    "clock-mode": "clock",
    "show-messages showmsgs": "messages",
    "display-message display": "message TEXT' or, to print it, 'format TEXT",
    "save-buffer saveb": "buffer > FILE",
    "run-shell": "shell -c LINE",
    "list-buffers lsb": "buffers",
    "set-buffer setb load-buffer loadb": "buffer --set TEXT",
    "lock-client lockc lock-session locks lock-server": "lock",
    "find-window": "choose panes",
    "link-window linkw": "link TARGET DESTINATION",
    "unlink-window unlinkw": "unlink",
    "rotate-window rotatew": "rotate",
}
_ADVICE = {
    **{names: f"here that is '{ours}'" for names, ours in _INSTEAD.items()},
    "send-keys": "here that is 'send TARGET TEXT --enter' or 'keys TARGET KEY…'",
    "send-prefix": "the prefix, pressed twice, sends itself",
    "if-shell": "here a binding or a hook has the condition: see 'bind --help'",
}
TMUX_NAMES = {name: advice for names, advice in _ADVICE.items() for name in names.split()}

_OF_SETTINGS = {
    "terminal-overrides terminal-features xterm-keys aggressive-resize": "muxd does not need it",
    "automatic-rename": (
        "a window goes by its program until you name it, and 'window_status_format' can show #T"
    ),
}
TMUX_SETTINGS = {name: advice for names, advice in _OF_SETTINGS.items() for name in names.split()}

# tmux gives a target or a session's name after these. Here it is a plain argument.
NAMING_OPTIONS = ("-t", "-s")
# For one command's option, what to do instead.
TMUX_FLAGS = {
    **dict.fromkeys(("set -g", "set -s", "get -g", "hook -g", "env -g"), "leave it out"),
    **dict.fromkeys(("set -w", "set -p"), "end with the window or pane instead"),
    **dict.fromkeys(("bind -n", "unbind -n"), "here that is --table root"),
}
# Each is suggested only by a command that has the long option.
LONG_FLAGS = {
    "-L": "--left",
    "-R": "--right",
    "-U": "--up",
    "-D": "--down",
    "-n": "--name",
    "-l": "--size",
    "-p": "--size",
    "-c": "--cwd",
    "-J": "--join",
    "-S": "--start",
    "-E": "--end",
}
