"""The handlers, which register themselves as they are imported."""

from muxd.features.scripting import driving, input_commands, reading

__all__ = ["driving", "input_commands", "reading"]
