"""Reads settings as people write them, in the config file or in a command, and checks them."""

from muxd.config.file import from_command_line, load, load_for_server

__all__ = ["from_command_line", "load", "load_for_server"]
