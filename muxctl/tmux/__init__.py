"""The `muxd-tmux` command. Plugins run it hundreds of times, so it imports as little as it can."""
