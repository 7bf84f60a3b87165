"""What a client's keys and mouse mean. No I/O happens here.

- router.py turns each event into actions.py, by the bindings in tables.py. pastes.py and
  releases.py send the rest of a paste or of a key to the pane that got its start.
- mouse.py reads and writes mouse reports, mouse_keys.py names them, and pointer.py acts on them.
- dialogs.py, menu.py and chooser.py are dialogs. copier.py opens copy mode, which is in copying/.
"""
