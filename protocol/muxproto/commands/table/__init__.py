"""The table of commands and options. Each module has `COMMANDS`, and may have `OPTIONS`.

`TITLES` in ../parsing.py lists the modules. One that has a feature's name is that feature's.
"""
