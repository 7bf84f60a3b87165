"""What muxd and muxctl agree on: the wire, the commands, keys and the socket's address.

muxctl loads this package on every start, so its modules avoid `typing`, `dataclasses` and, where
`muxctl list` needs them, `re`. Each of those costs about as much as the interpreter itself.
"""

__version__ = "0.3.0"
# The version of tmux whose language `muxd-tmux` speaks.
TMUX_VERSION = "3.6"
