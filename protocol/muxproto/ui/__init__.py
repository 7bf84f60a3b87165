"""What both sides draw or decode.

keys.py decodes input, keynames.py names keys, and prefix.py finds the prefix. listing.py is the
chooser, with rows from entries.py and a line_editor.py. modes.py has the terminal's initial modes.
edited_row.py applies keys to a row, for predicted echo, and notifying.py writes a notification.
"""
