"""The handlers of tmux's commands. Importing one registers it."""

from importlib import import_module

for _name in (
    *("buffers", "choosers", "clients", "copying", "keys", "layouts", "listing", "overlays"),
    *("panes", "prompts", "sessions", "settings", "shell", "spelled", "typing", "windows"),
):
    import_module(f"{__name__}.{_name}")
