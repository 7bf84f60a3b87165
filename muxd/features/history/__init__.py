"""Finds what has run and what was printed, in any pane. docs/history.md is the guide.

commands.py has the handlers. logged.py looks commands up, and searching.py searches histories.
command_list.py and line_list.py are the two lists that keys open, and places.py takes a client to
a line.
"""

SERVICES: list[type] = []
