"""Records panes to asciicast files.

recording.py writes one file, recordings.py starts and stops them, and commands.py is `record`.
"""

from muxd.features.recording.recordings import Recordings

SERVICES = [Recordings]
