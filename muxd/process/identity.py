"""Makes a program's environment name muxd as its terminal, and not the one that muxctl ran in.

A program that believes it is in kitty, say, sends what muxd drops, or drives that kitty's window
long after the user has attached from somewhere else.
"""

import re

from muxproto import __version__

# Variables that a user sets to configure a terminal, such as KITTY_CONFIG_DIRECTORY, are not here.
_OTHER_TERMINALS = re.compile(
    rb"""
    COLUMNS | LINES | TERMCAP | COLORFGBG | WINDOWID | TERM_(SESSION_ID|FEATURES)
    | LC_TERMINAL(_VERSION)? | TERMINAL_(EMULATOR|NAME|VERSION_STRING)
    | TMUX(_PANE)? | STY | WINDOW | ZELLIJ(_SESSION_NAME|_PANE_ID)? | SHPOOL_SESSION_(NAME|DIR)
    | (ABDUCO|DVTM)_(SESSION|SOCKET|WINDOW_ID) | DVTM | INSIDE_EMACS | VIM_TERMINAL
    | MUXD_(PANE|SESSION|HOOK_DEPTH|TMUX|SHELL_(TOKEN|READS|WAS))
    | KITTY_(WINDOW_ID|PID|LISTEN_ON|PUBLIC_KEY|INSTALLATION_DIR|SHELL_INTEGRATION)
    | GHOSTTY_(RESOURCES_DIR|BIN_DIR|SHELL_\w+|SURFACE_ID)
    | WEZTERM_(PANE|UNIX_SOCKET|EXECUTABLE(_DIR)?) | ALACRITTY_(WINDOW_ID|SOCKET|LOG)
    | ITERM_(SESSION_ID|PROFILE) | VTE_VERSION | GNOME_TERMINAL_\w+ | KONSOLE_\w+
    | XTERM_(VERSION|SHELL|LOCALE) | TILIX_ID | TERMINATOR_\w+ | PTYXIS_\w+ | GUAKE_TAB_UUID
    | WT_(SESSION|PROFILE_ID) | ConEmu\w+ | MLTERM | TERMINOLOGY
    | VSCODE_(INJECTION|SHELL_INTEGRATION|NONCE|PID) | WARP_(IS_LOCAL_SHELL_SESSION|SESSION_ID)
    | WARP_TERMINAL_SESSION_UUID | ZED_TERM | NVIM | EMACS_VTERM_PATH | __CFBundleIdentifier
    | BYOBU_(BACKEND|TERM|TTY|WINDOW_NAME) | WAVETERM(_(BLOCKID|TABID|VERSION))? | DOMTERM
    | CONTOUR_PROFILE | ROXTERM_(ID|NUM|PID)
    """,
    re.VERBOSE,
)


def with_own_identity(inherited: dict[bytes, bytes]) -> dict[bytes, bytes]:
    kept = {k: value for k, value in inherited.items() if not _OTHER_TERMINALS.fullmatch(k)}
    return kept | {b"TERM_PROGRAM": b"muxd", b"TERM_PROGRAM_VERSION": __version__.encode()}
