"""Copy mode: moving through, searching and selecting from a frozen terminal.

mode.py carries out the actions.py on a text.py, seen through a viewport.py. motions.py, prompts.py
(a shell's) and search.py find places in the text, and selection.py and hints.py choose what to
copy. search_bar.py is the bottom row, drawing.py highlights, and state.py is the saved form.
"""
