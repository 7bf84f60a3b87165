"""The named channels of tmux's `wait-for`."""

from muxd.features.channels.channels import Channels

SERVICES = [Channels]
