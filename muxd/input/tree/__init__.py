"""tmux's lists, which take a pane's place: `choose-tree` and the like.

outline.py arranges the items of nodes.py, and mode.py adds the keys. drawing.py makes the picture,
and previews.py what shows of panes in the box below.
"""
