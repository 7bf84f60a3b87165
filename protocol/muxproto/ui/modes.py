"""The terminal state that both ends take as the starting point."""

SYNC_BEGIN = b"\x1b[?2026h"
SYNC_END = b"\x1b[?2026l"
# The mode in which code points are joined into clusters, each one or two cells wide.
CLUSTERS = 2027
MOUSE_TRACKING = (9, 1000, 1002, 1003)
MOUSE_FORMATS = (1005, 1015, 1006)
# Private modes that every terminal starts with off, and that a program may turn on.
OFF_AT_FIRST = (1, 5, 45, *MOUSE_TRACKING, 1004, *MOUSE_FORMATS, 1045, 2004)

# Resetting the margins or origin mode homes the cursor, so it is saved and restored around them.
# An Output message's `undo` covers what this cannot reset blindly.
BASELINE = (
    b"\x1b7\x1b[?6l\x1b[?69l\x1b[r\x1b8\x1b[0m\x1b(B\x1b)B\x0f\x1b>\x1b[4l\x1b[20l\x1b[?7h"
    + b"".join(b"\x1b[?%dl" % mode for mode in OFF_AT_FIRST)
)
REVERSE_VIDEO = 5  # the private mode DECSCNM
