"""Consoles: the control prompt and panes as serial-style devices. docs/consoles.md is the guide.

consoles.py publishes each device (device.py, slave.py) under a link (link.py, places.py). A visitor
gets a prompt (prompt.py, prompts.py) or a pane (pane_visit.py).
"""

from muxd.features.consoles.consoles import Consoles
from muxd.features.consoles.prompts import Prompts

SERVICES = [Prompts, Consoles]
