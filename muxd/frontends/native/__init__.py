"""The handlers of the core's commands in muxproto's table. A feature has its own.

Each module is named for its subject. standard_input.py is a helper of running.py.
"""

# They are imported in this order until one has the handler that is wanted.
MODULES = [
    f"{__name__}.{name}"
    for name in (
        *("attaching", "listing", "opening", "moving", "sessions", "windows", "panes", "buffers"),
        *("configuring", "inspecting", "lifecycle", "running", "showing", "floating"),
    )
]
