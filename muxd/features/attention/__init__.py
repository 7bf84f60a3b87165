"""Knows which panes need the user, and tells them. docs/attention.md is the guide.

tracking.py keeps each pane's status, with questions.py, and alerts.py each window's flags.
unread.py notes what the user has yet to see. notifier.py delivers notifications, feeds.py keeps
them for other hosts, and presence.py knows whether the user is away.
overview.py lists the panes by urgency, docked.py is that list as a sidebar, and
sidebars.py gives clients theirs, with pane_labels.py. commands.py has the handlers.
"""

from muxd.features.attention.alerts import Alerts
from muxd.features.attention.notifier import Notifier
from muxd.features.attention.presence import Presence
from muxd.features.attention.sidebars import Sidebars
from muxd.features.attention.tracking import Attention
from muxd.features.attention.unread import UnreadOutput

SERVICES = [Alerts, Attention, Notifier, Presence, Sidebars, UnreadOutput]
