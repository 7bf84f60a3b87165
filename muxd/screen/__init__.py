"""What a pane's terminal shows, and how to paint that on another. No I/O happens here.

- For other packages: screen.py (a live screen), grid.py (reading one), modes.py and keyboard.py
  (what the program asked for), answers.py (what it is told),
  line.py, runs.py and style.py (rows as values), steps.py (long jobs).
- The engine: library.py (ctypes), engine.py (one terminal), cells.py and painted.py (its rows),
  pin.py, memory.py, snapshot.py and pages.py (its snapshot format), settings.py (what it forgets),
  formatter.py (its text), scroll_counter.py.
- Changes to output: clearing.py, rewrites.py, prompt_redraw.py, links.py, tabs.py, wraps.py, and
  for emoji joining.py, disputed.py and emoji.py. blank_rows.py corrects a resize.
- Images: placed_image.py (as values), placements.py (on a live screen), scrolls.py and
  image_reflow.py (how they follow the text).
- Text: numbering.py and excerpts.py (places in it), history_text.py and whole_text.py (all of it),
  capturing.py (rows in bulk). reflow.py and reflow_memory.py serve a resize.
- History and copies: history_limit.py, old_history.py, frozen.py, repaint.py, saving.py, export.py.

A possessive group in a pattern ends with `|(?!)`, without which Python before 3.11.5 misplaces it.
"""
