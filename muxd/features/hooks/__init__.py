"""Runs the user's commands when events happen. docs/hooks.md is the guide."""

from muxd.features.hooks.hooks import Hooks

SERVICES = [Hooks]
