"""Lets scripts type into panes, read them and wait for them. docs/scripting.md is the guide.

The handlers are in driving.py (`run`, `wait`), reading.py (`capture`, `tail`) and input_commands.py
(`send`, `keys`, the mouse). run.py is one command in a shell, runner.py has runs take turns, and
kept_runs.py stores the output of `run --keep`. pastes.py closes a paste that its sender abandoned.
answers.py reads what follows a mark, asking.py finds what a run waits for, and deadlines.py has the
time limits. guards.py has the conditions that `send` and `keys` can be given.
"""

from muxd.features.scripting.guards import NamedInputs
from muxd.features.scripting.kept_runs import KeptRuns
from muxd.features.scripting.pastes import OpenPastes
from muxd.features.scripting.runner import ShellRunner

SERVICES = [ShellRunner, KeptRuns, OpenPastes, NamedInputs]
