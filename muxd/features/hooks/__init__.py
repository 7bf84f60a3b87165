"""Runs the user's commands when events happen. docs/config.md#hooks is the guide.

hooks.py queues and runs them, and targets.py finds the pane and client that an event is about.
"""

from muxd.features.hooks.hooks import Hooks

SERVICES = [Hooks]
