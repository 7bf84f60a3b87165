"""The handlers, which register themselves as they are imported."""

from muxd.features.scripting import capture, driving, following, input_commands

__all__ = ["capture", "driving", "following", "input_commands"]
