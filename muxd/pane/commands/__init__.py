"""Fills a pane's log of commands, and reads their output. docs/history.md is the guide.

tracker.py goes by the marks that shells send, which marks.py reads, and unmarked.py by the PTY.
output.py finds a command's output in the history.
"""
