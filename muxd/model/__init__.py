"""Sessions, windows and clients: who is looking at what, and at which size.

- objects.py defines them, with shared.py. registry.py holds them, with buffers.py and closed.py
  (dead panes). focus_history.py says which pane is current, and alerts.py which windows cause
  alerts. key_times.py knows when the user last typed.
- rules.py and groups.py keep them consistent. nesting.py keeps a session from showing itself.
- floating.py says how a pane floats, and following.py takes one from window to window.
- targets.py finds what a command names, and grants.py says what its caller may do.
- Layouts: layout.py is the tree, and cells.py edits it. presets.py and layout_strings.py make one.
- Events: events.py, server_events.py, differences.py (derived) and public_events.py (for users).
"""
