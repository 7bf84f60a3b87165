"""Real terminals and a private muxd, for tests that act as a user."""

from pathlib import Path

from harness.emulator import Emulator
from harness.mux import MUXCTL, MUXD, PROMPT, Mux
from harness.puppet import Puppet
from harness.terminal import Terminal
from harness.tmux import Tmux
from harness.waiting import wait_for, wait_until_equal

ROOT = Path(__file__).parents[2]

__all__ = [
    "MUXCTL",
    "MUXD",
    "PROMPT",
    "ROOT",
    "Emulator",
    "Mux",
    "Puppet",
    "Terminal",
    "Tmux",
    "wait_for",
    "wait_until_equal",
]
