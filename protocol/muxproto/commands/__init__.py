"""The table of commands and options (table/), its parsing, and the printing of results.

arguments.py, option.py and rights.py are what the table is written with. catalogue.py and
options.py load all of it; parsing.py only what it needs. manual.py, completion.py and report.py
write help, candidates and results. callers.py chooses what a command is told of its caller.
bindings.py, event_names.py and tmux_names.py are data. descriptions.py says what command lines do.
"""
