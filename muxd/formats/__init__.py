"""tmux's format language. Nothing here does I/O, or knows what a pane is."""
