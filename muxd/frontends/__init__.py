"""The two languages of commands. Each parses, calls operations, and formats the result.

native/ is muxd's own, and tmux/ loads when it is first used. They share what happens before a
first session is made (start_up.py, folders.py), and what the chooser lists (choices.py).
"""
