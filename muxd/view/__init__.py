"""What each client's terminal is sent, and how fast. Start with display.py.

- The display: states.py has its states, contents.py decides what is in view, and listener.py
  reacts to events. effects.py and title.py have what is sent besides the screen, and
  cursor_row.py what predicted echo needs.
- The terminal: client_terminal.py tracks its state, scrollback.py its history, pacer.py its link.
  terminal_kinds.py says what it can show.
- The direct view: direct.py, and mirror.py while its pane has images.
- The composed view: frame_scheduler.py times the frames (frame.py). composed.py builds each from
  layers.py on a stack.py, amending.py patches one, and canvas.py turns it into bytes.
- For a client that takes rows of text in place of escape sequences: rows/.
- Images: image_output.py picks one of the painters in images/.
- What the layers draw: pictures.py (panes), tints.py, decorations.py, borders.py, boxes.py,
  theme.py, status.py, message_rows.py, attention.py, large_text.py, and scene.py (dialogs,
  modes and messages), whose parts are given a look.py to draw with.
- Formats: expansion.py reads variables.py, and the other *_variables.py, for a
  format_context.py. format_cache.py has the results.
"""
