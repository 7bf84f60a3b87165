"""Starts programs.

launching.py works out a program's arguments and environment, with identity.py, ssh_agent.py,
own_commands.py and hook_depth.py. The keeper (keeper_link.py) starts a pane's program and holds its
files (pane_entries.py), of which the server has copies (entry_copies.py) for keeper_starter.py.

subprocesses.py runs programs that have no pane, such as the `#(jobs)` of jobs.py. shells.py and
scripts.py know how to talk to each kind of shell, and integration/ has one talk to muxd.
"""
