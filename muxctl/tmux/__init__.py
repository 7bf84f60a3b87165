"""The `muxd-tmux` command. Plugins run it hundreds of times, so it imports as little as it can."""

from muxctl import launching


def launch() -> None:
    launching.launch("muxctl.tmux.main")
