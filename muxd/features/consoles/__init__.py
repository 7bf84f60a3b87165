"""Consoles: the control prompt and panes as serial-style devices. See docs/scripting.md.

consoles.py publishes each PTY (device.py, slave.py) under a symlink (link.py, places.py). A
*visitor* is a program that has the device open. It gets a prompt (prompt.py, prompts.py) or a pane
(pane_visit.py). commands.py has `publish` and `unpublish`.
"""

from muxd.features.consoles.consoles import Consoles
from muxd.features.consoles.prompts import Prompts

SERVICES = [Prompts, Consoles]
