"""Starts programs.

launching.py works out what one starts with. The keeper, reached by keeper_link.py, starts a pane's
program. subprocesses.py runs those that have no pane, such as the `#(jobs)` of jobs.py. shells.py
and scripts.py know how to talk to each kind of shell.
"""
