"""The table of commands and options. Each module has `COMMANDS`, and may have `OPTIONS`.

A module named after a folder of muxd/features/ declares that feature's. common.py has shared
arguments, options.py and looks.py the core's options, and formats.py tmux's long default formats.
"""

# The modules, and their titles in the help. Each is loaded only when it is searched.
TITLES = {
    "sessions": "Sessions",
    "windows": "Windows and panes",
    "floating": "Floating panes",
    "client": "For key bindings",
    "help": "Finding your way",
    "settings": "Options, keys and hooks",
    "scripting": "Scripting",
    "history": "The command log and search",
    "attention": "Attention",
    "web": "The browser, and guests",
    "workspaces": "Saves and workspace files",
    "events": "Events",
    "recording": "Recording",
    "locking": "Locking",
    "tmux": "tmux",
    "consoles": "Consoles",
    "server": "The server",
}
