"""The handlers of tmux's commands. A module's handlers are registered when it is imported.

Each is named for its subject. common.py and files.py have helpers, and spelled.py runs the commands
that are only another spelling of a native one.
"""

from importlib import import_module

for _name in (
    *("buffers", "capturing", "choosers", "clients", "copying", "keys", "layouts", "listing"),
    "overlays",
    *("panes", "prompts", "sessions", "settings", "shell", "spelled", "typing", "windows"),
):
    import_module(f"{__name__}.{_name}")
