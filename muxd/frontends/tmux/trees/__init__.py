"""What tmux's lists show, and their own keys.

source.py has what they share. sessions.py, buffers.py, clients.py and options.py are one list each.
"""
