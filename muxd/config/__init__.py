"""Reads settings as people write them, in the config file or in a command, and checks them."""

from muxd.config.file import load

__all__ = ["load"]
