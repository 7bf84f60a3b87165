"""Lets scripts type into panes, read them and wait for them. docs/scripting.md is the guide.

`run` is runner.py and run.py, and with --keep kept_runs.py. `send` and `keys` are typing.py and
pastes.py. `wait` is states.py, and muxd/pane/waiting.py.
"""

from muxd.features.scripting.kept_runs import KeptRuns
from muxd.features.scripting.pastes import OpenPastes
from muxd.features.scripting.runner import ShellRunner

SERVICES = [ShellRunner, KeptRuns, OpenPastes]
