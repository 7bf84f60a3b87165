"""Records panes to asciicast files."""

from muxd.features.recording.recordings import Recordings

SERVICES = [Recordings]
