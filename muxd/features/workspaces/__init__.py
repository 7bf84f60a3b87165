"""Saves that outlast a reboot, and workspace files. docs/workspaces.md is the guide.

Both hold plans (plans/). survey.py and watch.py keep each session's plan, saves.py, histories.py,
logs.py and disk.py write them, and news.py tells the user what is saved.

builder.py makes a session from a plan: it starts the programs (starting.py), places the missing
panes (matching.py, placing.py), and leaves some commands waiting (pending.py). commands.py has
`up`, `restore` and `save`.
"""

from muxd.features.workspaces.saves import Saves

SERVICES = [Saves]
