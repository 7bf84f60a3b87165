"""A handler for each of tmux's commands that muxd has. ../dialect.py lists the modules."""
