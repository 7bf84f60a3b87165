"""Reads settings as people write them, in the config file or in a command, and checks them.

file.py loads the file, with tables.py for any table, values.py for options and bindings.py for keys
and hooks. format_checks.py finds mistakes in formats. migrations.py converts older settings.
"""

from muxd.config.file import from_command_line, load, load_for_server

__all__ = ["from_command_line", "load", "load_for_server"]
