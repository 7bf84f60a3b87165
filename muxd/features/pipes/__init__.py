"""Pipes between panes and other programs, for tmux's `pipe-pane`."""

from muxd.features.pipes.pipes import Pipes

SERVICES = [Pipes]
