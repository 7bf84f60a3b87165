"""All that changes the model, for both front ends and for features.

Each operation leaves the model consistent, and announces what it did: creating.py, closing.py and
exits.py for sessions and panes, arranging.py, ordering.py and linking.py for windows, floating.py
for floating panes, viewing.py for clients, and configuring.py for settings. opening.py and
programs.py also start a program, and permissions.py says what its output may do.

A command arrives as a `Call` (call.py). dispatch.py checks its caller's rights and finds its
handler, and binding_runner.py brings the commands of keys and hooks there. clipboard.py takes what
is copied. admission.py and calling_pane.py declare what higher layers provide.
"""
