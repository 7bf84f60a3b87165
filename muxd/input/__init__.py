"""What a client's keys and mouse mean. No I/O happens here.

- router.py turns each event into actions.py, by the bindings in tables.py. pastes.py and
  releases.py send the rest of a paste or of a key to the pane that got its start.
  translating.py gives a key the form that its pane expects.
- mouse.py reads and writes mouse reports, mouse_keys.py names them, hits.py finds what they
  are on, and pointer.py and float_mouse.py act on them.
- describing.py says what a binding does, and key_hints.py shows that for a whole table.
- dialogs.py has the bases of prompt.py, menu.py, numbers.py and chooser.py, and of the modes that
  take a pane's place: clock.py and tree/. copier.py opens copy mode, which is in copying/.
"""
