"""tmux's format language. Nothing here does I/O, or knows what a pane is.

parser.py reads a format, and evaluator.py expands it with modifiers.py. styles.py and x11_colors.py
read styles. inert.py and shell.py keep a program's text from becoming code. escaping.py quotes.
drawing.py lays an expanded format out on a line.
"""
