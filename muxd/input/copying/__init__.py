"""Copy mode: moving through, searching and selecting from a frozen terminal.

mode.py takes keys and the actions.py to a browser.py, which has a text.py and a viewport.py on it.
motions.py, prompts.py (a shell's) and search.py find places in the text, and finder.py keeps the
last search. selection.py and hints.py choose what to copy. search_bar.py is the bottom row,
key_line.py names the keys, drawing.py makes the picture, facts.py answers formats, and state.py is
the saved form.
"""
