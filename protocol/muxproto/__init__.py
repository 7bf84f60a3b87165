"""What muxd and muxctl agree on: the wire, the commands, keys and the socket's address.

launcher.py runs short commands, default_socket.py finds the socket, text.py escapes and measures
text, and window_size.py reads and sets a terminal's pixels.

muxctl loads this package whenever it starts, so its modules avoid `typing`, `dataclasses` and,
where they can, `re`. Each of those costs about as much as the interpreter itself.
"""

__version__ = "0.3.0"
# The version of tmux whose language `muxd-tmux` speaks.
TMUX_VERSION = "3.6"
PROTOCOL = 1
# Every release since 0.2.0 has all of these, and its programs still look for their names.
FEATURES = ["resume", "input_queue", "kept_runs", "saves", "sent_files"]
# A client with this feature answers `want_input`.
STANDARD_INPUT = "standard_input"
