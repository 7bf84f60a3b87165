"""muxd's shell integration, by which a shell tells the command log what it runs.

loading.py starts a shell so that it reads its script here: bash.bash, zsh/ or fish.fish. Each sends
the marks of muxd/pane/commands/marks.py. path.sh keeps muxd's commands on the PATH, and is all that
sh.sh gives any other POSIX shell.

Their names start with `__muxlog_`, since `run` and `muxctl integration` have `__muxd_`.
"""
